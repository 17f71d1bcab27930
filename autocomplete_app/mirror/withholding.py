"""While rows wait for the worker, their titles must not be shown to the wrong people."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import Error

from ..db import chunks
from ..models import Title
from ..models.title import with_keys
from ..models.validators import split_aliases
from .reconcile import reading
from .registry import Registration
from .values import owner_of


def withhold(registration: Registration, keys: Sequence[str]) -> None:
    """Withdraw each title whose row has left, may have another owner, or cannot be read.

    Mirroring the row again brings the title back.
    """
    shown = Title.objects.filter(source=registration.source, absent=False)
    has_owners = registration.has_owners()
    for some in chunks(keys):
        titles = list(with_keys(shown, some).only("key", "collection", "tags"))
        if not titles:
            continue
        if has_owners:
            kept = _with_the_same_owner(registration, titles)
        else:
            kept = set(registration.keys_of(registration.rows_with(some)))
        if stale := [title.pk for title in titles if title.key not in kept]:
            Title.objects.filter(pk__in=stale).update(absent=True)


def _with_the_same_owner(registration: Registration, titles: list[Title]) -> set[str]:
    by_key, kept = {title.key: title for title in titles}, set()
    with suppress(Error), reading(registration, by_key) as rows:
        for row in rows:
            with suppress(Exception):  # The site's own code may raise anything.
                title = by_key[registration.key_of(row)]
                collection, tags = owner_of(registration, row)
                if collection == title.collection and {*title.tag_list} <= {*split_aliases(tags)}:
                    kept.add(title.key)
    return kept
