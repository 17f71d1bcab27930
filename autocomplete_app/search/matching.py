"""Titles that have every typed word: first as a phrase, then in any order."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ..conf import MAX_LIMIT
from ..index.local.reader import LocalReader, Word
from ..index.records import Reader
from ..text.forms import Form
from ..text.keys import START
from ..text.query import Query
from .hits import ANY_ORDER, PHRASE, WORDS, Found, Hit, hits_of, ranked
from .phrases import phrases_of, whole_title

# Only the local index can say which phrases exist. Another is asked for at most so many.
MAX_PHRASES = 32


def matching(reader: Reader, query: Query, limit: int) -> Found:
    _, match, (key, *other_spellings), kinds, _, words, forms = query
    local = reader if isinstance(reader, LocalReader) else None
    if local:
        texts = [*phrases_of(query, local.has)] if forms or len(words) > 1 else [key]
    else:
        texts = [*islice(phrases_of(query, bool), MAX_PHRASES)]
        reader.is_limited |= len(texts) == MAX_PHRASES
    hits = hits_of(PHRASE, 0, reader.best(texts, kinds, limit))
    if other_spellings and len(hits) < limit:
        for way, text in enumerate(other_spellings, 1):
            hits = ranked(hits + hits_of(PHRASE, way, reader.best([text], kinds, limit)), limit)
    if len(hits) == limit:
        return hits, named(reader, [key], PHRASE, limit) if key and match != "start" else ()
    # One word has no other order, but may stand in an alias or the detail.
    if local and words and (len(words) > 1 or local.has_word_only_keys):
        listed = {hit.record.id for hit in hits}
        more = local.with_words(words_of(query), limit - len(hits), listed)
        hits += hits_of(WORDS, ANY_ORDER, more)
    return hits, ()


def named(reader: Reader, texts: Iterable[str], step: int, limit: int) -> list[Hit]:
    """The titles that are these texts, which are wanted whatever their rank."""
    matches = reader.best([*map(whole_title, texts)], START, max(limit, MAX_LIMIT))
    return hits_of(step, 0, matches) if matches else []


def words_of(query: Query, mends: Sequence[Form] = ()) -> list[Word]:
    """Each word with its forms and mends, but for those that the word itself would find."""
    words = query.words
    costs = [{word: 0} for word in words]
    for text, first, stop, _, cost in (*query.forms, *mends):
        for at in range(first, stop):
            if not text.startswith(words[at]):
                costs[at].setdefault(text, cost)
    return [tuple.__new__(Word, (own, None)) for own in costs]


def key_count(reader: LocalReader, word: Word) -> int:
    """How many keys begin with one of a word's texts."""
    total, last = 0, "\0"
    for text in sorted(word.texts):
        if not text.startswith(last):
            total, last = total + reader.count(text), text
    return total
