"""The best titles that have a key beginning with a text, or with any of several."""

from collections.abc import Iterable, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from ..text.keys import LATER, MINOR, PHRASE_KINDS, START
from .entries import Record
from .partition import Partition
from .reader import Hit, Reader, each_once
from .words import Kinds, Word, with_every_word

# For each place in a text, the ways on from it: some text, and the place that it leads to.
# Places count from 1, and END is past the last. The first way from a place is the text as typed.
Lattice = Sequence[Sequence[tuple[str, int]]]
END = 0


class Step(NamedTuple):
    # These two go into its hits.
    number: int
    cost: int
    kinds: bytes
    lattice: Lattice

    def finds(self, record: Record) -> bool:
        keys = record.search_keys(whole=True)
        return any(self._begins(f"{key[1:].decode()}\0") for key in keys if key[0] in self.kinds)

    def _begins(self, text: str, place: int = 1) -> bool:
        return any(
            text.startswith(way) and (to == END or self._begins(text[len(way) :], to))
            for way, to in self.lattice[place - 1]
        )


class Found(NamedTuple):
    hits: list[Hit]
    # Titles typed in full, best first. It may be empty where `hits` holds every match.
    exact: Sequence[Hit] = ()


def any_of(texts: Iterable[str]) -> Lattice:
    return [[(text, END) for text in texts]]


def look_up(reader: Reader, steps: Sequence[Step], exact: Sequence[str] = ()) -> Found:
    """Fill a list from these steps in turn, with one call to each partition that they begin in.

    `exact` holds the sort keys of titles that are wanted whatever their rank.
    """
    return (_look_up_tagged if reader.among.tags else _look_up_all)(reader, steps, exact)


def _look_up_tagged(reader: Reader, steps: Sequence[Step], exact: Sequence[str]) -> Found:
    """Top lists know no tags, so each step's texts are intersected with them as a word is."""
    found = Found([])
    for step in steps:
        if len(found.hits) >= reader.limit:
            break
        speller = reader.with_limit(1)
        named = _look_up_all(speller, [step], exact if step is steps[0] else ()).exact
        reader.position = min(reader.position, speller.position)
        hits: list[Hit] = []
        for word in _as_words(step, sorted(speller.texts)):
            hits += with_every_word(reader, [word], step.number)
        hits = [hit._replace(cost=step.cost) for hit in sorted(hits, key=lambda hit: hit.rank)]
        reader.texts |= speller.texts
        found = Found(each_once(found.hits + hits)[: reader.limit], [*found.exact, *named])
    return found


def _as_words(step: Step, texts: Sequence[str]) -> list[Word]:
    tenth = bytes(kind for kind in step.kinds if kind in LATER + MINOR)
    usual = Kinds(step.kinds.translate(None, tenth).decode(), tenth.decode())
    words = [
        Word({text: 0 for text in texts if not text.endswith("\0")}, None, usual),
        Word({text: 0 for text in texts if text.endswith("\0")}, None, Kinds(START.decode())),
    ]
    return [word for word in words if word.texts]


def _look_up_all(reader: Reader, steps: Sequence[Step], exact: Sequence[str]) -> Found:
    if len(reader.partitions) == 1:
        return _ask(reader, reader.partitions[0], steps, exact, is_alone=True)[0]
    typed = reader.home(steps[0].lattice[0][0][0])
    ranked: list[tuple[Any, Hit]] = []
    typed_in_full: list[Hit] = []
    # The text as typed wins a tie with its forms, so its partition comes first.
    for partition in sorted(reader.partitions, key=lambda partition: partition is not typed):
        own = [step._replace(lattice=_beginning_in(reader, partition, step)) for step in steps]
        if any(step.lattice[0] for step in own):
            keys = [key for key in exact if reader.home(key) is partition]
            found, places = _ask(reader, partition, own, keys, is_alone=False)
            pairs = zip(places, found.hits, strict=True)
            ranked += [((step, hit.rank, kind), hit) for (step, kind), hit in pairs]
            typed_in_full += found.exact
    ranked.sort(key=lambda pair: pair[0])
    return Found(each_once([hit for _, hit in ranked])[: reader.limit], typed_in_full)


def _beginning_in(reader: Reader, partition: Partition, step: Step) -> Lattice:
    """Every partition has keys that begin with the empty text."""
    first, *rest = step.lattice
    return [[edge for edge in first if not edge[0] or reader.home(edge[0]) is partition], *rest]


def _ask(
    reader: Reader,
    partition: Partition,
    steps: Sequence[Step],
    exact: Sequence[str],
    *,
    is_alone: bool,
) -> tuple[Found, list[tuple[int, int]]]:
    """What one partition finds, and for each hit the places of its step and of its kind."""
    asked = [(step.kinds.decode(), step.lattice) for step in steps]
    found, named, texts = reader.ask(partition, "phrases", reader.limit, asked, exact, not is_alone)
    reader.texts.update(texts)
    pairs = zip(steps, found, strict=False)
    hits = [_hit(reader, step, row) for step, rows in pairs for row in rows]
    places = [] if is_alone else [(at, row[4]) for at, rows in enumerate(found) for row in rows]
    return Found(hits, [_hit(reader, steps[0], row) for row in named]), places


def _hit(reader: Reader, step: Step, row: list[Any]) -> Hit:
    return Hit(step.number, row[0], row[1], reader.record(row[2]), row[3], step.cost)


def one_typo_away(reader: Reader, text: str) -> list[str]:
    """The beginnings of phrases that differ from a text in one character, which may be a space."""

    def ask(partitions: Sequence[Partition], *initials: str) -> list[str]:
        asked = product(partitions, PHRASE_KINDS.decode())
        replies = (reader.ask(one, "typos", kind, text, *initials)[0] for one, kind in asked)
        return list(dict.fromkeys(chain.from_iterable(replies)))

    # The first character is doubted last, and taken to be in the same block of 256 as the next.
    block = ord((text[1:].strip() or "a")[0]) & ~0xFF
    initials = chr(block or ord("0")), chr(block + 0xFF)
    return ask([reader.home(text)]) or ask(reader.partitions, *initials)
