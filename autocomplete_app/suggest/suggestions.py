"""Answers, as pages and programs get them."""

from dataclasses import dataclass
from typing import Any

from ..conf import DEFAULT_LIMIT, MAX_LIMIT, MAX_RESULTS
from ..index.lookup import PINNED, Hit
from ..text.highlight import Span, highlight
from ..text.query import Query
from .answers import answer


@dataclass(frozen=True)
class Suggestion:
    id: int
    key: str
    title: str
    detail: str
    url: str
    image: str
    category: str
    # Half-open ranges of code points in `title`.
    highlight: list[Span]
    score: float

    @classmethod
    def of(cls, hit: Hit, query: Query) -> "Suggestion":
        return cls(**public_fields(hit, query), score=hit.score)

    def as_json(self) -> dict[str, Any]:
        """What a visitor may see: all but the score."""
        return {name: value for name, value in vars(self).items() if name != "score"}


@dataclass(frozen=True)
class Explanation:
    shown: list[Suggestion]
    # What the filter took out, each with its rule's id.
    removed: list[tuple[Suggestion, int]]
    pinned: set[int]


def public_fields(hit: Hit, query: Query) -> dict[str, Any]:
    record = hit.record
    return {
        "id": record.id,
        "key": record.key,
        "title": record.title,
        "detail": record.detail,
        "url": record.url,
        "image": record.image,
        "category": record.category,
        "highlight": highlight(record.title, query),
    }


def suggest(
    query: str, *, limit: int = DEFAULT_LIMIT, category: str = "", match: str | None = None
) -> list[Suggestion]:
    """The best titles for typed text. Raises `Unavailable` where no safe answer can be given."""
    return explain(query, limit=limit, category=category, match=match).shown


def explain(
    query: str, *, limit: int = DEFAULT_LIMIT, category: str = "", match: str | None = None
) -> Explanation:
    """A visitor's list, and what a moderator may know of how it came about."""
    if not 1 <= limit <= MAX_LIMIT:
        raise ValueError(f"limit must be from 1 to {MAX_LIMIT}.")
    found = answer(query, limit, category, match)
    return Explanation(
        [Suggestion.of(hit, found.query) for hit in found.hits],
        [(Suggestion.of(hit, found.query), rule) for hit, rule in found.removed],
        {hit.record.id for hit in found.hits if hit.step == PINNED},
    )


def results(query: str, *, category: str = "") -> list[Suggestion]:
    """The results page's longer list, which titles typed in full lead."""
    found = answer(query, MAX_RESULTS, category, exact_first=True)
    return [Suggestion.of(hit, found.query) for hit in found.hits]
