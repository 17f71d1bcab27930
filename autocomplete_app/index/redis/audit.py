"""Find where a partition differs from what it should hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from .entries import Entry
from .partition import PAGE, Partition


def differing(partition: Partition, entries: Sequence[Entry]) -> Iterator[int]:
    """The ids of those entries whose record, score or members are not as given."""
    prefixes, popularity, _, records = partition.keys
    ids = [entry.id for entry in entries]
    shares = [partition.stored_for(entry) for entry in entries]
    members = [member for own, _ in shares for member in own]
    pages = [members[start : start + PAGE] for start in range(0, len(members), PAGE)]
    stored, scores, *present = partition.pipeline(
        [
            ("HMGET", records, *ids),
            ("ZMSCORE", popularity, *ids),
            *(("ZMSCORE", prefixes, *page) for page in pages),
        ]
    )
    for entry, (own, record), found, score in zip(entries, shares, stored, scores, strict=True):
        if (found or b"") != record or _number(score) != (entry.score if own else None):
            yield int.from_bytes(entry.id)
    for page, found in zip(pages, present, strict=True):
        for member, score in zip(page, found, strict=True):
            if score is None:
                yield int.from_bytes(member[-5:])


def _number(score: Any) -> float | None:
    return None if score is None else float(score)


def held_ids(partition: Partition, size: int) -> Iterator[list[int]]:
    """Pages of the ids that have a score or a record."""
    for command, key in (("ZSCAN", partition.keys.popularity), ("HSCAN", partition.keys.records)):
        cursor = None
        while cursor != 0:
            [(cursor, page)] = partition.pipeline([(command, key, cursor or 0, "COUNT", size)])
            yield [int.from_bytes(id) for id in dict(page) if id]


def inconsistent(partition: Partition, size: int) -> Iterator[list[int]]:
    """For each page of members, the ids of those that are stray, or under a wrong top list."""
    last = b""
    while True:
        last, ids = partition.script("audit", [last, size], patient=True)
        yield [*map(int.from_bytes, ids)]
        if not last:
            return
