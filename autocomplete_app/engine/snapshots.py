"""Keep a process's snapshot of the rules fresh, also while SQL is slow or down."""

import logging
import math
import threading
import time
from collections import deque
from contextlib import suppress

from django.db import Error

from ..db import connection
from ..index import IndexUnavailable
from ..snapshot import Snapshot, Unavailable

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
# While SQL answers, no request trusts what was read from it longer ago.
MAX_AGE_SECONDS = 0.7
# Requests wait this long for another thread's read of SQL, and then take SQL to be down.
WAIT_SECONDS = 0.5
# A process that has not tried SQL for this long may have missed a rule, so it needs a new read.
PAUSE_SECONDS = 2.0
# How long Redis may take over a batch before it counts as stale.
GRACE_SECONDS = 0.5


class Snapshots:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # When SQL was last tried, by `time.monotonic`.
        self._checked_at = -math.inf
        # The last snapshot that was read, and the same or None if it may not be used.
        self._last_read: Snapshot | None = None
        self._snapshot: Snapshot | None = None
        self._uncommitted: Snapshot | None = None
        self._is_failing = False
        self._wait_until = math.inf
        self._batches: deque[tuple[float, int]] = deque()

    def fresh(self, now: float) -> Snapshot | None:
        return self._snapshot if now - self._checked_at < MAX_AGE_SECONDS else None

    def in_transaction(self) -> Snapshot:
        """The transaction may hold changes of its own, which no other thread may see."""
        shared = self._last_read
        self._uncommitted = own = Snapshot.read(self._uncommitted or shared)
        return own.requiring(shared.required_batch if shared else 0)

    def read(self) -> Snapshot:
        """Read SQL now. The lock keeps a slow reader from putting older rules back."""
        with self._lock:
            return self._read()

    def poll(self) -> Snapshot | None:
        with self._lock:
            self._poll()
        return self._snapshot

    def catch_up(self) -> Snapshot:
        """For a request, when the thread is not running, or is starved or waiting for SQL."""
        lock, now = self._lock, time.monotonic()
        self._wait_until = min(self._wait_until, now + WAIT_SECONDS)
        if not lock.acquire(timeout=0 if self._is_failing else max(0, self._wait_until - now)):
            if snapshot := self._snapshot:
                return snapshot
            lock.acquire()
        try:
            if time.monotonic() - self._checked_at >= MAX_AGE_SECONDS:
                self._poll()
            self._wait_until = math.inf
            if snapshot := self._snapshot:
                return snapshot
        finally:
            lock.release()
        raise Unavailable("The rules cannot be read from SQL, and Redis has no reliable copy.")

    def _read(self) -> Snapshot:
        now = time.monotonic()
        if now - self._checked_at > PAUSE_SECONDS:
            self._snapshot = None
        snapshot = Snapshot.read(self._last_read)
        self._batches.append((now, snapshot.batch))
        while len(self._batches) > 1 and self._batches[1][0] <= now - GRACE_SECONDS:
            self._batches.popleft()
        seen_at, required = self._batches[0]
        # After a pause, nothing says how long ago the newest batch was stamped.
        is_recent = now - seen_at < GRACE_SECONDS + 5 * POLL_SECONDS
        snapshot = snapshot.requiring(required if is_recent else snapshot.batch)
        self._snapshot = self._last_read = snapshot
        self._checked_at, self._wait_until, self._is_failing = now, math.inf, False
        return snapshot

    def _poll(self) -> None:
        """Read SQL or, failing that, Redis's copy. The caller holds the lock."""
        try:
            self._read()
        except Error as error:
            connection.close()
            if not self._is_failing:
                logger.warning("Rules cannot be read (%s).", type(error).__name__)
            self._is_failing = True
            with suppress(IndexUnavailable):
                if newest := Snapshot.agreed_with_redis(self._last_read):
                    self._snapshot = self._last_read = newest
            self._checked_at = time.monotonic()
