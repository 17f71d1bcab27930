"""Ask the index for the titles that match a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from ..text.folding import KEY_BYTES
from ..text.query import Query
from .entries import Record, scope
from .partition import Partition

# The steps that fill a list. Those from 0 to 2 are phrase matches of each spelling.
PINNED, ANY_ORDER, TYPO = -1, 3, 4
# Any order looks for the rarest among this many of the longest words.
COUNTED_WORDS = 6


class Hit(NamedTuple):
    step: int
    # The title ranks by `score / divisor`.
    divisor: int
    score: float
    record: Record


class Found(NamedTuple):
    # The batch at which the index stood.
    position: int
    hits: list[Hit]
    # Titles typed in full, best first. Empty where `hits` holds every match.
    exact: list[Hit]


def lookup(
    partitions: Sequence[Partition], query: Query, category: str, limit: int, since: int
) -> Found:
    """One call to one partition, but for an empty query or a typo in the first character.

    Raises `IndexLost` where the partition has not yet applied the batch `since`.
    """
    key = query.key.encode()
    if not key:
        parts = [_ask(partition, query, category, limit, since) for partition in partitions]
        hits = sorted((hit for part in parts for hit in part.hits), key=lambda hit: -hit.score)
        return Found(min(part.position for part in parts), hits[:limit], [])
    home = next(partition for partition in partitions if key < partition.stop)
    found = _ask(home, query, category, limit, since)
    if query.allows_typo:
        for other in partitions:
            if not found.hits and other is not home:
                more = _ask(other, query, category, limit, since)
                found = more._replace(position=min(found.position, more.position))
    return found


def _ask(partition: Partition, query: Query, category: str, limit: int, since: int) -> Found:
    key = query.key
    own_words = [word for word in query.words if partition.holds(word.encode())]
    # A wrong first character is taken to be in the same block of 256 as the one that follows.
    block = ord((key[1:].strip() or "a")[0]) & ~0xFF if query.allows_typo else 0
    args = (
        since,
        limit,
        scope(category),
        b"".join(query.kinds),
        "\0".join(query.keys),
        f"{key.rstrip()} ".encode()[:KEY_BYTES] if query.reserves else "",
        "\0".join(query.words),
        "\0".join(own_words[:COUNTED_WORDS]),
        key if query.allows_typo else "",
        f"{chr(block or 0x30)}\0{chr(block + 0xFF)}",
    )
    position, hits, exact = orjson.loads(partition.script("lookup", args))
    return Found(position, _hits(hits), _hits(exact))


def _hits(rows: list[Any]) -> list[Hit]:
    return [Hit(step, divisor, score, Record(*record)) for step, divisor, score, record in rows]
