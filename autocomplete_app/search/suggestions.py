"""Answers, as pages and programs get them."""

from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

import orjson

from ..memo import Memo
from ..text.highlight import Span, highlight
from ..text.query import Query, WordMatch
from .answers import Answer
from .hits import LEARNED, PARTIAL, PINNED, TYPO, WORDS, Hit
from .parsing import REMEMBERED_LENGTH
from .reasons import shown_mend, word_matches

_MATCHED = {PINNED: "pinned", LEARNED: "learned", WORDS: "words", TYPO: "typo", PARTIAL: "partial"}
_SHOWN = attrgetter("step", "record", "texts")
_replies = Memo[tuple[object, ...], bytes](25)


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
    # The step that listed it: "pinned", "learned", "phrase", "words", "typo" or "partial".
    matched: str = "phrase"
    # For "typo", the text that found it, unless that is in its keywords.
    mended: str = ""
    data: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, hit: Hit, query: Query) -> "Suggestion":
        return cls(**public_fields(hit, query), score=hit.score, mended=shown_mend(hit, query))

    def as_json(self) -> dict[str, Any]:
        """What a visitor may see: the fields of the API's rows."""
        private = ("score", "mended")
        return {name: value for name, value in vars(self).items() if name not in private}


class Suggestions(list[Suggestion]):
    # Whether titles may be missing, as the local index could not answer.
    limited = False


@dataclass(frozen=True)
class Explanation:
    shown: list[Suggestion]
    # What the filter took out, each with its rule's id.
    removed: list[tuple[Suggestion, int]]
    pinned: set[int]
    limited: bool = False
    answer: Answer | None = field(default=None, repr=False, compare=False)

    @cached_property
    def words(self) -> dict[int, list[WordMatch]]:
        """For each shown title's id, what the typed words found in it."""
        found = self.answer
        return (
            {hit.record.id: word_matches(hit, found.query) for hit in found.hits} if found else {}
        )


def reply_json(typed: str, found: Answer) -> bytes:
    """The API's reply."""
    if len(typed) > REMEMBERED_LENGTH:
        return _reply_json(typed, found)
    # All that it depends on, which leaves out the scores.
    key = found.query, found.limited, *map(_SHOWN, found.hits)
    if not (body := _replies.get(key)):
        # A copy, since orjson leaves kilobytes of spare room behind its results.
        body = bytes(memoryview(_reply_json(typed, found)))
        size = sum(400 + len(h.record.aliases) + len(h.record.keywords) for h in found.hits)
        _replies.keep(key, body, 2 * len(body) + size)
    return body


def _reply_json(typed: str, found: Answer) -> bytes:
    rows = [public_fields(hit, found.query) for hit in found.hits]
    reply: dict[str, Any] = {"query": typed, "suggestions": rows}
    if found.hits and found.hits[-1].step == TYPO:
        mends = (shown_mend(hit, found.query) for hit in found.hits)
        if mended := next(filter(None, mends), ""):
            reply["mended"] = mended
    if found.limited:
        reply["limited"] = True
    return orjson.dumps(reply)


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
        "highlight": highlight(record.title, query, hit.texts),
        "matched": _MATCHED.get(hit.step, "phrase"),
        "data": orjson.loads(record.data) if record.data else {},
    }


def explained(found: Answer) -> Explanation:
    return Explanation(
        [Suggestion.of(hit, found.query) for hit in found.hits],
        [(Suggestion.of(hit, found.query), rule) for hit, rule in found.removed],
        {hit.record.id for hit in found.hits if hit.step == PINNED},
        found.limited,
        found,
    )
