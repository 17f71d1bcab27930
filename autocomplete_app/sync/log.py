"""Order the outbox into numbered batches, and keep those for a while."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Max

from ..db import atomic, fetch, queued_atomic
from ..index import layout
from ..index.entries import FORMAT
from ..index.partition import Partition
from ..models import Change, Generation, State
from ..models.outbox import Versions, clock, reaches_back_to

BATCH_SIZE = 200
KEEP_SECONDS = 600
_TRIM_SIZE = 5000


class Batch(NamedTuple):
    previous: int
    number: int
    # One for each row, so a title may repeat.
    title_ids: list[int]
    # The live index, or nothing while there is none of this version's format.
    partitions: tuple[Partition, ...]
    # The titles whose rows are all picks.
    picked: Collection[int] = ()


_CHANGES, _STATE = Change._meta.db_table, State._meta.db_table
_WAITING = f"SELECT id FROM {_CHANGES} WHERE batch IS NULL"
_STAMP = f"""
    UPDATE {_CHANGES} SET batch = %s WHERE id IN ({_WAITING} ORDER BY id DESC LIMIT %s)
    RETURNING title_id, picked
"""
_LOCK = f"UPDATE {_STATE} SET batch = batch RETURNING batch"
_ADVANCE = f"UPDATE {_STATE} SET batch = %s RETURNING batch"


def stamp() -> Batch | None:
    """Make a batch of committed rows, newest first, so that a backlog delays no new edit.

    Ids are not in commit order, but batch numbers are.
    """
    if not fetch(f"{_WAITING} LIMIT 1"):
        return None
    with queued_atomic():
        [(previous,)] = fetch(_LOCK) or [(State.lock().batch,)]
        number = max(previous + 1, clock())
        if not (rows := fetch(_STAMP, [number, BATCH_SIZE])):
            return None
        fetch(_ADVANCE, [number])
        live = Versions.read(FORMAT)
    partitions = layout.partitions(live.generation, live.bounds) if live.generation else ()
    return Batch(previous, number, [id for id, _ in rows], partitions, only_picked(rows))


def only_picked(rows: Sequence[tuple[int, bool]]) -> set[int]:
    """The titles that were not edited, given each row's title id and whether it is a pick."""
    return {id for id, _ in rows} - {id for id, is_pick in rows if not is_pick}


def changed_since(batch: int) -> tuple[int, set[int] | None]:
    """The newest batch, and the titles edited after this one, or None if the log cannot say."""
    newest = State.get().batch
    rows = Change.objects.filter(batch__gt=batch, batch__lte=newest, picked=False)
    ids = set(rows.values_list("title_id", flat=True))
    return newest, ids if reaches_back_to(batch) else None


def trim() -> bool:
    """Forget some old batches, unless a rebuild will need them. True if more are waiting."""
    old = Change.objects.filter(batch__lt=clock() - KEEP_SECONDS * 1_000_000)
    found = old.order_by("batch")[:_TRIM_SIZE].aggregate(last=Max("batch"))["last"]
    if found is None or Generation.objects.filter(finished=False).exists():
        return False
    with atomic():
        State.objects.filter(trimmed__lt=found).update(trimmed=found)
        return Change.objects.filter(batch__lte=found).delete()[0] >= _TRIM_SIZE
