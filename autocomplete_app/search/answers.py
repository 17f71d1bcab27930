"""The search: pins, learned titles and matches, filtered, with room for titles typed in full."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ..conf import MATCH_MODES, MAX_QUERY_LENGTH, MAX_RESULTS
from ..index.local.reader import LocalReader
from ..index.records import Reader, TitleFilter
from ..snapshot import Snapshot
from ..text.query import Query
from .hits import LEARNED, PINNED, TYPO, Hit, each_once
from .learned import MAX_READ, with_learned
from .matching import matching
from .mending import second_tries
from .pairs import LearnedPairs
from .parsing import parser_of
from .sifting import Recheck, Sifter


class Question(NamedTuple):
    typed: str
    limit: int
    among: TitleFilter
    match: str
    # For the results page: titles typed in full come first, and not last.
    exact_first: bool = False


class Answer(NamedTuple):
    query: Query
    hits: list[Hit]
    # What the filter took out, each with its rule's id.
    removed: list[tuple[Hit, int]]
    # Whether titles may be missing that the local index would have listed, were it up to date.
    limited: bool


def search(
    question: Question,
    reader: Reader,
    snapshot: Snapshot,
    pairs: LearnedPairs,
    recheck: Recheck | None = None,
) -> Answer:
    """Every list is made here, whichever index the reader reads."""
    typed, limit, among, match, exact_first = question
    if match not in MATCH_MODES:
        raise ValueError(f"match must be one of {', '.join(MATCH_MODES)}.")
    if len(typed) > MAX_QUERY_LENGTH:
        raise ValueError(f"A query has at most {MAX_QUERY_LENGTH} characters.")
    parser = parser_of(snapshot.rules, among.collection)
    query, is_blocked = parser.read(typed, match)
    key = query.keys[0]
    sifter = Sifter(parser.matcher, query, among, recheck)
    is_curated = key and match != "start" and not among.withheld
    pins = is_curated and snapshot.pins.titles.get(key.rstrip())
    pinned = sifter.sift([Hit(PINNED, 0, 1, *pin) for pin in pins], limit) if pins else []
    # If the filter takes something out, the list is read again, deeper.
    for depth in (limit, MAX_RESULTS + limit):
        found, exact = matching(reader, query, depth)
        hits = sifter.sift(found, limit)
        may_lack = len(hits) < limit and len(found) == depth == limit
        may_mend = not (hits or may_lack or is_blocked) and match == "words" and query.words
        if may_mend and isinstance(reader, LocalReader):
            tries = second_tries(reader, query, parser.unless_blocked, depth, partial=not pinned)
            for found, exact in tries:  # noqa: B007 (the last `exact` is used below)
                hits = sifter.sift(found, limit)
                may_lack = len(hits) < limit and len(found) == depth == limit
                if hits or may_lack:
                    break
        if not may_lack:
            break
    lacks_words = len(hits) < limit and bool(query.words) and not isinstance(reader, LocalReader)
    if is_curated and not is_blocked and len(pinned) < limit:
        leading = pairs.of(among.collection, key.rstrip())
        has_room = len(hits) < limit or hits[0].step >= TYPO
        completing = pairs.completing(among.collection, key) if has_room else ()
        if leading or completing:
            allowed = [p for p in completing[:MAX_READ] if not parser.hides(p.approved_text)]
            sure = {hit.record.id for hit in (*pinned, *exact)}
            hits = with_learned(
                hits, leading[:MAX_READ], allowed, query, sifter, reader, limit, sure
            )[:limit]
    if pinned:
        hits = each_once(pinned + hits)[:limit]
    if exact_first:
        hits = _lead(hits, sifter.sift(exact, len(exact)), query, limit)
    elif exact:
        hits = _reserve(hits, sifter.sift(exact, len(exact)), typed, limit)
    removed = sifter.removed_from(hits) if sifter.removed else []
    return tuple.__new__(Answer, (query, hits, removed, reader.is_limited or lacks_words))


def grouped(answers: Sequence[Answer]) -> Answer:
    """These lists as one. Mended and partial rows stay only if no list has a better sort."""
    hits = [hit for one in answers for hit in one.hits]
    best = min((hit.step for hit in hits if hit.step != PINNED), default=0)
    return answers[0]._replace(
        hits=[hit for hit in hits if hit.step < TYPO or hit.step == best],
        removed=[pair for one in answers for pair in one.removed],
        limited=any(one.limited for one in answers),
    )


def _lead(hits: list[Hit], exact: list[Hit], query: Query, limit: int) -> list[Hit]:
    """Put titles typed in full first, but for pinned and learned ones."""
    pins = list(takewhile(lambda hit: hit.step in (PINNED, LEARNED), hits))
    return each_once(
        [*pins, *(hit for hit in hits if query.names(hit.record.title)), *exact, *hits]
    )[:limit]


def _reserve(hits: list[Hit], exact: list[Hit], typed: str, limit: int) -> list[Hit]:
    """Give the last places to titles typed in full. If too few, to those spelt as typed."""
    pins = [hit for hit in hits if hit.step == PINNED]
    contenders = each_once([*hits, *exact])[len(pins) :]
    if len(pins) + len(contenders) == len(hits):
        return hits
    exact_ids = {hit.record.id for hit in exact}

    def claim(hit: Hit) -> tuple[bool, bool, bool]:
        title, text = hit.record.title, typed.strip()
        return hit.record.id not in exact_ids, title.casefold() != text.casefold(), title != text

    winners = sorted(contenders, key=claim)[: limit - len(pins)]
    return pins + [hit for hit in contenders if hit in winners]
