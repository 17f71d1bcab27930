"""The one database that holds the app's tables: where the site's routers send a title's writes.

Reads go there too, as a replica may lack what was just written. Use `connection` and `atomic`
from here in place of Django's, which mean the database named "default".
"""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from django.apps import apps
from django.conf import settings
from django.db import connections, router, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

View = TypeVar("View", bound=Callable[..., Any])
_Value = TypeVar("_Value")

# Values in one `IN`. SQLite's oldest limit is 999.
CHUNK = 900
QUEUE_SECONDS = 0.1
_RETRY_SECONDS = 0.0005
_VALUES_PER_QUERY = 10_000
_sqlite_queue = threading.Lock()


@cache
def alias() -> str:
    return router.db_for_write(apps.get_model("autocomplete_app", "Title", require_ready=False))


def install_name() -> str:
    """Tells this install's Redis keys and files from those of another."""
    database = connection.settings_dict["NAME"]
    digest = hashlib.sha256(f"autocomplete\0{database}\0{settings.SECRET_KEY!s}".encode())
    return digest.hexdigest()[:12]


class _Connection:
    def __getattr__(self, name: str) -> Any:
        return getattr(connections[alias()], name)


connection = cast(BaseDatabaseWrapper, _Connection())


@contextmanager
def atomic(*, savepoint: bool = True) -> Iterator[None]:
    with transaction.atomic(alias(), savepoint):
        yield


def chunks(values: Sequence[_Value]) -> Iterator[Sequence[_Value]]:
    return (values[start : start + CHUNK] for start in range(0, len(values), CHUNK))


def fetch(sql: str, values: Sequence[Any] = ()) -> list[Any]:
    """A statement's rows. On a hot path, building it with the ORM would cost ten times as much."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def insert_rows(table: str, rows: Sequence[Sequence[Any]], ending: str = "") -> list[Any]:
    """Insert rows in few statements. `table` lists its columns. Gives what `ending` returns."""
    returned: list[Any] = []
    if rows:
        marks, step = f"({', '.join(['%s'] * len(rows[0]))})", _VALUES_PER_QUERY // len(rows[0])
        with connection.cursor() as cursor:
            for start in range(0, len(rows), step):
                some = rows[start : start + step]
                sql = f"INSERT INTO {table} VALUES {', '.join([marks] * len(some))} {ending}"
                cursor.execute(sql, [value for row in some for value in row])
                returned += cursor.fetchall() if "RETURNING" in ending else []
    return returned


def non_atomic_requests(view: View) -> View:
    """Exempt a view from `ATOMIC_REQUESTS`, on every database."""
    for name in connections:
        view = transaction.non_atomic_requests(name)(view)
    return view


@contextmanager
def queued_atomic() -> Iterator[None]:
    """`atomic`, for short writes that come many times a second.

    SQLite's writers sleep longer and longer while they wait for its one lock, so threads and
    processes queue for it here. One that has queued for `QUEUE_SECONDS` goes ahead regardless.
    """
    with ExitStack() as place:
        is_queued = connection.vendor == "sqlite" and not connection.in_atomic_block
        deadline = time.monotonic() + QUEUE_SECONDS
        if is_queued and _sqlite_queue.acquire(timeout=QUEUE_SECONDS):
            place.callback(_sqlite_queue.release)
            with suppress(ImportError, OSError):  # Windows and some file systems lack the lock.
                _await_other_processes(place, deadline)
        with atomic():
            if is_queued:
                connection.on_commit(place.close)  # Before the callbacks that wait for Redis.
            yield


def _await_other_processes(place: ExitStack, deadline: float) -> None:
    """Lock the database's folder. Closing the file itself would drop SQLite's locks on it."""
    import fcntl

    folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
    place.callback(os.close, folder)
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(_RETRY_SECONDS)
