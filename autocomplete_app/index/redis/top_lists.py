"""Top lists made from sorted members. lua/trie.lua says what nodes and lists are."""

import struct
from bisect import bisect_left
from operator import itemgetter
from os.path import commonprefix

from .scripts import CONSTANTS
from .sorting import Block

# An item is a member, and then its title's entry in a list.
ENTRY_BYTES = 13
_TOP = b"\xff" * 20
# Scores are not negative, so their bytes sort as they do.
_score = itemgetter(slice(8))


def entry_of(score: float, packed_id: bytes) -> bytes:
    return struct.pack(">d", score + 0.0) + packed_id  # The sum turns -0.0 into 0.0.


def lists_in(block: Block) -> dict[bytes, bytes]:
    """The list of each node that has all its members in this block, children first."""
    items, lists = block.items, {}
    entries = [item[-ENTRY_BYTES:] for item in items]
    crowd, keep = CONSTANTS["CROWD"], CONSTANTS["KEEP"]

    def best(start: int, stop: int) -> list[bytes]:
        """A crowded prefix's best entries, and one more if it has more."""
        prefix, found = commonprefix([items[start], items[stop - 1]]) or b"", []  # noqa: RUF071
        while start + crowd < stop:
            # A run of small children ends before the child that would take it past the crowd.
            child = items[start + crowd][: len(prefix) + 1]
            end = bisect_left(items, child, start, start + crowd)
            if end > start:
                found += entries[start:end]
            else:
                end = bisect_left(items, child + _TOP, start, stop)
                found += best(start, end)
            start = end
        found += entries[start:stop]
        found = sorted(dict.fromkeys(found), key=_score, reverse=True)[: keep + 1]
        if not (block.before.startswith(prefix) or block.after.startswith(prefix)):
            lists[prefix] = b"".join([b"+" if len(found) <= keep else b"-", *found[:keep]])
        return found

    if len(items) > crowd:
        best(0, len(items))
    return lists
