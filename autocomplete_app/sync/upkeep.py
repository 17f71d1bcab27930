"""Drain the outbox, and rebuild where draining cannot help."""

import logging
import math
import time
from contextlib import suppress

from django.db import Error

from ..index import IndexLost, IndexUnavailable, connection
from ..models import Change, State, Title
from . import log
from .build import HELPED_TITLES, Progress, rebuild, sweep
from .compare import live_partitions
from .replay import replay

logger = logging.getLogger(__name__)

# A write that finds no index builds one, if there are at most this many other titles.
INLINE_TITLES = 1000
WORKER_BATCHES = 10
# So many waiting edits are quicker to rebuild than to apply, with up to so many titles for each.
MANY_EDITS, TITLES_PER_EDIT = 1000, 5


def _drain(batches: float, *, patient: bool = False) -> bool:
    """Stamp and apply up to so many batches. Returns whether more may be waiting."""
    while batches > 0 and (batch := log.stamp()):
        if not replay(batch.partitions, batch, patient=patient, pages=None if patient else 2):
            return True
        if len(batch.title_ids) < log.BATCH_SIZE:  # What has come since has a sender of its own.
            return False
        batches -= 1
    return batches <= 0


def _has_more_titles(count: int) -> bool:
    return Title.objects.order_by()[count:].exists()


def before_edits(count: int) -> None:
    """Where much of a small catalogue has changed, rebuild. The edits then find little to do."""
    with suppress(IndexUnavailable, Error):
        if count <= log.BATCH_SIZE or _has_more_titles(HELPED_TITLES) or not State.get().live:
            return
        waiting = Change.objects.filter(batch=None, picked=False).count()
        if waiting >= MANY_EDITS and not _has_more_titles(TITLES_PER_EDIT * waiting):
            connection.ping()
            if rebuild(alone=True) is not None:
                _drain(waiting / log.BATCH_SIZE)


def after_commit(count: int) -> None:
    """Apply what a transaction queued, and little else. What fails is left to the worker."""
    try:
        try:
            _drain(count / log.BATCH_SIZE)
        except IndexLost:
            if not _has_more_titles(count + INLINE_TITLES):
                connection.ping()
                for _ in range(count // log.BATCH_SIZE):
                    log.stamp()  # The build covers these, so they need not be applied after it.
                rebuild(alone=True)
    except (IndexUnavailable, Error) as error:
        logger.debug("A change is left for the worker (%s).", type(error).__name__)


def drop_if_ahead() -> None:
    """Redis may hold what a restored database does not. Until the worker sees that, it is read."""
    with suppress(Error):
        for partition in live_partitions(State.get()):
            with suppress(IndexUnavailable):
                if partition.position() > State.get().batch:  # A batch is in SQL before Redis.
                    partition.drop()


def _is_outdated() -> bool:
    state = State.get()
    return not state.live or state.live.bulk_version != state.bulk_version


def catch_up(progress: Progress | None = None) -> None:
    """Return once the index holds every committed change. Raises `IndexUnavailable`."""
    while True:
        with suppress(IndexLost):
            if not _is_outdated():
                _drain(math.inf, patient=True)
                replay(live_partitions(State.get()), patient=True)
                return
        if rebuild(progress, alone=True) is None:
            time.sleep(0.2)


def chores(progress: Progress | None = None) -> bool:
    """The worker's share: a slice of draining, or a whole rebuild. True if more is waiting."""
    try:
        more = _drain(WORKER_BATCHES)
        more |= not replay(live_partitions(State.get()), pages=WORKER_BATCHES)
        needs_rebuild = _is_outdated()
    except IndexLost:
        needs_rebuild = True
    if needs_rebuild:
        if (count := rebuild(progress, alone=True)) is not None:
            logger.info("Rebuilt the index of %d titles.", count)
        return count is not None
    sweep()
    return log.trim() or more
