"""A typo that some title has too must not hide the titles that spell the word rightly."""

from ..index.local.reader import LocalReader
from ..index.records import each_once
from ..text import spelling
from ..text.forms import MAX_WORDS, Form
from ..text.keys import PHRASE_KINDS
from ..text.query import Query
from .hits import Hit
from .mending import MANY_KEYS, mended

# A mend is far likelier than a word if it stands so many times as high.
LIKELIER = 10


def with_likelier(reader: LocalReader, query: Query, hits: list[Hit], limit: int) -> list[Hit]:
    """A short list, with the titles of a far likelier word beside those of a rare one.

    They come last, unless a finished word only begins the rare one, as "pinc" does Pinch.
    """
    mends, is_begun = [], hits[0].cost > 0
    for place, typed in enumerate(query.words[: -1 if is_begun else None][:MAX_WORDS]):
        word = typed.rstrip()
        if len(word) < (spelling.ONE_TYPO_FROM if is_begun else spelling.DOUBTED_FROM):
            continue
        text = word if is_begun else f"{word} "
        if reader.has(f"{word} ") != is_begun and (others := reader.common_words_near(word)):
            likelier = (o for o in sorted(others) if _is_far_likelier(reader, f"{o} ", text))
            mends += [Form(f"{o} ", place, place + 1, "mended", spelling.TYPO) for o in likelier]
    if not mends:
        return hits
    found = mended(reader, query, (), mends, 2 * limit)[0]
    more = [hit for hit in found if hit.cost >= spelling.TYPO]
    return each_once(more + hits if is_begun else hits + more)


def _is_far_likelier(reader: LocalReader, mend: str, text: str) -> bool:
    """By the number of their keys or, if the mend has more, by those and the best score."""
    keys, own = reader.count(mend), reader.count(text)
    if not 0 < own < min(keys, MANY_KEYS):
        return False
    if keys >= LIKELIER * own:
        return True
    scores = [sum(m.score for m in reader.best([one], PHRASE_KINDS, 1)) for one in (mend, text)]
    return keys + scores[0] >= LIKELIER * (own + scores[1])
