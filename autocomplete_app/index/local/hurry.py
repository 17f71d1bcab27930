"""Keep a costly search from holding up an event loop."""

import time
from collections.abc import Callable

# A hurried search gives up after so many seconds of work, or before it reads so many keys at once.
SECONDS, KEYS = 0.004, 400_000

# Is called before each step that may be long, with about how many keys that step reads.
Spend = Callable[[int], None]


class MustWait(Exception):
    """The answer needs a store, or much work. Ask again from a thread, without hurry."""


class Hurry:
    """The thread's own time is slow to read, so it counts only after a quarter of SECONDS."""

    _slow_at = _deadline = 0.0

    def spend(self, keys: int) -> None:
        if keys > KEYS:
            raise MustWait
        if not self._slow_at:
            self._slow_at = time.perf_counter() + SECONDS / 4
        elif time.perf_counter() > self._slow_at:
            now = time.thread_time()
            self._deadline = self._deadline or now + SECONDS * 3 / 4
            if now > self._deadline:
                raise MustWait


def unhurried(keys: int) -> None:
    """The `Spend` of a caller that can wait."""
