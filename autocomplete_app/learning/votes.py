"""The repeat window: one visitor counts once for one subject."""

from django.db.backends.utils import CursorWrapper

from ..conf import conf
from ..models import Vote
from . import clock
from .visitors import keyed_hash

_TABLE = Vote._meta.db_table
_CAST = f"""
    INSERT INTO {_TABLE} (token, cast_at) VALUES (%s, %s)
    ON CONFLICT (token) DO UPDATE SET cast_at = excluded.cast_at WHERE {_TABLE}.cast_at <= %s
"""


def token(visitor: str, kind: str, subject: object) -> int:
    return int.from_bytes(keyed_hash(visitor, kind, subject)[:8], signed=True)


def cast(cursor: CursorWrapper, visitor: str | None, kind: str, subject: object) -> bool:
    """False for a repeat. Call it in the transaction that counts the vote."""
    window = conf.REPEAT_WINDOW
    if visitor is None or not window:
        return True
    now = clock.now()
    cursor.execute(_CAST, (token(visitor, kind, subject), now, now - window))
    return bool(cursor.rowcount)
