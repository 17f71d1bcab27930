"""Drain the outbox, and rebuild where draining cannot help."""

import logging
import math
import time
from contextlib import suppress

from django.db import Error

from ..index import IndexLost, IndexUnavailable, connection
from ..index.entries import FORMAT
from ..models import State, Title
from . import log
from .build import Progress, rebuild, sweep
from .replay import replay

logger = logging.getLogger(__name__)

# Up to this many titles, a write that finds no index builds one, so a small site needs no worker.
INLINE_TITLES = 1000
WORKER_BATCHES = 10


def _drain(batches: float, *, patient: bool) -> bool:
    """Stamp and apply up to so many batches. Returns whether more are waiting."""
    stamped = 0
    while True:
        more = log.stamp()
        stamped += 1
        if more or stamped == 1:
            live = State.get().live
            if not live or live.format != FORMAT:
                raise IndexLost("There is no index of this version's format.")
            if not replay(live, patient=patient, pages=None if batches == math.inf else 2):
                return True
        if not more or stamped >= batches:
            return more


def after_commit(count: int) -> None:
    """Apply what a transaction queued, and little else. What fails is left to the worker."""
    try:
        try:
            _drain(math.ceil(count / log.BATCH_SIZE), patient=False)
        except IndexLost:
            if not Title.objects.order_by()[INLINE_TITLES:].exists():
                connection.ping()
                rebuild(alone=True)
                _drain(math.ceil(count / log.BATCH_SIZE), patient=False)
    except (IndexUnavailable, Error) as error:
        logger.debug("A change is left for the worker (%s).", type(error).__name__)


def _is_outdated() -> bool:
    state = State.get()
    return not state.live or state.live.bulk_version != state.bulk_version


def catch_up(progress: Progress | None = None) -> None:
    """Return once the index holds every committed change. Raises `IndexUnavailable`."""
    while True:
        with suppress(IndexLost):
            if not _is_outdated() and not _drain(math.inf, patient=True):
                return
        if rebuild(progress, alone=True) is None:
            time.sleep(0.2)


def chores(progress: Progress | None = None) -> bool:
    """The worker's share: a slice of draining, or a whole rebuild. True if more is waiting."""
    try:
        more = _drain(WORKER_BATCHES, patient=False)
        needs_rebuild = _is_outdated()
    except IndexLost as reason:
        logger.debug("%s", reason)
        needs_rebuild = True
    if needs_rebuild:
        if (count := rebuild(progress, alone=True)) is not None:
            logger.info("Rebuilt the index of %d titles.", count)
        return count is not None
    sweep()
    return log.trim() or more
