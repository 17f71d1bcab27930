"""When no title has the typed words: what the visitor may have meant."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..index.local.reader import LocalReader, Word
from ..text import spelling
from ..text.forms import DIGIT_EDGE, MAX_LETTERS, Form
from ..text.keys import ARTICLES, PHRASE_KINDS
from ..text.query import Query
from .closest import closest, tells
from .hits import ANY_ORDER, TYPO, Found, Hit, hits_of, ranked
from .matching import matching, named, words_of
from .phrases import phrases_of, spell, with_any_spaces
from .typos import mends_of, one_typo_away

# The most words of one text that are mended, and the most texts one typo away that are looked up.
MAX_MENDED, MAX_PHRASES = 6, 100
ONE_MEND = spelling.TYPO + spelling.UNTYPED_PART

# Reads another text as the typed one was read. It gives None for one that is blocked.
Parse = Callable[[str], Query | None]


def second_tries(
    reader: LocalReader, typed: Query, parse: Parse, limit: int, *, partial: bool
) -> Iterator[Found]:
    """Lists of mended matches, the likelier first, and then the closest titles.

    Each is made only when it is asked for.
    """
    query, lacking = typed, _lacking(reader, typed)
    if (text := _with_numbers_apart(typed, lacking)) and (parted := parse(text)):
        yield _as_mended(matching(reader, parted, limit))
        query, lacking = parted, _lacking(reader, parted)

    mends = _mends(reader, query, lacking, typos=2)
    by_word, in_full = _mended(reader, query, lacking, mends, limit)
    if by_word and by_word[0].cost <= ONE_MEND:
        yield by_word, in_full
    if min(len(typed.typed), len(typed.key)) >= spelling.ONE_TYPO_FROM:
        near = _near_phrases(reader, typed)
        hits = _phrases(reader, near, spelling.TYPO, limit)
        exact = named(reader, near, TYPO, limit) if hits else in_full
        yield ranked(hits + by_word, limit), exact
        if lacking and (other := parse(spelling.in_other_layout(typed.typed))):
            yield _as_mended(matching(reader, other, limit))
        if lacking and len(typed.key) <= MAX_LETTERS:
            respaced = [*spell(with_any_spaces(typed.key), reader.has)]
            yield _phrases(reader, respaced, spelling.TYPO, limit), ()

    # A word that the catalogue has is doubted only where another word can bear the mend out.
    if sum(spelling.is_spelt(word.rstrip()) for word in query.words) > 1:
        known = [place for place in range(len(query.words)) if place not in lacking]
        if more := _mends(reader, query, known, typos=1):
            yield _mended(reader, query, lacking, [*mends, *more], limit)
    if partial:
        yield closest(reader, query, mends, limit), ()


def _lacking(reader: LocalReader, query: Query) -> list[int]:
    """The places of the words that no title has. A single word that found nothing is one."""
    if len(query.words) == 1:
        return [0]
    return [at for at, word in enumerate(words_of(query)) if not any(map(reader.count, word.texts))]


def _with_numbers_apart(query: Query, lacking: Sequence[int]) -> str | None:
    """Turn "fifa12" into "fifa 12", so that other words can stand between the two."""
    words = list(query.words)
    for place in lacking:
        name, *number = DIGIT_EDGE.split(words[place], 1)
        if number and name.isalpha() and len(name) > 1:
            words[place] = f"{name} {number[0]}"
    return " ".join(words) if tuple(words) != query.words else None


def _mends(reader: LocalReader, query: Query, places: Iterable[int], typos: int) -> list[Form]:
    words, mends = query.words, []
    for place in [at for at in places if spelling.is_spelt(words[at].rstrip())][:MAX_MENDED]:
        word = words[place].rstrip()
        allowed = min(typos, spelling.typos_allowed(word))
        unfinished = place == len(words) - 1 and word == words[place]
        found = mends_of(reader, word, allowed, unfinished=unfinished)
        mends += [Form(text, place, place + 1, "mended", cost) for text, cost in found.items()]
    return mends


def _mended(
    reader: LocalReader, query: Query, lacking: Sequence[int], mends: Sequence[Form], limit: int
) -> Found:
    """Matches in which mends stand for words: the cheapest first, and of those the phrases."""
    if not mends or not {mend.first for mend in mends}.issuperset(lacking):
        return [], ()
    if len(query.words) == 1:
        return _mended_word(reader, mends, limit)
    words = words_of(query, mends)
    hits = hits_of(TYPO, ANY_ORDER, reader.with_words(words, limit))
    if len(hits) < 2:
        return hits, ()
    cheapest = [hit.texts for hit in hits if hit.cost == hits[0].cost]
    used = [mend for mend in mends if any(texts[mend.first] == mend.text for texts in cheapest)]
    hits += _phrases(reader, [*phrases_of(query, reader.has, used)], hits[0].cost, limit)
    in_full = (" ".join(map(str.rstrip, texts)) for texts in cheapest)
    return ranked(hits, limit), named(reader, in_full, TYPO, limit)


def _mended_word(reader: LocalReader, mends: Sequence[Form], limit: int) -> Found:
    by_cost: dict[int, list[str]] = {}
    for mend in mends:
        by_cost.setdefault(mend.cost, []).append(mend.text)
    hits: list[Hit] = []
    for cost, texts in sorted(by_cost.items()):
        hits = ranked(hits + _phrases(reader, texts, cost, limit), limit)
        if len(hits) < limit and reader.has_word_only_keys:
            by_words = reader.with_words([Word(dict.fromkeys(texts, cost))], limit)
            hits = ranked(hits + hits_of(TYPO, ANY_ORDER, by_words), limit)
        if len(hits) == limit:
            return hits, named(reader, by_cost[min(by_cost)], TYPO, limit)
    return hits, ()


def _near_phrases(reader: LocalReader, query: Query) -> list[str]:
    """The text with one typo mended, which may be in a short word or a space, or no article."""
    first, *rest = query.words
    near = one_typo_away(reader, query.key)
    near = [text for text in near if spelling.keeps_numbers(query.key, text)][:MAX_PHRASES]
    return [*near, " ".join(rest)] if first in ARTICLES and any(map(tells, rest)) else near


def _phrases(reader: LocalReader, texts: Sequence[str], cost: int, limit: int) -> list[Hit]:
    return [Hit(TYPO, 0, *match[:-1], cost) for match in reader.best(texts, PHRASE_KINDS, limit)]


def _as_mended(found: Found) -> Found:
    hits, exact = ([hit._replace(step=TYPO) for hit in some] for some in found)
    return hits, exact
