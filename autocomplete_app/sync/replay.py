"""Apply the log's batches to a generation, in order."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from ..db import fetch
from ..index import IndexLost, IndexUnavailable
from ..index.redis.entries import Entry, NewScore
from ..index.redis.partition import Partition
from ..models import Change
from ..models.outbox import reaches_back_to
from . import log, titles

# At least a whole batch, and one row more to show that it is whole.
PAGE = 2 * log.BATCH_SIZE
_LOGGED = f"""
    SELECT batch, title_id, picked FROM {Change._meta.db_table}
    WHERE batch > %s ORDER BY batch LIMIT {PAGE}
"""
# Some batches, each with its entries, and whether they are the last.
_Page = tuple[list[tuple[int, list[Entry | NewScore]]], bool]


def replay(
    partitions: Sequence[Partition], *, patient: bool = False, pages: int | None = None
) -> bool:
    """Bring each partition up to date, or by so many pages of the log nearer.

    Returns whether all are there. Raises `IndexLost` if only a rebuild can help.
    """
    if not partitions:
        raise IndexLost("There is no index of this version's format.")
    failure: IndexUnavailable | None = None
    done = True
    # Partitions mostly stand at the same batch, and then share what was read.
    read = lru_cache(1)(_page_after)
    for partition in partitions:
        try:
            steps = _steps(partition, read, patient)
            done &= not any(number == pages for number, _ in enumerate(steps, 1))
        except IndexUnavailable as error:  # The partitions on other nodes still get their share.
            failure = failure if isinstance(failure, IndexLost) else error
    if failure:
        raise failure
    return done


def _page_after(position: int) -> _Page:
    page = fetch(_LOGGED, [position])
    if not reaches_back_to(position):
        raise IndexLost("The index in Redis is foreign, or older than the log.")
    batches = [(n, {row[1] for row in rows}) for n, rows in groupby(page, lambda row: row[0])]
    is_last = len(page) < PAGE
    batches = batches if is_last else batches[:-1]
    picked = {id for _, id, _ in page} - {id for _, id, is_pick in page if not is_pick}
    # Read after their batches were stamped, so any later change comes in a later batch.
    entries = titles.entries_of({id for _, ids in batches for id in ids}, picked)
    return [(batch, [entries[id] for id in ids]) for batch, ids in batches], is_last


def _steps(partition: Partition, read: Callable[[int], _Page], patient: bool) -> Iterator[None]:
    """Apply pages of the log, pausing after each one that may not be the last."""
    position = partition.position(patient=patient)
    while True:
        batches, is_last = read(position)
        for batch, entries in batches:
            if position < batch:  # Or another process has applied it meanwhile.
                position = partition.apply(position, batch, entries, patient=patient)
                if position < batch:  # Redis has gone back in time.
                    is_last = False
                    break
        if is_last:
            return
        yield
