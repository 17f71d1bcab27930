"""An in-process cache of answers. Changes expire them, and age does not.

An edit, a rule or a pin empties it. A pick only raises one score, so it expires just the answers
whose order it may have changed.
"""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from ..blocking.view import View
from ..index.lookup import PINNED, TYPO
from ..models import Change, State, Title
from ..models.validators import split_aliases
from ..text.ways import ways
from .answers import Answer

T = TypeVar("T")

# Past this many picks in one poll, starting afresh is cheaper than looking at each.
MAX_PICKS = 900
_ANCHOR_LENGTH = 12


# What has to stay true for an answer to stay right. It is a plain tuple, since the garbage
# collector skips those, and would otherwise pause for a fifth of a second over a full cache.
_Terms = tuple[
    tuple[str, ...],  # Anchors: a title matters only if one of its ways begins with one,
    tuple[str, ...],  # and words: only if others begin with each of these.
    tuple[int, ...],  # The titles in the answer,
    tuple[float, ...],  # and the score with which each would reach the one above it.
    float,  # The score with which another title might enter.
]


def _terms(answer: Answer, limit: int, crowd: Callable[[str], int]) -> _Terms:
    query = answer.query
    ids, ceilings = [], []
    last_step, above, floor = PINNED, math.inf, math.inf
    for step, divisor, score, record in answer.hits:
        if step != PINNED:
            ids.append(record.id)
            # A hair lower, lest rounding hide a tie.
            ceilings.append(above * divisor * (1 - 1e-12) if step == last_step else math.inf)
            last_step, above = step, score / divisor
            floor = min(floor, above)
    anchors, words = [query.key], query.words
    if last_step == TYPO:
        anchors, words, floor = [""], (), 0
    elif len(answer.hits) == limit and last_step <= 0:
        words = ()
    else:
        # A match has all the words, so any can stand for it. A common one would be checked often.
        anchors, floor = [*query.keys, *sorted(words, key=crowd)[:1]], 0
        words = words if len(query.keys) == 1 else ()
    short = tuple({anchor[:_ANCHOR_LENGTH] for anchor in anchors})
    return short, words, tuple(ids), tuple(ceilings), floor


def _is_broken(terms: _Terms, title_id: int, score: float, texts: list[str]) -> bool:
    _, words, ids, ceilings, floor = terms
    if title_id in ids:
        return score >= ceilings[ids.index(title_id)]
    return score >= floor and all(any(text.startswith(word) for text in texts) for word in words)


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
        terms = _terms(answer, limit, self._crowd)
        with self._lock:
            view = self._view
            if view and _is_alike(view, answer.view) and answer.position >= view.batch:
                if key in self._entries or len(self._entries) >= self._size:
                    self._drop(key if key in self._entries else None)
                self._entries[key] = (value, terms)
                for anchor in terms[0]:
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

    def _crowd(self, word: str) -> int:
        """How many answers are anchored where this word would be."""
        return len(self._anchored.get(word[:_ANCHOR_LENGTH], ()))

    def _expire(self, title_id: int, score: float, texts: list[str]) -> None:
        for anchor in {text[:end] for text in texts for end in range(_ANCHOR_LENGTH + 1)}:
            if anchored := self._anchored.get(anchor):
                for key, terms in list(anchored.items()):
                    if _is_broken(terms, title_id, score, texts):
                        self._drop(key)

    def _drop(self, key: str | None) -> None:
        """Drop an entry; with None, the one that was used longest ago."""
        key, (_, terms) = (
            self._entries.popitem(last=False) if key is None else (key, self._entries.pop(key))
        )
        for anchor in terms[0]:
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
    reaches_back = len(news) < len(rows) or first == State.get().trimmed
    if not (reaches_back and len(rows) < MAX_PICKS and all(picked for _, picked in news)):
        return None
    titles = Title.objects.filter(pk__in={title_id for title_id, _ in news})
    return [
        (pk, score, [way[1:].decode() for way in ways(title, split_aliases(aliases), whole=True)])
        for pk, score, title, aliases in titles.values_list("pk", "score", "title", "aliases")
    ]
