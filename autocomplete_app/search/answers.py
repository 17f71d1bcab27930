"""The search: pins, learned titles and matches, filtered, with room for titles typed in full."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ..conf import MATCH_MODES, MAX_QUERY_LENGTH, MAX_RESULTS
from ..index.local.reader import LocalReader
from ..index.records import Reader, TitleFilter, each_once
from ..snapshot import Snapshot
from ..text.query import Query
from .hits import LEARNED, PARTIAL, PINNED, TYPO, Hit
from .learned import MAX_READ, with_learned
from .matching import matching
from .mending import second_tries
from .pairs import LearnedPairs
from .parsing import parser_of
from .rare_words import with_likelier
from .sifting import Recheck, Sifter

# A title that was typed in full leads, unless another has so many times its score.
IN_FULL_FACTOR = 1000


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
    query, is_blocked = parser.read(typed, match, reader)
    key = query.keys[0]
    sifter = Sifter(parser.matcher, query, among, recheck)
    is_curated = key and match != "start" and not among.withheld
    pins = is_curated and snapshot.pins.titles.get(key.rstrip())
    pinned = sifter.sift([Hit(PINNED, 0, 0, *pin) for pin in pins], limit) if pins else []
    # If the filter takes something out, the list is read again, deeper.
    for depth in (limit, MAX_RESULTS + limit):
        found, exact = matching(reader, query, depth)
        hits = sifter.sift(found, limit)
        may_lack = len(hits) < limit and len(found) == depth == limit
        may_mend = len(hits) < limit and not (may_lack or is_blocked) and match == "words"
        if may_mend and query.words and isinstance(reader, LocalReader):
            if hits:
                if (more := with_likelier(reader, query, hits, depth)) is not hits:
                    hits = sifter.sift(more, limit)
                break
            tries = second_tries(reader, query, parser, depth, partial=not pinned)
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
        in_full = [hit for hit in hits if query.names(hit.record.title)]
        hits = _lead(hits, in_full + sifter.sift(exact, len(exact)), limit)
    elif exact:
        hits = _reserve(hits, sifter.sift(exact, len(exact)), typed, limit)
    if query.words and len(hits) > 1 and not typed.strip().isalnum():
        hits = _lead(hits, _spelt_out_in_full(hits, query), limit)
    removed = sifter.removed_from(hits) if sifter.removed else []
    return tuple.__new__(Answer, (query, hits, removed, reader.is_limited or lacks_words))


def grouped(answers: Sequence[Answer]) -> Answer:
    """These lists as one. Mended and partial rows stay only if no list has a better sort."""
    steps = [
        min((h.step for h in one.hits if h.step != PINNED), default=PARTIAL) for one in answers
    ]
    best = min(steps)
    return answers[0]._replace(
        hits=[
            hit
            for one, step in zip(answers, steps, strict=True)
            for hit in one.hits
            if hit.step == PINNED or step < TYPO or step == best
        ],
        removed=[pair for one in answers for pair in one.removed],
        limited=any(one.limited for one in answers),
    )


def _lead(hits: list[Hit], leaders: list[Hit], limit: int) -> list[Hit]:
    """Put some titles first, but for pinned and learned ones."""
    if not leaders:
        return hits
    pins = takewhile(lambda hit: hit.step in (PINNED, LEARNED), hits)
    return each_once([*pins, *leaders, *hits])[:limit]


def _spelt_out_in_full(hits: list[Hit], query: Query) -> list[Hit]:
    """Titles of several words that were typed in full, or of one with its punctuation.

    One plain word is as likely the beginning of a longer title.
    """
    typed = query.typed.strip().casefold()
    if len(query.words) == 1:
        found = [hit for hit in hits if hit.record.title.casefold() == typed]
    else:
        # Folding is slow, and only punctuation can make such a title much longer than the text.
        most = 1.25 * len(typed) + 4
        found = [h for h in hits if len(h.record.title) < most and query.names(h.record.title)]
    # A title without a score counts as one with a tenth of a pick.
    return [h for h in found if all(o.score <= IN_FULL_FACTOR * (h.score + 0.1) for o in hits)]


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
