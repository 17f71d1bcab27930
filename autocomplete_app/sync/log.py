"""Order the outbox into numbered batches, and keep those for a while."""

from django.db.models import Max

from ..db import atomic, connection, fetch, queued_atomic
from ..models import Change, Generation, State
from ..models.outbox import clock, reaches_back_to

BATCH_SIZE = 200
# The log keeps so many seconds, and at least so many rows: on a quiet site, a local index that
# nobody has read for days can still catch up.
KEEP_SECONDS, KEEP_ROWS = 600, 20_000
_TRIM_SIZE = 5000

_CHANGES, _STATE = Change._meta.db_table, State._meta.db_table
_WAITING = f"SELECT MIN(id), MAX(id) FROM {_CHANGES} WHERE batch IS NULL"
_STAMP = f"""
    UPDATE {_CHANGES} SET batch = %s + (id - %s) / %s WHERE batch IS NULL AND id BETWEEN %s AND %s
"""
_LOCK = f"UPDATE {_STATE} SET batch = batch RETURNING batch"
_ADVANCE = f"UPDATE {_STATE} SET batch = %s"


def stamp() -> None:
    """Put all committed rows into batches. Ids are not in commit order, but batch numbers are."""
    if not fetch(f"SELECT 1 FROM {_CHANGES} WHERE batch IS NULL LIMIT 1"):
        return
    with queued_atomic(), connection.cursor() as cursor:
        [(previous,)] = fetch(_LOCK) or [(State.lock().batch,)]
        [(first, last)] = fetch(_WAITING)
        if first is not None:
            number = max(previous + 1, clock())
            cursor.execute(_STAMP, [number, first, BATCH_SIZE, first, last])
            cursor.execute(_ADVANCE, [number + (last - first) // BATCH_SIZE])


def changed_since(batch: int) -> tuple[int, set[int] | None]:
    """The newest batch, and the titles edited after this one, or None if the log cannot say."""
    newest = State.get().batch
    rows = Change.objects.filter(batch__gt=batch, batch__lte=newest, picked=False)
    ids = set(rows.values_list("title_id", flat=True))
    return newest, ids if reaches_back_to(batch) else None


def trim() -> bool:
    """Forget some old batches, unless a rebuild will need them. True if more are waiting."""
    newest = Change.objects.aggregate(last=Max("id"))["last"] or 0
    old = Change.objects.filter(batch__lt=clock() - KEEP_SECONDS * 1_000_000)
    if (
        old.order_by("batch").values_list("id", flat=True).first() or newest + 1
    ) > newest - KEEP_ROWS:
        return False
    old = old.filter(id__lte=newest - KEEP_ROWS)
    found = old.order_by("batch")[:_TRIM_SIZE].aggregate(last=Max("batch"))["last"]
    if found is None or Generation.objects.filter(finished=False).exists():
        return False
    with atomic():
        State.objects.filter(trimmed__lt=found).update(trimmed=found)
        return Change.objects.filter(batch__lte=found).delete()[0] >= _TRIM_SIZE
