"""What Redis holds for one title."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...text.keys import PHRASE_KINDS, SIGNS
from ..records import Record

_COLLECTION = b"n"
# Every member begins with one of these bytes.
ROOTS = PHRASE_KINDS + SIGNS + _COLLECTION
_WORD_BYTES = 5


class Entry(NamedTuple):
    id: bytes
    score: float
    json: bytes
    # Sorted. Empty for a title that is to be removed.
    keys: list[bytes]
    collection_prefix: bytes

    @classmethod
    def of_row(cls, row: Sequence[Any]) -> "Entry":
        """A row is a score, and then a record's fields."""
        return cls.of(Record._make(row[1:]), row[0])

    @classmethod
    def of(cls, record: Record, score: float) -> "Entry":
        prefix = collection_prefix(record.collection)
        return cls(pack_id(record.id), score, record.json, record.phrase_keys(), prefix)

    @classmethod
    def removal(cls, title_id: int) -> "Entry":
        return cls(pack_id(title_id), 0, b"", [], b"")


class NewScore(NamedTuple):
    """What Redis needs of a title that was only picked. Nothing is folded for it."""

    id: bytes
    score: float
    # As Redis has it, unless an edit has yet to get there.
    json: bytes
    # About how many members it has: one for each word.
    members: int

    @classmethod
    def of_row(cls, row: Sequence[Any]) -> "NewScore":
        record = Record._make(row[1:])
        members = len(record.title.encode()) // _WORD_BYTES + record.aliases.count("|") + 1
        return cls(pack_id(record.id), row[0], record.json, members)


def pack_id(title_id: int) -> bytes:
    return title_id.to_bytes(5)


def collection_prefix(collection: str) -> bytes:
    """What the members of a collection's titles begin with."""
    return b"%b%b:" % (_COLLECTION, collection.encode()) if collection else b""
