"""Let a process's threads take turns at SQLite's one write lock."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connection, transaction

PATIENCE_SECONDS = 0.1
_turn = threading.Lock()


@contextmanager
def hot_transaction() -> Iterator[None]:
    """`atomic`, for short writes that come many times a second.

    SQLite's own waiters sleep for longer and longer, and lose their place. This queue only spares
    them that: one that waits too long goes ahead without it.
    """
    with ExitStack() as turn:
        is_queued = connection.vendor == "sqlite" and not connection.in_atomic_block
        if is_queued and _turn.acquire(timeout=PATIENCE_SECONDS):
            turn.callback(_turn.release)
        with transaction.atomic():
            if is_queued:
                transaction.on_commit(turn.close)  # Before the callbacks that wait for Redis.
            yield
