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
    wanted = {pair.title_id for pair in (*leading, *completing)}
    read = reader.by_id(unlisted) if (unlisted := sorted(wanted - listed.keys())) else {}
    approved = {pair.title_id for pair in (*leading, *completing) if pair.approved_text}

    def rows(pairs: Sequence[LearnedPair]) -> list[Hit]:
        found = []
        for title_id in dict.fromkeys(pair.title_id for pair in pairs):
            if title_id in listed:
                found.append(Hit(LEARNED, *listed[title_id][1:]))
            elif title_id in read:
                # With a text, the sifter keeps it only if it has that text or every word.
                texts = () if title_id in approved else query.keys[:1]
                found += sifter.sift([Hit(LEARNED, 0, *read[title_id][:3], texts)], 1)
            if len(found) == MAX_LIMIT:
                break
        return found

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
