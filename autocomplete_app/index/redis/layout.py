"""How a generation of the index is split into partitions, and what their keys are called."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count, pairwise
from string import ascii_lowercase

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from .connection import namespace, run
from .entries import Entry
from .partition import Keys, Partition


def partitions(generation: str, bounds: Sequence[str]) -> tuple[Partition, ...]:
    """`bounds` holds the first character of each partition after the first."""
    return _partitions(f"{namespace()}:{generation}", tuple(bounds))


@lru_cache(2)
def _partitions(stem: str, bounds: tuple[str, ...]) -> tuple[Partition, ...]:
    edges = [b"", *(bound.encode() for bound in bounds), b"\xff"]
    found = []
    for number, (first, stop) in enumerate(pairwise(edges)):
        tag = _tag(number, len(bounds) + 1)
        keys = Keys._make(f"{stem}:{{{tag}}}:{name}" for name in Keys._fields)
        found.append(Partition(keys, first, stop))
    return tuple(found)


def stored_keys() -> dict[str, list[str]]:
    """The names of this install's index keys that Redis holds, by generation."""
    stem = f"{namespace()}:"
    shape = re.compile(rf"{re.escape(stem)}(\w+):\{{\d+\}}:\w+")
    names = run(stem, lambda client: [*client.scan_iter(f"{stem}*", count=1000)], patient=True)
    found: dict[str, list[str]] = {}
    for name in filter(None, (shape.fullmatch(name.decode(errors="replace")) for name in names)):
        found.setdefault(name[1], []).append(name[0])
    return found


def drop_key(name: str) -> None:
    run(name, lambda client: client.unlink(name), patient=True)


@lru_cache(1024)
def _tag(number: int, total: int) -> int:
    """A hash tag amid this partition's share of the slots, so that nodes share alike."""
    width = REDIS_CLUSTER_HASH_SLOTS / total
    middle = (number + 0.5) * width
    return next(tag for tag in count() if abs(key_slot(b"%d" % tag) - middle) <= width / 8 + 0.5)


def balanced_bounds(sample: Iterable[Entry], total: int) -> list[str]:
    """Bounds that give each partition about as many of the sample's keys."""
    keys = (key for entry in sample for key in entry.keys)
    firsts = sorted(key[1:5].decode(errors="ignore")[:1] for key in keys) or list(ascii_lowercase)
    return [firsts[len(firsts) * number // total] for number in range(1, total)]
