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
    _deadline = 0.0

    def spend(self, keys: int) -> None:
        now = time.thread_time()
        self._deadline = self._deadline or now + SECONDS
        if keys > KEYS or now > self._deadline:
            raise MustWait


def unhurried(keys: int) -> None:
    """The `Spend` of a caller that can wait."""
