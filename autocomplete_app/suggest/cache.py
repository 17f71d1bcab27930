"""An in-process cache of answers. Changes expire them, and age does not.

An edit, a rule or a pin empties it. A pick only raises one score, so it expires just the answers
whose order it may have changed.
"""

import math
import threading
from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

from ..blocking.view import View
from ..index.lookup import PINNED, TYPO
from ..models import Change, Title
from ..models.validators import split_aliases
from ..text.ways import ways
from .answers import Answer

T = TypeVar("T")

# Past this many picks in one poll, starting afresh is cheaper than looking at each.
MAX_PICKS = 900
_ANCHOR_LENGTH = 12


class _Terms(NamedTuple):
    """What has to stay true for an answer to stay right."""

    # A title can matter only if one of its ways begins with an anchor, and others with each word.
    anchors: tuple[str, ...]
    words: tuple[str, ...]
    # Titles in the answer, and the score with which each would reach the one above it.
    ids: tuple[int, ...]
    ceilings: tuple[float, ...]
    # The score with which another title might enter.
    floor: float

    @classmethod
    def of(cls, answer: Answer, limit: int) -> "_Terms":
        query = answer.query
        hits = [hit for hit in answer.hits if hit.step != PINNED]
        weights = [hit.score / hit.divisor for hit in hits]
        ceilings = [
            # A hair lower, lest rounding hide a tie.
            weights[n - 1] * hit.divisor * (1 - 1e-12)
            if n and hits[n - 1].step == hit.step
            else math.inf
            for n, hit in enumerate(hits)
        ]
        anchors, words, floor = [query.key], query.words, 0.0
        if len(query.keys) > 1 or (hits and hits[0].step == TYPO):
            anchors, words = [""], ()
        elif len(answer.hits) == limit and not any(hit.step for hit in hits):
            words, floor = (), min(weights, default=math.inf)
        else:
            anchors += words[:1]
        short = tuple({anchor[:_ANCHOR_LENGTH] for anchor in anchors})
        return cls(short, words, tuple(hit.record.id for hit in hits), tuple(ceilings), floor)

    def is_broken_by(self, title_id: int, score: float, texts: list[str]) -> bool:
        if title_id in self.ids:
            return score >= self.ceilings[self.ids.index(title_id)]
        return score >= self.floor and all(
            any(text.startswith(word) for text in texts) for word in self.words
        )


class AnswerCache(Generic[T]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[str, tuple[T, _Terms]] = OrderedDict()
        self._anchored: dict[str, dict[str, _Terms]] = {}
        self._view: View | None = None
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        try:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return None

    def put(self, key: str, value: T, answer: Answer, limit: int) -> None:
        """Keep a value, unless its answer may lack a change that `follow` has already passed."""
        terms = _Terms.of(answer, limit)
        with self._lock:
            view = self._view
            if view and _is_alike(view, answer.view) and answer.position >= view.batch:
                if key in self._entries or len(self._entries) >= self._size:
                    self._drop(key if key in self._entries else None)
                self._entries[key] = (value, terms)
                for anchor in terms.anchors:
                    self._anchored.setdefault(anchor, {})[key] = terms

    def follow(self, view: View) -> None:
        """Expire what has changed since the last view."""
        old = self._view
        picks = _picks_between(old.batch, view.batch) if old and _is_alike(old, view) else None
        with self._lock:
            if picks is None:
                self._entries, self._anchored = OrderedDict(), {}
            for pick in picks or ():
                self._expire(*pick)
            self._view = view

    def _expire(self, title_id: int, score: float, texts: list[str]) -> None:
        for anchor in {text[:end] for text in texts for end in range(_ANCHOR_LENGTH + 1)}:
            if anchored := self._anchored.get(anchor):
                for key, terms in list(anchored.items()):
                    if terms.is_broken_by(title_id, score, texts):
                        self._drop(key)

    def _drop(self, key: str | None) -> None:
        """Drop an entry; with None, the one that was used longest ago."""
        key, (_, terms) = (
            self._entries.popitem(last=False) if key is None else (key, self._entries.pop(key))
        )
        for anchor in terms.anchors:
            del self._anchored[anchor][key]
            if not self._anchored[anchor]:
                del self._anchored[anchor]


def _is_alike(one: View, other: View) -> bool:
    return (
        one.rules is other.rules and one.pins is other.pins and one.generation == other.generation
    )


def _picks_between(first: int, last: int) -> list[tuple[int, float, list[str]]] | None:
    """Each picked title's id, score and the texts of its ways. None if more than picks changed."""
    if first == last:
        return []
    log = Change.objects.filter(batch__gte=first, batch__lte=last)
    rows = list(log.values_list("batch", "title_id", "picked")[:MAX_PICKS])
    news = [(title_id, picked) for batch, title_id, picked in rows if batch != first]
    is_whole = len(news) < len(rows) < MAX_PICKS  # The first batch is still in the log.
    if not is_whole or not all(picked for _, picked in news):
        return None
    titles = Title.objects.filter(pk__in={title_id for title_id, _ in news})
    return [
        (pk, score, [way[1:].decode() for way in ways(title, split_aliases(aliases), whole=True)])
        for pk, score, title, aliases in titles.values_list("pk", "score", "title", "aliases")
    ]
