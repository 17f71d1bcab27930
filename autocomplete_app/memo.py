"""Remember results, within a budget of memory."""

from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """Once it is full it starts afresh, so that a read is a plain `get` and keeps no accounts."""

    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self._room = self._left = megabytes * 1e6

    def keep(self, key: Key, value: Value, size: int) -> Value:
        """`size` is about how many bytes the two take."""
        self._left -= size
        if self._left < 0:
            self.clear()
            self._left -= size
        self[key] = value
        return value

    def forget(self, key: Key, size: int) -> None:
        del self[key]
        self._left += size

    def clear(self) -> None:
        super().clear()
        self._left = self._room
