"""A temporary table for a file's rows.

Filling it takes no lock and no memory that grows with the file, and the database drops it if the
process dies. The titles are then changed by a few statements, not one for each row.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from django.db import DatabaseError, connection
from django.db.backends.utils import CursorWrapper

from ..models import Title
from ..models.title import OWNER_FIELDS
from .columns import EXPORT_FIELDS

STAGE, MATCHES = "autocomplete_stage", "autocomplete_matches"
BATCH = 2000

_SETTINGS = {
    # Room for the indexes that are being filled: at most 64 MB for each database.
    "sqlite": {"main.cache_size": "-65536", "temp.cache_size": "-65536"},
    # Statistics lag behind an import, and a nested loop that trusts them is quadratic.
    "postgresql": {"enable_nestloop": "off", "jit": "off", "work_mem": "64MB"},
}


def _set(cursor: CursorWrapper, name: str, value: str) -> str:
    """Change a setting of this connection, and return what it was."""
    sqlite = connection.vendor == "sqlite"
    cursor.execute(f"PRAGMA {name}" if sqlite else f"SHOW {name}")
    before = str(cursor.fetchone()[0])
    cursor.execute(f"PRAGMA {name} = {value}" if sqlite else f"SET {name} = '{value}'")
    return before


def _drop(cursor: CursorWrapper) -> None:
    for table in (STAGE, MATCHES):
        cursor.execute(f"DROP TABLE IF EXISTS {table}")


@contextmanager
def stage() -> Iterator[CursorWrapper]:
    """Empty tables for rows and for their matches. In a row, NULL is a field that it lacks."""
    columns = ", ".join(
        f'"{name}" {Title._meta.get_field(name).db_type(connection)}'  # type: ignore[union-attr]
        for name in (*OWNER_FIELDS, *EXPORT_FIELDS, "folded")
    )
    serial = "integer PRIMARY KEY" if connection.vendor == "sqlite" else "bigserial"
    with connection.cursor() as cursor:
        _drop(cursor)
        cursor.execute(
            f"CREATE TEMPORARY TABLE {STAGE}"
            f" (n {serial}, line bigint, twin bigint DEFAULT 1, {columns})"
        )
        cursor.execute(
            f"CREATE TEMPORARY TABLE {MATCHES}"
            " (n bigint, id bigint, changed boolean, reworded boolean)"
        )
        settings = _SETTINGS[connection.vendor]
        before = {name: _set(cursor, name, value) for name, value in settings.items()}
        try:
            yield cursor
        finally:
            with suppress(DatabaseError):  # Do not hide the error that broke the connection.
                _drop(cursor)
                for name, value in before.items():
                    _set(cursor, name, value)


def fill(cursor: CursorWrapper, rows: Iterable[dict[str, Any]]) -> Iterator[set[str]]:
    """Stage the rows, and yield the fields of each batch."""
    rows = iter(rows)
    while batch := list(islice(rows, BATCH)):
        fields = set[str]().union(*batch)
        names = ", ".join(f'"{name}"' for name in fields)
        values = [tuple(map(row.get, fields)) for row in batch]
        if hasattr(cursor, "copy"):  # psycopg 3
            statement = f"COPY {STAGE} ({names}) FROM STDIN"
            with connection.wrap_database_errors, cursor.copy(statement) as copy:
                for row in values:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(fields))
            with _unlocked_transaction(cursor):
                cursor.executemany(f"INSERT INTO {STAGE} ({names}) VALUES ({marks})", values)
        yield fields


@contextmanager
def _unlocked_transaction(cursor: CursorWrapper) -> Iterator[None]:
    """One commit for a batch. On SQLite `atomic` takes the write lock; a savepoint does not."""
    if connection.vendor != "sqlite":
        yield
        return
    cursor.execute("SAVEPOINT staging")
    try:
        yield
    finally:
        if connection.connection.in_transaction:  # A full disk ends it.
            cursor.execute("RELEASE staging")
