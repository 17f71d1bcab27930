"""Bring the titles of some keys in line with the site's rows, as they are now."""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, InterfaceError, OperationalError
from django.db.models import Model, prefetch_related_objects
from django.utils import translation

from ..db import atomic, connection
from . import store
from .privacy import create_collections, refused_collections
from .registry import Registration
from .values import values_of

logger = logging.getLogger(__name__)

_ROUNDS = 3

# While the site's getters run. Mirroring what they write would call them again, without end.
is_reading = ContextVar("is_reading", default=False)


@dataclass
class Outcome:
    """What mirroring did, in numbers of titles."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    # The key of each row that cannot be a title, and why.
    failed: dict[str, str] = field(default_factory=dict)


def reconcile(
    registration: Registration,
    keys: Collection[str],
    outcome: Outcome,
    *,
    patient: bool = True,
    queued: bool = True,
) -> None:
    """Mirror one chunk of keys. Unless `patient`, a locked title raises `OperationalError`.

    No lock is held while the site's rows are read, so a slower writer may overwrite newer values
    with older ones. Therefore whoever writes looks again afterwards, until nothing differs.
    """
    for round_ in range(_ROUNDS):
        cut: dict[str, list[str]] = {}
        rows = _read(registration, keys, outcome.failed, cut)
        plan = store.plan(registration.source, rows)
        if round_ == 0:
            _count(rows, plan, outcome)
            for key in filter(cut.get, plan.written()):
                label, fields = registration.model._meta.label, ", ".join(cut[key])
                logger.warning("%s %r is mirrored, but cut to fit: %s.", label, key, fields)
        if not (keys := plan.written()):
            return
        try:
            _write(plan, registration, patient, queued)
        except IntegrityError:  # Another process added one of them first.
            if round_ == _ROUNDS - 1:
                raise


@contextmanager
def reading(registration: Registration, keys: Iterable[str]) -> Iterator[list[Model]]:
    """The rows of these keys that belong in the suggestions, ready for their getters."""
    token = is_reading.set(True)
    try:
        # A title must not depend on the language of whoever saved the row.
        with translation.override(registration.language or settings.LANGUAGE_CODE):
            rows = list(registration.rows_with(keys))
            prefetch_related_objects(rows, *registration.forward_paths())
            yield rows
    finally:
        is_reading.reset(token)


def _read(
    registration: Registration,
    keys: Collection[str],
    failed: dict[str, str],
    cut: dict[str, list[str]],
) -> dict[str, store.Values]:
    found: dict[str, store.Values] = {key: {"absent": True} for key in keys}
    with reading(registration, keys) as rows:
        for row in rows:
            key = registration.key_of(row)
            try:
                values, cut[key] = values_of(registration, row)
                found[key] = {**values, "absent": False}
            except (InterfaceError, OperationalError):
                raise
            except Exception as error:  # The site's own code may raise anything.
                failed[key] = _explain(error)
                # An earlier title is left alone, unless the row may have changed its owner.
                if not registration.has_owners():
                    found.pop(key, None)
    refusals = refused_collections(registration, _collections(found.values()))
    for key, values in found.items():
        if refusal := refusals.get(values.get("collection", "")):
            found[key], failed[key] = {"absent": True}, refusal
    return found


def _collections(rows: Iterable[store.Values]) -> set[str]:
    return {values["collection"] for values in rows if "collection" in values}


def _explain(error: Exception) -> str:
    if isinstance(error, ValidationError) and hasattr(error, "error_dict"):
        return " ".join(f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
    return f"{type(error).__name__}: {error}"


def _count(rows: dict[str, store.Values], plan: store.Plan, outcome: Outcome) -> None:
    outcome.added += len(plan.new)
    for key, values in rows.items():
        if key in plan.changed:
            outcome.withdrawn += values["absent"]
            outcome.updated += not values["absent"]
        elif key not in plan.new and not values["absent"]:
            outcome.unchanged += 1


def _write(plan: store.Plan, registration: Registration, patient: bool, queued: bool) -> None:
    # Within the site's own transaction, the timeout would outlast our savepoint.
    limited = not patient and connection.vendor == "postgresql" and not connection.in_atomic_block
    with atomic():
        if limited:
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = '100ms'")
        written = [*plan.new.values(), *(values for _, values in plan.changed.values())]
        create_collections(registration, _collections(written))
        store.apply(plan, queued=queued)


def log_failures(registration: Registration, outcome: Outcome) -> None:
    for key, cause in outcome.failed.items():
        logger.error("%s %r is not mirrored. %s", registration.model._meta.label, key, cause)
