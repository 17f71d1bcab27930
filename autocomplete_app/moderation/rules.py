"""One-step decisions about rules, each with its entry in the history."""

import regex
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ..models import BlockRule, RuleImport, Title
from . import history

_STARS = regex.compile(r"^[*＊﹡\s\p{C}\p{DI}]+|[*＊﹡\s\p{C}\p{DI}]+$")
_SAMPLES = [("heck", False), ("darn", False), ("darn socks", True)]


def describe(rule: BlockRule) -> str:
    """A rule's term and all that is unusual about it."""
    traits = {
        _("exception"): rule.exception,
        _("exact title"): rule.exact,
        _("accents matter"): rule.accents,
        _("switched off"): not rule.enabled,
        rule.get_reason_display(): rule.reason != BlockRule.Reason.OTHER,
    }
    named = ", ".join(name for name, holds in traits.items() if holds)
    return f"{rule.term} ({named})" if named else rule.term


@transaction.atomic
def _ensure(user: history.User, term: str, note: str, *, exact: bool, exception: bool) -> BlockRule:
    """Add a rule, or put the one that already says this back in force."""
    same = {"term": term, "exact": exact, "exception": exception}
    rule = BlockRule.objects.filter(**same).first()
    rule = rule or BlockRule(**same, accents=exact, note=note, author_id=user.pk if user else None)
    # It is now a decision of its own, which undoing an import must not take back.
    rule.enabled, rule.expires_at, rule.batch = True, None, None
    rule.save()
    history.record(user, _("Added rule"), describe(rule))
    return rule


def block_words(user: history.User, text: str, *, note: str = "") -> BlockRule:
    """Block a visitor's text as whole words. A `*` at its ends is dropped, so is no wildcard."""
    term = _STARS.sub("", text)
    return _ensure(user, term, note, exact=False, exception=False)


def allow_text(user: history.User, text: str) -> BlockRule:
    """Except one whole title, detail or category from every word rule."""
    return _ensure(user, text, "", exact=True, exception=True)


def block_title(user: history.User, title: Title, *, note: str = "") -> None:
    try:
        _ensure(user, title.title, note, exact=True, exception=False)
    except ValidationError:
        # No rule can name a title such as "*".
        set_hidden(user, Title.objects.filter(pk=title.pk), hidden=True)


@transaction.atomic
def set_hidden(user: history.User, titles: QuerySet[Title], *, hidden: bool) -> int:
    titles = titles.filter(hidden=not hidden)
    if count := titles.count():
        action = _("Hid titles") if hidden else _("Unhid titles")
        history.record(user, action, history.listing(titles[:100], count))
        titles.update(hidden=hidden)
    return count


@transaction.atomic
def switch(user: history.User, rules: QuerySet[BlockRule], *, on: bool) -> int:
    rules = rules.filter(enabled=not on)
    if count := rules.count():
        action = _("Switched rules on") if on else _("Switched rules off")
        history.record(user, action, history.listing(rules[:100], count))
        rules.update(enabled=on)
    return count


@transaction.atomic
def undo_import(user: history.User, batch: RuleImport) -> int:
    """Delete the rules that an import added. Those that were there before it stay."""
    count = BlockRule.objects.filter(batch=batch).delete()[0]
    text = _("%(file)s: %(count)d removed") % {"file": batch, "count": count}
    history.record(user, _("Undid rule import"), text)
    batch.delete()
    return count


def add_samples() -> None:
    """A few mild rules for the demo, unless there are rules already."""
    if not BlockRule.objects.exists():
        BlockRule.objects.bulk_create(
            BlockRule(term=term, exception=exception, note=_("A sample."))
            for term, exception in _SAMPLES
        )
