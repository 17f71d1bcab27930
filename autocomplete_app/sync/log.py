"""Order the outbox into numbered batches, and keep those for a while."""

from django.db import transaction
from django.db.models import Max, Subquery

from ..models import Change, Generation, State
from ..models.outbox import clock

BATCH_SIZE = 200
KEEP_SECONDS = 600
_TRIM_SIZE = 5000


def stamp() -> bool:
    """Make a batch of committed rows, newest first, so that a backlog delays no new edit.

    Returns whether there were any. Ids are not in commit order, but batch numbers are.
    """
    waiting = Change.objects.filter(batch=None)
    if not waiting.exists():
        return False
    with transaction.atomic():
        State.raise_counter("batch")  # This is also the lock.
        newest = waiting.order_by("-pk").values("pk")[:BATCH_SIZE]
        number = State.objects.values("batch")
        if not Change.objects.filter(pk__in=newest).update(batch=Subquery(number)):
            transaction.set_rollback(True)
    return True


def reaches_back_to(batch: int) -> bool:
    """Whether the log holds everything after this batch. Not so for a foreign number."""
    if Change.objects.filter(batch=batch).exists():
        return batch >= State.get().trimmed
    return batch == State.get().trimmed


def changed_since(batch: int) -> tuple[int, set[int] | None]:
    """The newest batch, and the titles changed after this one, or None if the log cannot say."""
    newest = State.get().batch
    rows = Change.objects.filter(batch__gt=batch, batch__lte=newest)
    ids = set(rows.values_list("title_id", flat=True))
    return newest, ids if reaches_back_to(batch) else None


def trim() -> bool:
    """Forget some old batches, unless a rebuild will need them. True if more are waiting."""
    old = Change.objects.filter(batch__lt=clock() - KEEP_SECONDS * 1_000_000)
    found = old.order_by("batch")[:_TRIM_SIZE].aggregate(last=Max("batch"))["last"]
    if found is None or Generation.objects.filter(finished=False).exists():
        return False
    with transaction.atomic():
        State.objects.filter(trimmed__lt=found).update(trimmed=found)
        return Change.objects.filter(batch__lte=found).delete()[0] >= _TRIM_SIZE
