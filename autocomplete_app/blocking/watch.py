"""Keep this process's view of the rules fresh, without making a request wait."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, connection

from ..index import IndexUnavailable, rules_copy
from .view import View

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
# How long Redis may take over a batch before it counts as stale.
GRACE_SECONDS = 0.5
# An idle watcher lets go of its connection, as a site's test runner must drop its database.
IDLE_SECONDS = 3.0


class Unavailable(Exception):
    """No answer can be given now: the rules are unknown, or neither store is there."""


class Watcher:
    def __init__(self) -> None:
        # Called with each new view, one at a time. A watcher that has listeners never idles.
        self.listeners: list[Callable[[View], None]] = []
        self.reset()

    def reset(self) -> None:
        """Forget everything, and let the thread end."""
        self._view: View | None = None
        self._unpublished: View | None = None
        self._batches: deque[tuple[float, int]] = deque()
        self._thread: threading.Thread | None = None
        self._asked_at = 0.0
        self._reading = threading.Lock()
        self._starting = threading.Lock()

    def current(self) -> View:
        if connection.in_atomic_block:
            # The transaction may hold changes of its own, which no other thread may see.
            self._unpublished = View.read(self._unpublished or self._view)
            return self._unpublished.requiring(self._view.required_batch if self._view else 0)
        self._asked_at = time.monotonic()
        return self._view if self._thread and self._view else self._start()

    def refresh(self) -> View:
        """Read SQL now. The lock keeps a slow reader from putting older rules back."""
        if connection.in_atomic_block:
            return self.current()
        with self._reading:
            now, view = time.monotonic(), View.read(self._view)
            self._batches.append((now, view.batch))
            while len(self._batches) > 1 and self._batches[1][0] <= now - GRACE_SECONDS:
                self._batches.popleft()
            seen_at, required = self._batches[0]
            # After a pause, nothing says how long ago the newest batch was stamped.
            is_recent = now - seen_at < GRACE_SECONDS + 5 * POLL_SECONDS
            self._view = view = view.requiring(required if is_recent else view.batch)
            for listener in self.listeners:
                listener(view)
        return view

    def _start(self) -> View:
        with self._starting:
            if not (self._thread and self._view):
                with suppress(Error):
                    self._poll()
                self._view = self._view or _from_redis()
                self._thread = threading.Thread(target=self._run, name="rules", daemon=True)
                self._thread.start()
            assert self._view
            return self._view

    def _poll(self) -> None:
        try:
            self.refresh()
        except Error:
            connection.close()
            raise

    def _run(self) -> None:
        failing = False
        while self._is_wanted():
            try:
                self._poll()
                failing = False
            except Exception as error:  # Whatever went wrong, the next poll must still happen.
                if not failing:
                    logger.warning("Rules cannot be read (%s).", type(error).__name__)
                failing = True
        connection.close()

    def _is_wanted(self) -> bool:
        time.sleep(POLL_SECONDS)
        if self._thread is not threading.current_thread():
            return False
        if not self.listeners and time.monotonic() - self._asked_at > IDLE_SECONDS:
            self._thread = None
        return self._thread is not None

    def share(self) -> None:
        """Bring Redis's copy of the rules up to date. Of two writers, the later looks again."""
        with suppress(IndexUnavailable):
            while (view := self.refresh()).label != rules_copy.label():
                rules_copy.store(view.label, view.as_copy())


def _from_redis() -> View:
    with suppress(IndexUnavailable):
        if copy := rules_copy.load():
            return View.from_copy(copy)
    raise Unavailable("The rules cannot be read from SQL or from Redis.")


watcher = Watcher()
current, refresh, share = watcher.current, watcher.refresh, watcher.share
os.register_at_fork(after_in_child=watcher.reset)
