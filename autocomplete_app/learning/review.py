"""Decisions about searches: they become titles or aliases, or never do."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ..blocking.filter import rule_for_text
from ..models import Search, Title
from ..text.folding import sort_key
from . import clock, fading, privacy


def publish(search: Search) -> None:
    """Make a locked search a title, with a pick for each time it was made."""
    if not Title.objects.filter(folded=sort_key(search.text)).exists():
        kept, fresh = fading.split(search.count)
        Title.objects.create(
            title=search.text,
            source=Title.SEARCHES,
            picks_kept=kept,
            picks_fading=fresh,
            faded_on=clock.today() if fresh else None,
        )
    search.found = search.names_title = True
    _decide(search, Search.Status.APPROVED)


def titles_from(text: str) -> list[Title]:
    """The title that this search became, if it is still there under that name."""
    alike = Title.objects.filter(source=Title.SEARCHES, folded=sort_key(text))
    return [title for title in alike if privacy.normalize(title.title) == text]


def approve(searches: QuerySet[Search]) -> list[str]:
    """Make these searches suggestions, unless a rule blocks them. Returns their texts."""
    approved = []
    for pk in _ids(searches):
        with transaction.atomic():
            if (search := _lock(pk)) and not rule_for_text(search.text):
                publish(search)
                approved.append(search.text)
    return approved


def reject(searches: QuerySet[Search]) -> list[str]:
    """Keep these searches out of the queue for good, and withdraw the titles that they became."""
    rejected = []
    for pk in _ids(searches):
        with transaction.atomic():
            if search := _lock(pk):
                for title in titles_from(search.text):
                    title.delete()
                _decide(search, Search.Status.REJECTED)
                rejected.append(search.text)
    return rejected


def make_alias(search_id: int, title_id: int) -> tuple[Search, Title]:
    """Let a search find a title. Raises `ValidationError` where it cannot be that title's alias."""
    with transaction.atomic():
        search = _lock(search_id)
        title = Title.objects.select_for_update().filter(pk=title_id).first()
        if not search or not title:
            raise ValidationError(_("That search or title no longer exists."))
        if title.source.startswith(Title.MODEL_PREFIX):
            raise ValidationError(_("This title's aliases come from its model. Edit them there."))
        if rule_for_text(search.text):
            raise ValidationError(_("A rule blocks this search."))
        alias = " ".join(search.text.replace("|", " ").split())
        if sort_key(alias) not in map(sort_key, title.alias_list):
            title.aliases = "|".join([*title.alias_list, alias])
            title.save(update_fields=["aliases"])
        search.found = search.names_title = True
        _decide(search, Search.Status.APPROVED)
    return search, title


def forget(search_ids: list[int]) -> None:
    """Delete searches, with their daily counts and their visitors' hashes."""
    with transaction.atomic():
        # Locked first, or a search in progress could add a row that refers to one.
        locked = Search.objects.filter(pk__in=search_ids).order_by("pk").select_for_update()
        Search.objects.filter(pk__in=list(locked.values_list("pk", flat=True))).delete()


def _ids(searches: QuerySet[Search]) -> list[int]:
    """Each search gets a transaction of its own, so a bulk action never holds up visitors."""
    return list(searches.values_list("pk", flat=True))


def _lock(pk: int) -> Search | None:
    return Search.objects.select_for_update().filter(pk=pk).first()


def _decide(search: Search, status: Search.Status) -> None:
    search.status = status
    search.save(update_fields=["status", "found", "names_title"])
    search.searchers.all().delete()
