"""Titles that have every typed word: first as a phrase, then in any order."""

from collections.abc import Sequence

from ..index.phrases import END, Found, Lattice, Step, any_of, look_up
from ..index.reader import PHRASE, WORDS, Reader, each_once
from ..index.words import Word, with_every_word
from ..text.forms import Form
from ..text.keys import ALIAS_WORD, ARTICLES, LATER_BYTES, MINOR
from ..text.query import Query

# The kinds of key that make a title match by its words, though not as a phrase.
WORD_ONLY_KINDS = ALIAS_WORD + MINOR


def matching(reader: Reader, query: Query, retries: int = 2) -> Found:
    usual = lattice_of(query)
    steps = [Step(PHRASE, 0, query.kinds, usual)]
    for number, key in enumerate(query.keys[1:], PHRASE + 1):
        steps.append(Step(number, 0, query.kinds, any_of([key])))
    if len(query.words) == 1:
        steps.append(Step(WORDS, 0, WORD_ONLY_KINDS, usual))
    reserves = query.key and query.match != "start"
    found = look_up(reader, steps, [f"{query.key.rstrip()} "] if reserves else [])
    if len(query.words) < 2 or len(found.hits) == reader.limit:
        return found
    # A phrase match may lack a word if it dropped the article, or if its key was cut.
    is_whole = query.words[0] not in ARTICLES and len(query.key.encode()) <= LATER_BYTES
    listed = [hit.record.id for hit in found.hits if hit.step == PHRASE] if is_whole else []
    hits = each_once(found.hits + with_every_word(reader, words_of(query), WORDS, listed))
    others = hits[len(found.hits) : reader.limit]
    # One that is a phrase match after all was edited between the two reads.
    if retries and any(step.finds(hit.record) for hit in others for step in steps):
        return matching(reader, query, retries - 1)
    return Found(hits[: reader.limit], found.exact)


def words_of(query: Query, mends: Sequence[Form] = ()) -> list[Word]:
    words = []
    for forms in query.choices(mends):
        costs: dict[str, int] = {}
        for form in forms:
            if not (costs and form.text.startswith(forms[0].text)):
                costs.setdefault(form.text, form.cost)
        words.append(Word(costs))
    return words


def lattice_of(query: Query, mends: Sequence[Form] = ()) -> Lattice:
    """Every phrase that the words and their forms spell."""
    if not (count := len(query.words)):
        return any_of([query.key])
    lattice = [[(f"{word} ", place)] for place, word in enumerate(query.words[:-1], 2)]
    lattice.append([(query.words[-1], END)])
    for text, first, stop, _, _ in (*query.forms, *mends):
        lattice[first].append((text, END) if stop == count else (f"{text.rstrip()} ", stop + 1))
    if count > 1 and query.words[0] in ARTICLES:
        # The whole title, as in "the titanic". In a member, NUL follows the key.
        lattice[0].append((f"{' '.join(query.words[1:]).rstrip()} \0", END))
    return lattice
