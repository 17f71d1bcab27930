"""What the index holds for one title."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import orjson

from ..text.data import strings_in_json
from ..text.keys import SIGNS, WORD_KINDS, search_keys
from ..text.spelling import is_spelt

# Raise this with any change to folding, keys, records or lists: the index is then rebuilt.
FORMAT = 3
# The kind of a tag's key.
TAG = b"t"
# Scopes begin with these. CATEGORY sorts after every kind of key.
COLLECTION, CATEGORY = b"n", b"y"
# Every member begins with one of these bytes.
ROOTS = WORD_KINDS + SIGNS + TAG + COLLECTION + CATEGORY
_WORD_BYTES = 5

# A title needs one tag of each inner tuple.
Tags = tuple[tuple[str, ...], ...]


class Record(NamedTuple):
    """All that an answer needs of a title. Empty fields at the end are not stored."""

    id: int
    title: str
    detail: str = ""
    url: str = ""
    category: str = ""
    key: str = ""
    image: str = ""
    aliases: str = ""
    keywords: str = ""
    tags: str = ""
    # As JSON, or "" for none.
    data: str = ""
    # It is stored in the record's scope, and not with these fields.
    collection: str = ""

    @property
    def json(self) -> bytes:
        size = len(self) - 1
        while not self[size - 1]:
            size -= 1
        return orjson.dumps(self[:size])

    @property
    def alias_list(self) -> list[str]:
        return [alias for part in self.aliases.split("|") if (alias := part.strip())]

    @property
    def tag_list(self) -> list[str]:
        return self.tags.split("|") if self.tags else []

    @property
    def data_texts(self) -> tuple[str, ...]:
        return strings_in_json(self.data) if self.data else ()

    def search_keys(self, *, whole: bool = False) -> list[bytes]:
        minor = filter(None, (self.detail, self.category, *self.keywords.split("|")))
        return search_keys(self.title, self.alias_list if self.aliases else (), minor, whole=whole)

    def texts(self) -> list[str]:
        """The whole text of each search key."""
        return [key[1:].decode() for key in self.search_keys(whole=True)]


class Filed(Protocol):
    """What a title is filtered by."""

    @property
    def collection(self) -> str: ...
    @property
    def category(self) -> str: ...
    @property
    def tag_list(self) -> list[str]: ...


class Among(NamedTuple):
    """The titles that a list may draw on."""

    collection: str = ""
    # "" for any.
    category: str = ""
    tags: Tags = ()

    def holds(self, title: Filed) -> bool:
        if title.collection != self.collection or self.category not in ("", title.category):
            return False
        return not (self.tags and any(set(some).isdisjoint(title.tag_list) for some in self.tags))


class Entry(NamedTuple):
    id: bytes
    score: float
    json: bytes
    # Sorted. Empty for a title that is to be removed.
    keys: list[bytes]
    # What its members begin with. With a category, they are entered again under `scope`.
    home: bytes
    scope: bytes

    @classmethod
    def of_row(cls, row: Sequence[Any]) -> "Entry":
        """A row is a score, and then a record's fields."""
        return cls.of(Record._make(row[1:]), row[0])

    @classmethod
    def of(cls, record: Record, score: float) -> "Entry":
        keys, name = record.search_keys(), record.collection
        if record.tags:
            keys = sorted({*keys, *(TAG + digest(tag).encode() for tag in record.tag_list)})
        scopes = scope(name), scope(name, record.category)
        return cls(pack_id(record.id), score, record.json, keys, *scopes)

    @classmethod
    def removal(cls, title_id: int) -> "Entry":
        return cls(pack_id(title_id), 0, b"", [], b"", b"")


class NewScore(NamedTuple):
    """What the index needs of a title that was only picked. Nothing is folded for it."""

    id: bytes
    score: float
    # What its record in Redis begins with, unless an edit has yet to get there.
    head: bytes
    # About how many members it has: one for each word, or two where it has a category.
    members: int

    @classmethod
    def of_row(cls, row: Sequence[Any]) -> "NewScore":
        record = Record._make(row[1:])
        text = f"{record.title} {record.aliases} {record.detail} {record.keywords} {record.tags}"
        words = len(text.encode()) // _WORD_BYTES
        head = b"%b\1%b\1" % (record.json, scope(record.collection, record.category))
        return cls(pack_id(record.id), row[0], head, words * 2 if record.category else words)


def first_words(keys: Iterable[bytes]) -> set[bytes]:
    """The first word of each key, unless it was cut."""
    return {key[1:end] for key in keys if (end := key.find(b" ")) > 0 and key[:1] != SIGNS}


def spelt(words: Iterable[bytes]) -> Iterator[str]:
    """Those that belong in the vocabulary."""
    return filter(is_spelt, map(bytes.decode, words))


def pack_id(title_id: int) -> bytes:
    return title_id.to_bytes(5)


@lru_cache(4096)
def digest(label: str) -> str:
    """Eight characters that stand for a category or a tag."""
    return base64.b64encode(hashlib.blake2b(label.encode(), digest_size=6).digest()).decode()


@lru_cache(4096)
def scope(collection: str, category: str = "") -> bytes:
    """What the members of these titles begin with."""
    home = b"%b%b:" % (COLLECTION, collection.encode()) if collection else b""
    return home + CATEGORY + digest(category).encode() if category else home
