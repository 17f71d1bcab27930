"""The titles that a search has found, and the one key by which they rank."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..index.records import Match, Record, each_once

# The steps that fill a list.
PINNED, LEARNED, PHRASE, WORDS, TYPO, PARTIAL = range(6)
STEP_NAMES = "pinned", "learned", "phrase", "words", "typo", "partial"
# The way of a match by its words. Those of a phrase number the spellings of the text, from 0.
ANY_ORDER = 9


class Hit(NamedTuple):
    step: int
    way: int
    # The rest are a `Match`'s.
    weight: float
    score: float
    record: Record
    texts: tuple[str, ...] = ()
    cost: float = 0


# A list, and the titles typed in full, best first. Those may be left out where the list is short.
Found = tuple[list[Hit], Sequence[Hit]]


def rank(hit: Hit) -> tuple[int, float, int, float]:
    """The lesser leads. Titles that tie stay in the order in which the index gave them."""
    return hit.step, hit.cost, hit.way, -hit.weight


def ranked(hits: Iterable[Hit], limit: int) -> list[Hit]:
    return each_once(sorted(hits, key=rank))[:limit]


def hits_of(step: int, way: int, matches: Iterable[Match]) -> list[Hit]:
    head = step, way
    # This is the named tuple's own constructor, without a call in Python for each.
    return [tuple.__new__(Hit, head + match) for match in matches]
