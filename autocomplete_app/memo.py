"""Remember results, within a budget of memory."""

from collections import deque
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """The oldest go first, used or not, so that a read is a plain `get` and keeps no accounts."""

    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self._room = int(megabytes * 1e6)
        # Each key that was kept, with the bytes that had been kept before it.
        self._ages = deque[tuple[int, Key]]()
        self._kept = 0

    def keep(self, key: Key, value: Value, size: int) -> Value:
        self.make_room(key, size)
        self[key] = value
        return value

    def make_room(self, key: Key, size: int) -> None:
        """For about so many bytes, which are then stored under this key."""
        ages, kept = self._ages, self._kept
        self._kept = total = kept + size
        try:
            while ages[0][0] < total - self._room:
                self.pop(ages.popleft()[1], None)
        except IndexError:  # None is left.
            pass
        ages.append((kept, key))
