"""The worker's rolling checks, for what the ORM does not announce: raw SQL, and time passing."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.utils import timezone

from ..db import CHUNK
from ..models import State, Title
from .backfill import withdraw_unregistered
from .reconcile import Outcome, log_failures, reconcile
from .registry import Registration, registrations

# Between two passes: this long, or `REST_FACTOR` times what the last one took.
REST_SECONDS = 30
REST_FACTOR = 10

# Goes through one registration. After each chunk it yields whether more is left.
Walk = Callable[[Registration], Iterator[bool]]


class RollingCheck:
    def __init__(self, walk: Walk, due_field: str) -> None:
        self._walk, self._due_field = walk, due_field
        self._left: deque[Iterator[bool]] = deque()
        self._spent = 0.0
        self._ended_at = -math.inf

    def step(self) -> bool:
        """Check one chunk. True while a pass is under way."""
        began = time.monotonic()
        if not self._left:
            if not registrations or began - self._ended_at < REST_SECONDS:
                return False
            if (due := getattr(State.get(), self._due_field)) and due > timezone.now():
                return False
            self._left, self._spent = deque(map(self._walk, registrations.values())), 0
        try:
            if next(walk := self._left.popleft(), False):
                self._left.append(walk)
        finally:
            self._ended_at = time.monotonic()
            self._spent += self._ended_at - began
        if not self._left and (rest := REST_FACTOR * self._spent) > REST_SECONDS:
            # Kept in SQL, for other workers and for the next run from cron.
            State.set(**{self._due_field: timezone.now() + timedelta(seconds=rest)})
        return bool(self._left)


def departures() -> RollingCheck:
    """Withdraws titles whose rows have left. It reads only keys, so it comes round sooner."""

    def walk(registration: Registration) -> Iterator[bool]:
        titles = Title.objects.filter(source=registration.source, absent=False)
        ordered, after = titles.order_by("key").values_list("key", flat=True), ""
        # SQLite needs the unique index's condition repeated, and seeks by the first of the two.
        while keys := list(ordered.filter(key__gt=after).filter(key__gt="")[:CHUNK]):
            if departed := {*keys} - {*registration.keys_of(registration.rows_with(keys))}:
                reconcile(registration, departed, Outcome())
            after = keys[-1]
            yield len(keys) == CHUNK

    return RollingCheck(walk, "departures_due")


def changes() -> RollingCheck:
    """Mirrors every row again."""
    logged: set[tuple[str, str]] = set()

    def walk(registration: Registration) -> Iterator[bool]:
        if registration.private:  # It may have been registered as public before.
            withdraw_unregistered(registration.model)
        name = registration.key.attname
        ahead: dict[str, object] = {f"{name}__isnull": False}
        while True:
            rows = registration.queryset().filter(**ahead).order_by(name)
            values = list(rows.values_list(name, flat=True)[:CHUNK])
            reconcile(registration, {*map(str, values)} - {""}, outcome := Outcome())
            source, failed = registration.source, outcome.failed
            outcome.failed = {key: failed[key] for key in failed if (source, key) not in logged}
            logged.update((source, key) for key in failed)
            log_failures(registration, outcome)
            yield len(values) == CHUNK
            ahead = {f"{name}__gt": values[-1]}

    return RollingCheck(walk, "changes_due")
