"""A title as an index holds it, and what every index can be asked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import orjson

from ..text.data import strings_in_json
from ..text.forms import Catalogue
from ..text.keys import search_keys

# Raise this with any change to folding, keys, records, lists or packs. All is then rebuilt.
FORMAT = 5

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
    collection: str = ""

    @property
    def json(self) -> bytes:
        size = len(self)
        while not self[size - 1]:
            size -= 1
        # A copy, since orjson leaves kilobytes of spare room behind its results.
        return bytes(memoryview(orjson.dumps(self[:size])))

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

    def phrase_keys(self) -> list[bytes]:
        """Those of its search keys by which a phrase finds it."""
        return search_keys(self.title, self.alias_list if self.aliases else (), None)

    def texts(self) -> list[str]:
        """The whole text of each search key."""
        return [key[1:].decode() for key in self.search_keys(whole=True)]


# For each number of stored fields, the others.
_EMPTY_FIELDS = [[""] * count for count in range(len(Record._fields), -1, -1)]


def record_of(json: bytes | memoryview) -> Record:
    fields = orjson.loads(json)
    return tuple.__new__(Record, fields + _EMPTY_FIELDS[len(fields)])  # Twice as quick as `Record`.


class Filed(Protocol):
    """What a title is filtered by."""

    @property
    def collection(self) -> str: ...
    @property
    def category(self) -> str: ...
    @property
    def tag_list(self) -> list[str]: ...


class TitleFilter(NamedTuple):
    """The titles that a list may draw on."""

    collection: str = ""
    # "" for any.
    category: str = ""
    tags: Tags = ()
    # For moderators: the titles that are hidden, blocked or absent, in place of the live ones.
    withheld: bool = False

    def holds(self, title: Filed) -> bool:
        if title.collection != self.collection or self.category not in ("", title.category):
            return False
        return not (self.tags and any(set(some).isdisjoint(title.tag_list) for some in self.tags))


class _WithRecord(Protocol):
    @property
    def record(self) -> Record: ...


Row = TypeVar("Row", bound=_WithRecord)


class Match(NamedTuple):
    # What it ranks by, among the matches of one sort from one index.
    weight: float
    score: float
    record: Record
    # What matched: one phrase, or a text for each typed word, which is "" where it is missing.
    texts: tuple[str, ...] = ()
    # Of its mends or missing words.
    cost: float = 0


def each_once(rows: Iterable[Row]) -> list[Row]:
    """The first of each title."""
    first: dict[int, Row] = {}
    for row in rows:
        first.setdefault(row.record.id, row)
    return [*first.values()]


class Reader(Catalogue, Protocol):
    """One request's reads of an index, among the titles of one filter."""

    # Whether titles that belong in a list may have been left out of it.
    is_limited: bool

    def best(self, texts: Sequence[str], kinds: bytes, limit: int) -> Sequence[Match]:
        """The best titles with a key of these kinds that begins with one of the texts.

        A text that ends in NUL is a whole title.
        """

    def by_id(self, ids: Sequence[int]) -> dict[int, Match]:
        """Those of these titles that are live, whatever the filter."""
