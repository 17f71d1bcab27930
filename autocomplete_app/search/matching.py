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
    if isinstance(reader, LocalReader):
        texts = (
            [*phrases_of(query, reader.has)]
            if len(query.words) > 1 or query.forms
            else query.keys[:1]
        )
    else:
        texts = [*islice(phrases_of(query, bool), MAX_PHRASES)]
        reader.is_limited |= len(texts) == MAX_PHRASES
    hits = hits_of(PHRASE, 0, reader.best(texts, query.kinds, limit))
    for way, key in enumerate(query.keys[1:], 1) if len(hits) < limit else ():
        hits = ranked(hits + hits_of(PHRASE, way, reader.best([key], query.kinds, limit)), limit)
    if len(hits) == limit:
        reserves = query.key and query.match != "start"
        return Found(hits, named(reader, [query.key], PHRASE, limit) if reserves else ())
    if isinstance(reader, LocalReader) and len(query.words) > (not reader.has_word_only_keys):
        listed = {hit.record.id for hit in hits}
        hits += hits_of(
            WORDS, ANY_ORDER, reader.with_words(words_of(query), limit - len(hits), listed)
        )
    return Found(hits)


def named(reader: Reader, texts: Iterable[str], step: int, limit: int) -> list[Hit]:
    """The titles that are these texts, which are wanted whatever their rank."""
    whole = [*dict.fromkeys(map(whole_title, texts))]
    return hits_of(step, 0, reader.best(whole, START, max(limit, MAX_LIMIT)))


def words_of(query: Query, mends: Sequence[Form] = ()) -> list[Word]:
    words = []
    for forms in query.choices(mends):
        costs: dict[str, int] = {}
        for form in forms:
            if not (costs and form.text.startswith(forms[0].text)):
                costs.setdefault(form.text, form.cost)
        words.append(Word(costs))
    return words


def key_count(reader: LocalReader, word: Word) -> int:
    """How many keys begin with one of a word's texts."""
    total, last = 0, "\0"
    for text in sorted(word.texts):
        if not text.startswith(last):
            total, last = total + reader.count(text), text
    return total
