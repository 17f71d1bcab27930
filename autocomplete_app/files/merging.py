"""Bring the titles in line with the stage, in one transaction with the outbox."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.db import OperationalError, connection
from django.utils.translation import gettext as _

from ..models import State, Title, enqueue
from ..models.title import OWNER_FIELDS
from .errors import BadFile
from .matching import TITLES, Staged
from .staging import MATCHES, STAGE
from .summary import Summary

# Past this many changes, rebuilding the index is quicker than replaying them.
MAX_QUEUED = 20_000
_DELETE_CHUNK = 900
_IMPORT_LOCK = 0x6175746F696D70  # Any number that no other user of the database locks.


def lock() -> None:
    """Wait for other imports, which may add the same titles. SQLite has only one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_IMPORT_LOCK])


def only_source(staged: Staged) -> Staged:
    """The stage with the one source that a replacing import may touch."""
    if not staged.is_export:
        return staged
    sources = staged.run(f"SELECT DISTINCT source FROM {STAGE} LIMIT 2").fetchall()
    if len(sources) > 1:
        raise BadFile(_("Replacing touches one source, and this export holds several."))
    return replace(staged, source=sources[0][0])


_GONE = (
    f"{TITLES} t WHERE t.source = %(source)s"
    f" AND NOT EXISTS (SELECT 1 FROM {MATCHES} m WHERE m.id = t.id)"
)


def plan(staged: Staged, summary: Summary, *, replacing: bool) -> None:
    """Count what would change."""
    staged.match()
    matched = staged.count(MATCHES)
    summary.added = staged.count(STAGE) - matched
    summary.updated = staged.count(f"{MATCHES} WHERE changed")
    summary.unchanged = matched - summary.updated
    summary.removed = staged.count(_GONE) if replacing else 0


def apply(staged: Staged, summary: Summary) -> None:
    """Carry out the plan. Call both in one transaction."""
    queued = summary.changed <= MAX_QUEUED
    ids: list[int] = []
    if summary.removed:
        gone = _remove(staged)
        ids += gone if queued else ()
    for count, write in ((summary.updated, _update), (summary.added, _insert)):
        if count and queued:
            write(staged, f" RETURNING {TITLES}.id")
            ids += [pk for (pk,) in staged.cursor.fetchall()]
        elif count:
            with _indexes_last(staged, count):
                write(staged, "")
    if queued:
        enqueue(ids)
    else:
        State.note_bulk_change()
        if connection.vendor == "postgresql":
            staged.run(f"ANALYZE {TITLES}")


@contextmanager
def _indexes_last(staged: Staged, count: int) -> Iterator[None]:
    """Where most rows are written, sorting them once beats keeping SQLite's indexes in order.

    Readers keep the old indexes meanwhile, where on PostgreSQL they would have to wait.
    """
    dropped = []
    if connection.vendor == "sqlite" and count * 2 > staged.count(TITLES):
        indexes = staged.run(
            "SELECT name, sql FROM main.sqlite_master"
            f" WHERE tbl_name = '{TITLES}' AND substr(sql, 1, 12) = 'CREATE INDEX'"
        ).fetchall()
        with suppress(OperationalError):  # Refused while our caller has a query open.
            for name, sql in indexes:
                staged.run(f'DROP INDEX "{name}"')
                dropped.append(sql)
    yield
    for sql in dropped:
        staged.cursor.execute(sql)


def _remove(staged: Staged) -> "array[int]":
    ids = array("q", (pk for (pk,) in staged.run(f"SELECT t.id FROM {_GONE}")))
    for start in range(0, len(ids), _DELETE_CHUNK):
        # Through the ORM, which also removes their pins, selections and reports.
        Title.unqueued.filter(pk__in=ids[start : start + _DELETE_CHUNK]).only("pk").delete()
    return ids


def _update(staged: Staged, returning: str) -> None:
    """Write the owner's fields only: picks and hiding are newer here than in any file."""
    values = [
        f'"{name}" = coalesce(s."{name}", {TITLES}."{name}")'
        for name in (*OWNER_FIELDS, "folded")
        if name in staged.fields
    ]
    # New text is judged anew. Until then the filter layer guards it.
    values += [
        f"{name} = CASE WHEN m.reworded THEN NULL ELSE {TITLES}.{name} END"
        for name in ("blocked_by_id", "blocked_at")
    ]
    staged.run(
        f"UPDATE {TITLES} SET {', '.join(values)} FROM {MATCHES} m CROSS JOIN {STAGE} s"
        f" WHERE m.changed AND s.n = m.n AND {TITLES}.id = m.id{returning}"
    )


def _insert(staged: Staged, returning: str) -> None:
    blank = Title(source=staged.source)
    fields = [f for f in Title._meta.concrete_fields if not (f.generated or f.primary_key)]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(
        f'coalesce(s."{field.name}", %s)' if field.name in staged.fields else "%s"
        for field in fields
    )
    staged.cursor.execute(
        f"INSERT INTO {TITLES} ({columns}) SELECT {values} FROM {STAGE} s"
        f" WHERE NOT EXISTS (SELECT 1 FROM {MATCHES} m WHERE m.n = s.n) ORDER BY s.n{returning}",
        [field.get_db_prep_save(field.pre_save(blank, True), connection) for field in fields],
    )
