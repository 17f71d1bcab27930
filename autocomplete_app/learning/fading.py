"""Fade titles' picks. `picks_fading` holds its value as of `faded_on`."""

from collections.abc import Iterable
from datetime import date

from .. import clock
from ..conf import conf
from ..db import atomic, connection
from ..models import Title, enqueue
from ..worth import fade

BATCH = 200

_STORE = f"UPDATE {Title._meta.db_table} SET picks_fading = %s, faded_on = %s WHERE id = %s"


def fade_titles(title_ids: Iterable[int], today: date, *, wait: bool) -> int:
    """Bring these titles up to today. Without `wait`, pass over those that others have locked."""
    with atomic(savepoint=False), connection.cursor() as cursor:
        stale = Title.unqueued.filter(pk__in=title_ids, faded_on__lt=today)
        rows = []
        for title in stale.select_for_update(skip_locked=not wait).only("picks_fading", "faded_on"):
            left = fade(title.picks_fading, (today - (title.faded_on or today)).days)
            rows.append((left, today.isoformat() if left else None, title.pk))
        cursor.executemany(_STORE, rows)
        enqueue(title_id for _, _, title_id in rows)
    return len(rows)


def fade_some() -> bool:
    """Fade one batch of titles. True if more may be waiting."""
    if not conf.HALF_LIFE_DAYS:
        return False
    today = clock.today()
    due = list(Title.unqueued.filter(faded_on__lt=today).values_list("pk", flat=True)[:BATCH])
    return bool(due and fade_titles(due, today, wait=False)) and len(due) == BATCH
