"""Fill a new generation of keys beside the live one, switch to it, and remove the old."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial

from django.db import Error
from django.db.models import Q
from django.utils import timezone

from ..conf import conf
from ..db import atomic
from ..index import IndexLost, IndexRefused, IndexUnavailable
from ..index.helpers import HELPED_TITLES, Helpers
from ..index.records import FORMAT
from ..index.redis import connection, layout
from ..index.redis.loader import Loader, shares_of
from ..index.redis.partition import Partition
from ..models import Generation, State, Title, rules_changed, titles_changed
from . import titles
from .replay import replay

Progress = Callable[[int, int], object]

# A build that has shown no sign of life for this long was killed.
ABANDONED_SECONDS = 15
# Every process has moved to the new generation by then.
RETIRED_SECONDS = 1
_SAMPLE = 20_000


def rebuild(progress: Progress | None = None, *, alone: bool = False) -> int | None:
    """Returns the number of titles indexed. `progress` is told of titles done and in all.

    With `alone` it does nothing and returns None if another process is doing the same. Without, it
    also has each machine pack its local index again.
    """
    if not alone:
        State.raise_counter("repack_version")
        titles_changed.send(State, count=0, picked=False)
    connection.ping(patient=True)
    sweep()
    parts = conf.PARTITIONS
    bounds = layout.balanced_bounds(titles.sample(_SAMPLE), parts) if parts > 1 else []
    with atomic():
        state = State.lock()
        lately = timezone.now() - timedelta(seconds=ABANDONED_SECONDS)
        under_way = Generation.objects.filter(finished=False, touched_at__gt=lately)
        if alone and under_way.filter(format=FORMAT, bulk_version=state.bulk_version).exists():
            return None
        generation = Generation.objects.create(
            name=secrets.token_hex(4), format=FORMAT, bounds=bounds, bulk_version=state.bulk_version
        )
    partitions = layout.partitions(generation.name, bounds)
    try:
        count = _fill(partitions, state.batch, _Pulse(generation, progress))
        replay(partitions, patient=True)
        switched = _switch(generation)
    except BaseException:
        with suppress(IndexUnavailable, Error):
            Generation.objects.filter(pk=generation.pk).update(finished=True)
            _remove(generation)
        raise
    if switched:
        replay(partitions, patient=True)  # What went to the old generation just before the switch.
    _remove_strays()
    rules_changed.send(State)
    return count


class _Pulse:
    """Reports progress, and shows other processes that the build is alive."""

    def __init__(self, generation: Generation, progress: Progress | None) -> None:
        self.row = Generation.objects.filter(pk=generation.pk)
        self.progress = progress
        self.total = Title.objects.live().count() if progress else 0
        self.beat_at = time.monotonic()

    def __call__(self, done: int) -> None:
        if self.progress:
            self.progress(done, max(done, self.total))
        if time.monotonic() - self.beat_at > 2:
            with suppress(Error):  # A long import may hold the lock.
                self.row.update(touched_at=timezone.now())
            self.beat_at = time.monotonic()


def _fill(partitions: Sequence[Partition], position: int, pulse: _Pulse) -> int:
    count = 0
    with Helpers() as helpers:
        loaders = [helpers.enter_context(closing(Loader(one, position))) for one in partitions]
        for size, shares in helpers.map(partial(shares_of, partitions), titles.all_rows()):
            for loader, share in zip(loaders, shares, strict=True):
                loader.add(share)
            count += size
            if count > HELPED_TITLES:
                helpers.start()
            pulse(count)
        for loader in loaders:
            for _ in loader.finish(helpers):
                pulse(count)
    return count


def _switch(generation: Generation) -> bool:
    """Make it live, unless a build that began later has already finished."""
    with atomic():
        old = State.lock().live
        now = timezone.now()
        if not Generation.objects.filter(pk=generation.pk).update(finished=True, touched_at=now):
            raise IndexLost("The rebuild stalled for so long that its keys were removed.")
        if old and old.pk > generation.pk:
            return False
        if old:
            Generation.objects.filter(pk=old.pk).update(touched_at=now)
        State.set(live=generation)
    return True


def sweep() -> None:
    """Remove the generations that were replaced or abandoned."""
    now = timezone.now()
    retired = Q(finished=True, touched_at__lt=now - timedelta(seconds=RETIRED_SECONDS))
    abandoned = Q(touched_at__lt=now - timedelta(seconds=ABANDONED_SECONDS))
    live = State.objects.filter(live__isnull=False).values("live")
    for generation in Generation.objects.filter(retired | abandoned).exclude(pk__in=live):
        _remove(generation)


def _remove(generation: Generation) -> None:
    for partition in layout.partitions(generation.name, generation.bounds):
        partition.drop()
    Generation.objects.filter(pk=generation.pk).delete()


def _remove_strays() -> None:
    """Remove the generations that SQL has forgotten, which Redis may have restored from a save."""
    with suppress(IndexRefused):  # Some hosts take SCAN away.
        stored = layout.stored_keys()
        # Read second, since a build has its row before it has keys.
        known = set(Generation.objects.values_list("name", flat=True))
        for key in (key for name, keys in stored.items() if name not in known for key in keys):
            layout.drop_key(key)
