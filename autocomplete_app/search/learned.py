"""Add to a list the titles that visitors picked after its text."""

from collections.abc import Sequence

from ..conf import MAX_LIMIT
from ..index.records import Reader, each_once
from ..text.query import Query
from .hits import LEARNED, PARTIAL, TYPO, Hit
from .pairs import LearnedPair
from .sifting import Sifter

# The most pairs of each sort whose titles are read for one list, as filters may take some out.
MAX_READ = 5 * MAX_LIMIT


def with_learned(
    hits: list[Hit],
    leading: Sequence[LearnedPair],
    completing: Sequence[LearnedPair],
    query: Query,
    sifter: Sifter,
    reader: Reader,
    limit: int,
    sure: set[int],
) -> list[Hit]:
    """Leaders, real matches, pairs whose text is still being typed, and then mended matches.

    There may be more of them than `limit`. Pins and titles typed in full are `sure` of a place.
    """
    listed = {hit.record.id: hit for hit in hits if hit.step != PARTIAL}
    pairs = [*leading, *completing]
    unlisted = sorted({pair.title_id for pair in pairs} - listed.keys())
    if unlisted:
        approved = {pair.title_id for pair in pairs if pair.approved_text}
        # With a text, the sifter keeps a title only if it has that text or every word.
        others = [
            Hit(LEARNED, 0, 0, match.score, match.record, () if pk in approved else query.keys[:1])
            for pk, match in reader.by_id(unlisted).items()
        ]
        listed |= {hit.record.id: hit for hit in sifter.sift(others, len(others))}

    def rows(pairs: Sequence[LearnedPair]) -> list[Hit]:
        found = [listed[pair.title_id] for pair in pairs if pair.title_id in listed]
        return [tuple.__new__(Hit, (LEARNED, *hit[1:])) for hit in found]

    first, later = rows(leading), rows(completing)
    if not (first or later):
        return hits
    real = [hit for hit in hits if hit.step < TYPO]
    mended = [hit for hit in hits if hit.step == TYPO]
    # Visitors pick only what they see. If leaders took every place, no new title could join them.
    ids = [hit.record.id for hit in first]
    most = max(limit - 1, len(sure))
    room = max((n for n in range(1, limit) if len(sure.union(ids[:n])) <= most), default=1)
    return each_once([*first[:room], *real, *first[room:], *later, *mended])
