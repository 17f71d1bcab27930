"""Apply the log's batches to a generation, in order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..db import fetch
from ..index import IndexLost, IndexUnavailable
from ..index.partition import Partition
from ..models import Change
from ..models.outbox import reaches_back_to
from . import log, titles

# At least a whole batch, and one row more to show that it is whole.
_PAGE = 2 * log.BATCH_SIZE
_LOGGED = f"""
    SELECT batch, title_id, picked FROM {Change._meta.db_table}
    WHERE batch > %s ORDER BY batch LIMIT {_PAGE}
"""


def replay(
    partitions: Sequence[Partition],
    newest: log.Batch | None = None,
    *,
    patient: bool = False,
    pages: int | None = None,
) -> bool:
    """Bring each partition up to date, or by so many pages of the log nearer.

    One that lacks only the `newest` batch needs no look at the log.
    Returns whether all are there. Raises `IndexLost` if only a rebuild can help.
    """
    if not partitions:
        raise IndexLost("There is no index of this version's format.")
    entries = list(titles.entries_of(newest.title_ids, newest.picked).values()) if newest else []
    failure: IndexUnavailable | None = None
    done = True
    for partition in partitions:
        try:
            if newest:
                position = partition.apply(newest.previous, newest.number, entries, patient=patient)
                if position == newest.number:
                    continue
            steps = _steps(partition, patient)
            done &= not any(number == pages for number, _ in enumerate(steps, 1))
        except IndexUnavailable as error:  # The partitions on other nodes still get their share.
            failure = failure if isinstance(failure, IndexLost) else error
    if failure:
        raise failure
    return done


def _steps(partition: Partition, patient: bool) -> Iterator[None]:
    """Apply pages of the log, pausing after each one that may not be the last."""
    position = partition.position(patient=patient)
    while True:
        page = fetch(_LOGGED, [position])
        if not reaches_back_to(position):
            raise IndexLost("The index in Redis is foreign, or older than the log.")
        batches = [(n, {row[1] for row in rows}) for n, rows in groupby(page, lambda row: row[0])]
        is_last = len(page) < _PAGE
        batches = batches if is_last else batches[:-1]
        # Read after their batches were stamped, so any later change comes in a later batch.
        picked = log.only_picked([row[1:] for row in page])
        entries = titles.entries_of({id for _, ids in batches for id in ids}, picked)
        for batch, ids in batches:
            if position < batch:  # Or another process has applied it meanwhile.
                changed = [entries[id] for id in ids]
                position = partition.apply(position, batch, changed, patient=patient)
                if position < batch:  # Redis has gone back in time.
                    is_last = False
                    break
        if is_last:
            return
        yield
