"""Let threads and processes take turns at SQLite's one write lock."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.db import connection, transaction

PATIENCE_SECONDS = 0.1
POLL_SECONDS = 0.0005
_turn = threading.Lock()


@contextmanager
def hot_transaction() -> Iterator[None]:
    """`atomic`, for short writes that come many times a second.

    SQLite's own waiters sleep for longer and longer, and lose their place. This queue only spares
    them that: one that waits too long goes ahead without it.
    """
    with ExitStack() as turn:
        is_queued = connection.vendor == "sqlite" and not connection.in_atomic_block
        deadline = time.monotonic() + PATIENCE_SECONDS
        if is_queued and _turn.acquire(timeout=PATIENCE_SECONDS):
            turn.callback(_turn.release)
            with suppress(ImportError, OSError):  # Windows and some file systems lack the lock.
                _await_other_processes(turn, deadline)
        with transaction.atomic():
            if is_queued:
                transaction.on_commit(turn.close)  # Before the callbacks that wait for Redis.
            yield


def _await_other_processes(turn: ExitStack, deadline: float) -> None:
    """Lock the database's folder. Closing the file itself would drop SQLite's locks on it."""
    import fcntl

    folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
    turn.callback(os.close, folder)
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(POLL_SECONDS)
