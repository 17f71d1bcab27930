"""The best titles of one pack that have several words, in any order.

The titles with one of the words are tested against the spans of the others. `_judge` says how a
title ranks. Where there are many, `_likeliest` first keeps those that can be among the best.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import Array, distinct, least
from .hurry import Spend
from .pack import KEYS_PER_TITLE, Pack, Subset
from .values import KIND_BITS, MINOR_CODE, STRUCK

# Up to so many titles, plain Python is quicker than numpy's calls.
FEW = 40
# Of more than so many, the most popular thirtieth is tried first. A sample says where it ends.
MANY, _SAMPLE = 4000, 512
_LACKS = 2**30


class WordSpans(NamedTuple):
    """A typed word in one pack."""

    # For each text that stands for it and has keys, the cheaper first: its span, cost and text.
    spans: Sequence[tuple[int, int, int, str]]
    size: int
    # The cost of lacking it, or None if it is needed.
    missing: int | None


class Ranked(NamedTuple):
    """They sort best first."""

    cost: int
    negative_weight: float
    # It is 10 if some word is only in the detail, the category or the keywords.
    divisor: int
    length: int
    id: int
    title: int
    texts: tuple[str, ...]


def best_with_words(
    pack: Pack,
    words: Sequence[WordSpans],
    subset: Subset | None,
    skipped: Collection[int],
    limit: int,
    spend: Spend,
) -> list[Ranked]:
    """At least one word is needed. `skipped` holds ids."""
    sizes = [word.size if word.missing is None else math.inf for word in words]
    order = sorted(range(len(words)), key=sizes.__getitem__)
    rarest = words[order[0]]
    order.append(order.pop(0))  # All of them have the rarest.

    def best_of(titles: Iterable[int]) -> list[Ranked]:
        ranked = []
        for title in titles:
            is_wanted = pack.ids[title] not in skipped and (not subset or subset.has[title])
            if is_wanted and (found := _judge(pack, title, words, order)):
                ranked.append(found)
        ranked.sort()
        return ranked[:limit]

    if rarest.size <= FEW:
        return best_of(
            {title for low, high, _, _ in rarest.spans for title in pack.owners[low:high]}
        )
    spend(rarest.size)
    titles = np.concatenate([pack.arrays["owners"][low:high] for low, high, _, _ in rarest.spans])
    titles = titles.compress(subset.mask.take(titles)) if subset else titles
    narrow = partial(
        _likeliest, pack, rarest, [words[n] for n in order[:-1]], limit + len(skipped), spend
    )
    if len(titles) > MANY:
        # The popular ones mostly fill the list. No other can beat a match that costs the least.
        scores = pack.arrays["scores"].take(titles)
        edge = np.sort(scores[:: len(scores) // _SAMPLE + 1])[-_SAMPLE // 32 - 1 :][0]
        ranked = best_of(narrow(titles.compress(scores > edge)).tolist())
        cheapest = sum(min(_possible_costs(word)) for word in words)
        if len(ranked) == limit and ranked[-1][:2] < (cheapest, -edge):
            return ranked
    return best_of(narrow(titles).tolist())


def _possible_costs(word: WordSpans) -> list[int]:
    return [span[2] for span in word.spans] + ([] if word.missing is None else [word.missing])


def _judge(pack: Pack, title: int, words: Sequence[WordSpans], order: list[int]) -> Ranked | None:
    places, first, stop = pack.places, pack.first_places[title], pack.first_places[title + 1]
    total, divisor, texts = 0, 1, [""] * len(words)
    for number in order:
        cost, is_minor = words[number].missing, False
        for low, high, own_cost, text in words[number].spans:
            if texts[number] and (own_cost != cost or not is_minor):
                break
            at = bisect_left(places, low, first, stop)
            while at < stop and places[at] < high and (is_minor or not texts[number]):
                is_key_minor = pack.values[places[at]] & KIND_BITS == MINOR_CODE
                if not (is_key_minor and texts[number]):
                    cost, is_minor, texts[number] = own_cost, is_key_minor, text
                at += 1
        if cost is None:
            return None
        total, divisor = total + cost, 10 if is_minor else divisor
    if (score := pack.scores[title]) == STRUCK:
        return None
    length, title_id = pack.lengths[title], pack.ids[title]
    return Ranked(total, -score / divisor, divisor, length, title_id, title, tuple(texts))


def _likeliest(
    pack: Pack,
    rarest: WordSpans,
    others: Sequence[WordSpans],
    limit: int,
    spend: Spend,
    titles: Array,
) -> Array:
    """Those that can be among the best. All the titles have the rarest word."""
    for word in others:
        if len(titles) > limit and word.missing is None:
            titles = _having(pack, titles, word, spend)
    titles = distinct(titles)
    if len(titles) <= limit:
        return titles
    scores = pack.arrays["scores"][titles]
    costs, is_minor = np.where(scores == STRUCK, _LACKS, 0), np.zeros(len(titles), bool)
    for word in (rarest, *others):
        dearest = word.spans[-1][2] if word.spans else 0
        if word.missing is not None or pack.has_minor_keys or dearest != word.spans[0][2]:
            own = _costs(pack, titles, word, spend)
            costs += np.where(own == _LACKS, word.missing or 0, own >> 1)
            is_minor |= own & 1 == 1
    weights = np.where(is_minor, scores / 10, scores)
    columns = (costs, -weights, is_minor, pack.arrays["lengths"][titles])
    # Each column settles all but the titles that tie with the last of the best.
    best, tied = [], np.arange(len(titles))
    for column in columns:
        values = column[tied]
        edge = values[least(limit, values)[-1]]
        best.append(tied[values < edge])
        tied, limit = tied[values == edge], limit - len(best[-1])
    return titles.take(np.concatenate([*best, tied[:limit]]))


def _having(pack: Pack, titles: Array, word: WordSpans, spend: Spend) -> Array:
    """Those of the titles that have a word."""
    if _reads_titles(pack, titles, word, spend):
        places, rows = pack.places_of(titles)
        inside = [rows[(places >= low) & (places < high)] for low, high, _, _ in word.spans]
        return titles.take(distinct(np.concatenate(inside)))
    marks = np.zeros(len(pack), bool)
    for low, high, _, _ in word.spans:
        marks[pack.arrays["owners"][low:high].astype(np.intp)] = True
    return titles.compress(marks.take(titles))


def _reads_titles(pack: Pack, titles: Array, word: WordSpans, spend: Spend) -> bool:
    """Whether the titles' own keys are less work than the word's, which need a large table."""
    by_titles = len(titles) * (KEYS_PER_TITLE + len(word.spans))
    by_word = word.size + len(pack) // 64
    spend(min(by_titles, by_word))
    return by_titles < by_word


def _costs(pack: Pack, titles: Array, word: WordSpans, spend: Spend) -> Array:
    """For each title, twice the word's least cost, and one more if only a minor key has that."""
    costs, values = np.full(len(titles), _LACKS), pack.arrays["values"]
    own = pack.places_of(titles) if _reads_titles(pack, titles, word, spend) else None
    if own is None:
        numbers = np.zeros(len(pack), np.uint32)
        numbers[titles] = np.arange(1, len(titles) + 1)
    for low, high, cost, _ in word.spans:
        if own is None:
            found = numbers[pack.arrays["owners"][low:high]]
            inside = np.flatnonzero(found)
            places, rows = inside + low, found[inside] - 1
        else:
            inside = np.flatnonzero((own[0] >= low) & (own[0] < high))
            places, rows = own[0][inside], own[1][inside]
        np.minimum.at(costs, rows, 2 * cost + (values[places] & KIND_BITS == MINOR_CODE))
    return costs
