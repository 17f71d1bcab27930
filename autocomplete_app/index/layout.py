"""How a generation of the index is split into partitions, and what their keys are called."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count, pairwise
from string import ascii_lowercase

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from .connection import namespace
from .entries import Entry
from .partition import Partition


def partitions(generation: str, bounds: Sequence[str]) -> tuple[Partition, ...]:
    """`bounds` holds the first character of each partition after the first."""
    edges = [b"", *(bound.encode() for bound in bounds), b"\xff"]
    found = []
    for number, (first, stop) in enumerate(pairwise(edges)):
        stem = f"{namespace()}:{generation}:{{{_tag(number, len(bounds) + 1)}}}"
        keys = (f"{stem}:prefixes", f"{stem}:popularity", f"{stem}:lists", f"{stem}:records")
        found.append(Partition(keys, first, stop))
    return tuple(found)


@lru_cache(1024)
def _tag(number: int, total: int) -> int:
    """A hash tag amid this partition's share of the slots, so that nodes share alike."""
    width = REDIS_CLUSTER_HASH_SLOTS / total
    middle = (number + 0.5) * width
    return next(tag for tag in count() if abs(key_slot(b"%d" % tag) - middle) <= width / 8 + 0.5)


def balanced_bounds(sample: Iterable[Entry], total: int) -> list[str]:
    """Bounds that give each partition about as many of the sample's ways."""
    ways = (way[1:5].decode(errors="ignore")[:1] for entry in sample for way in entry.ways)
    firsts = sorted(ways) or list(ascii_lowercase)
    return [firsts[len(firsts) * number // total] for number in range(1, total)]
