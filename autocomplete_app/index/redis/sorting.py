"""Sort more members than memory should hold."""

import pickle
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

CHUNK, BLOCK = 500, 100_000
_IN_MEMORY_BYTES = 8_000_000


class Chunk(NamedTuple):
    first: bytes
    pickled: bytes


class Block(NamedTuple):
    items: list[bytes]
    # The items on either side of it, or b"" at an end.
    before: bytes
    after: bytes


def chunks_of(items: list[bytes]) -> list[Chunk]:
    items.sort()
    starts = range(0, len(items), CHUNK)
    return [Chunk(items[start], pickle.dumps(items[start : start + CHUNK])) for start in starts]


class Sorter:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._places: list[tuple[bytes, int]] = []

    def add(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
            self._places.append((chunk.first, self._file.tell()))
            self._file.write(chunk.pickled)

    def blocks(self) -> Iterator[Block]:
        """All items in order. What sorts before the next chunk's first item is complete."""
        self._places.sort()
        items: list[bytes] = []
        before, due = b"", BLOCK
        for first, place in self._places:
            if len(items) >= due:
                items.sort()
                cut = bisect_left(items, first)
                done, items = items[:cut], items[cut:]
                yield Block(done, before, min([first, *items[:1]]))
                before, due = done[-1], BLOCK + 2 * len(items)
            self._file.seek(place)
            items += pickle.load(self._file)
        if items:
            yield Block(sorted(items), before, b"")

    def close(self) -> None:
        self._file.close()
