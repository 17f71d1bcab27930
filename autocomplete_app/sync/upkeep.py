"""Drain the outbox, and rebuild where draining cannot help."""

import logging
import time
from contextlib import suppress

from django.db import Error

from ..index import IndexLost, IndexUnavailable
from ..index.helpers import HELPED_TITLES
from ..index.records import FORMAT
from ..index.redis import connection, layout
from ..models import State, Title
from ..models.outbox import Versions
from . import log
from .build import Progress, rebuild, sweep
from .compare import live_partitions
from .replay import replay

logger = logging.getLogger(__name__)

# A write that finds no index builds one, if there are at most this many other titles.
INLINE_TITLES = 1000
WORKER_PAGES = 5
# So many waiting edits are quicker to rebuild than to apply, with up to so many titles for each.
MANY_EDITS, TITLES_PER_EDIT = 1000, 5


def _send(pages: int | None = None) -> bool:
    """Apply so many pages of the log to Redis, or all. True if more is left."""
    live = Versions.read(FORMAT)
    partitions = layout.partitions(live.generation, live.bounds) if live.generation else ()
    return not replay(partitions, patient=pages is None, pages=pages)


def after_commit(count: int, *, picked: bool = False) -> None:
    """Apply what a transaction queued, and little else. What fails is left to the worker."""
    try:
        log.stamp()
        if not picked and _is_much_of_a_small_catalogue(count):
            with suppress(IndexUnavailable):
                _rebuild_now()
        try:
            _send(2 + count // log.BATCH_SIZE)
        except IndexLost:
            if not Title.objects.number_more_than(count + INLINE_TITLES):
                _rebuild_now()
    except (IndexUnavailable, Error) as error:
        logger.debug("A change is left for the worker (%s).", type(error).__name__)


def _is_much_of_a_small_catalogue(count: int) -> bool:
    most = min(HELPED_TITLES, TITLES_PER_EDIT * count)
    return count >= MANY_EDITS and not Title.objects.number_more_than(most)


def _rebuild_now() -> None:
    connection.ping()
    rebuild(alone=True)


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
    """Return once Redis holds every committed change. Raises `IndexUnavailable`."""
    while True:
        log.stamp()
        with suppress(IndexLost):
            if not _is_outdated():
                _send()
                return
        if rebuild(progress, alone=True) is None:
            time.sleep(0.2)


def chores(progress: Progress | None = None) -> bool:
    """The worker's share: a slice of draining, or a whole rebuild. True if more is waiting."""
    log.stamp()
    try:
        more = _send(WORKER_PAGES)
        needs_rebuild = _is_outdated()
    except IndexLost:
        needs_rebuild = True
    if needs_rebuild:
        if (count := rebuild(progress, alone=True)) is not None:
            logger.info("Rebuilt the index of %d titles.", count)
        return count is not None
    sweep()
    return more
