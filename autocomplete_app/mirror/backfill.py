"""Mirror many rows at once: the first fill, and repairs after raw SQL."""

import logging
from collections.abc import Callable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import Model, Q

from ..db import CHUNK
from ..models import Title
from .privacy import create_collections
from .reconcile import Outcome, reconcile
from .registry import Registration, Rows, as_queryset, registrations, source_of
from .watching import family

logger = logging.getLogger(__name__)

# Changing a title in the index costs about as much as rebuilding ten. So once a run has changed
# a tenth of the catalogue, and at least this many titles, it asks for a rebuild instead.
MIN_QUEUED = 2000


def sync(rows: Rows, progress: Callable[[int, int], object] | None = None) -> Outcome:
    """Mirror these rows, and withdraw every title whose row has left the registered queryset.

    Each chunk commits by itself, so the site keeps writing and a stopped run loses nothing.
    """
    queryset = as_queryset(rows)
    concerned = [r for r in registrations.values() if queryset.model in family(r.model)]
    if not concerned:
        raise ValueError(f"{queryset.model._meta.label} is not registered for autocomplete.")
    outcome = Outcome()
    most_queued = max(MIN_QUEUED, Title.objects.count() // 10)
    for registration in concerned:
        if isinstance(registration.collection, str):  # So that an empty one answers too.
            with suppress(ValidationError):  # Each row then says why.
                create_collections(registration, [registration.collection])
        if isinstance(rows, type):
            outcome.withdrawn += withdraw_unregistered(registration.model)
        keys = _keys(registration, rows)
        for start in range(0, len(keys), CHUNK):
            queued = outcome.added + outcome.updated + outcome.withdrawn < most_queued
            reconcile(registration, keys[start : start + CHUNK], outcome, queued=queued)
            if progress:
                progress(min(start + CHUNK, len(keys)), len(keys))
    if failed := len(outcome.failed):
        logger.warning("Rows of %s that are not mirrored: %d.", queryset.model._meta.label, failed)
    return outcome


def withdraw_unregistered(model: type[Model]) -> int:
    """Withdraw the model's titles from the collections that it is no longer registered for."""
    source = source_of(model)
    titles = Title.objects.filter(Q(source=source) | Q(source__startswith=f"{source}@"))
    left = titles.exclude(source__in=list(registrations)).filter(absent=False)
    return left.update(absent=True) if left.exists() else 0


def _keys(registration: Registration, rows: Rows) -> list[str]:
    present = registration.keys_of(registration.queryset())
    asked = present if isinstance(rows, type) else registration.keys_of(as_queryset(rows))
    # A queryset cannot name the rows that have left it, so they are always looked for.
    known = {*present, *asked}
    shown = Title.objects.filter(source=registration.source, absent=False)
    departed = [key for key in shown.values_list("key", flat=True) if key not in known]
    return [key for key in (*departed, *asked) if key]


def prune(registration: Registration) -> int:
    """Delete withdrawn titles whose rows no longer exist at all, with their picks and pins."""
    withdrawn = Title.objects.filter(source=registration.source, absent=True)
    existing = set(registration.keys_of(registration.table()))
    gone = [pk for pk, key in withdrawn.values_list("pk", "key") if key not in existing]
    for start in range(0, len(gone), CHUNK):
        withdrawn.filter(pk__in=gone[start : start + CHUNK]).delete()
    return len(gone)
