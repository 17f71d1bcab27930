"""When no title has all the words: those that have the most telling of them."""

import math
from collections.abc import Sequence

from ..index.local.reader import LocalReader, Word
from ..text.forms import FILLER_WORDS, Form
from ..text.query import Query
from .hits import ANY_ORDER, PARTIAL, Hit, hits_of, ranked
from .matching import key_count, words_of

# The most words of one text whose titles are read.
MAX_TELLING = 6
# A word's weight is a whole number of these parts, and each unit of a mend's cost takes this share.
_WEIGHT_PARTS, _MEND_SHARE = 1000, 0.1


def closest(reader: LocalReader, query: Query, mends: Sequence[Form], limit: int) -> list[Hit]:
    """A title costs the weight of the words that it lacks, and a rare word weighs more."""
    if len(query.words) < 2:
        return []
    words: list[Word] = []
    telling: list[Word] = []
    titles = reader.title_count()
    for word, typed in zip(words_of(query, mends), query.words, strict=True):
        size = key_count(reader, word)
        weight = round(math.log1p(titles / size) * _WEIGHT_PARTS) if size else 0
        weight = weight if tells(typed) else min(weight, 1)
        costs = {text: round(weight * _MEND_SHARE * cost) for text, cost in word.texts.items()}
        words.append(Word(costs, weight))
        if size and tells(typed) and words[-1] not in telling:
            telling.append(words[-1])
    hits: list[Hit] = []
    # What a title costs at least, if it has none of the words that were read.
    least = 0
    for word in sorted(telling, key=lambda word: -(word.missing or 0))[:MAX_TELLING]:
        if len(hits) == limit and hits[-1].cost < least:
            break
        needing = [Word(other.texts) if other == word else other for other in words]
        hits = ranked(hits + hits_of(PARTIAL, ANY_ORDER, reader.with_words(needing, limit)), limit)
        least += word.missing or 0
    return hits


def tells(word: str) -> bool:
    """An article, a preposition or a lone Latin letter says nothing about a title."""
    bare = word.rstrip()
    return bare not in FILLER_WORDS and not (len(bare) == 1 and "a" <= bare <= "z")
