"""Selections. This is a hot path, so any number of them take the same few plain statements.

Every transaction locks its titles first, in the order of their ids. All other rows that it writes
belong to one of those titles, so picks never deadlock.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import Error
from django.db.models import Exists, OuterRef, Q, QuerySet

from .. import clock
from ..blocking.filter import rule_for_title
from ..conf import MAX_ID
from ..db import atomic, connection, insert_rows, queued_atomic
from ..engine import engine
from ..index.entries import Record
from ..models import Pair, Title, TitleDay
from ..models.outbox import enqueue_rows
from ..models.records import live_rows
from ..snapshot import Snapshot, Unavailable
from ..suggest import scopes
from ..suggest.thresholds import anchors_of
from ..worth import split
from . import fading, pairs, votes
from .groups import GroupCommit

_TITLES, _DAYS = Title._meta.db_table, TitleDay._meta.db_table
_ADD = f"""
    UPDATE {_TITLES} SET picks_kept = picks_kept + %s, picks_fading = picks_fading + %s,
        faded_on = COALESCE(faded_on, %s) WHERE id = %s
"""
_COUNTS = ("selections", "typed", "keys", "placed", "first")
_TALLY = f"{_DAYS} (day, title_id, collection, {', '.join(_COUNTS)})"
_SUMS = "ON CONFLICT (day, title_id) DO UPDATE SET " + ", ".join(
    f"{name} = {_DAYS}.{name} + excluded.{name}" for name in _COUNTS
)
# A group waits no longer for one title's row on PostgreSQL. Its selections then go one by one.
_GROUP_LOCK_TIMEOUT = "SET LOCAL lock_timeout = '200ms'"


class Selection(NamedTuple):
    title_id: int
    query: str = ""
    # Without one, every selection counts.
    visitor: str | None = None
    # An earlier text of the visit that found nothing.
    tried: str = ""
    # Where in the list the title stood, from 1, or 0 if that is not known.
    position: int = 0
    # What a visitor sent to open a private collection. None for the site's own code.
    scope: str | None = None


# Whether a selection counted, or why it was refused.
Outcome = bool | Exception


def record_selection(
    title_id: int,
    *,
    query: str = "",
    visitor: str | None = None,
    tried: str = "",
    position: int = 0,
    scope: str | None = None,
) -> bool:
    """Add a pick to a title. False for a repeat; without a visitor, every call counts.

    Raises `Title.DoesNotExist` for a title that is unknown, hidden, blocked or out of scope.
    """
    [outcome] = record_selections([Selection(title_id, query, visitor, tried, position, scope)])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def record_selections(selections: Sequence[Selection], *, is_group: bool = False) -> list[Outcome]:
    """Commit them together."""
    snapshot = engine.snapshot()
    with queued_atomic():
        if is_group and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(_GROUP_LOCK_TIMEOUT)
        outcomes, ripe = count_selections(selections, snapshot)
    if ripe:
        with suppress(Error, Unavailable):  # The pair's next visitor settles it then.
            pairs.settle(ripe)
    return outcomes


def count_selections(
    selections: Sequence[Selection], snapshot: Snapshot
) -> tuple[list[Outcome], dict[int, pairs.Lesson]]:
    """The writes of selections, within the caller's transaction. Also gives the ripe pairs."""
    titles = _lock_titles({one.title_id for one in selections if 0 < one.title_id <= MAX_ID})
    refusals = [_refusal(one, titles.get(one.title_id), snapshot) for one in selections]
    valid = [one for one, refusal in zip(selections, refusals, strict=True) if not refusal]
    counts = votes.cast("pick", [(one.visitor, one.title_id) for one in valid])
    picks = _add_picks([one for one, count in zip(valid, counts, strict=True) if count], titles)
    lessons = (
        pairs.Lesson(titles[one.title_id][1], typed, one.visitor)
        for one in valid
        for typed in dict.fromkeys((one.query, one.tried))
        if typed
    )
    taught = pairs.teach(lessons, snapshot)
    rows: list[tuple[int, float | None, str, int | None]] = [
        # A hair higher, lest rounding hide a tie.
        (pk, (titles[pk][0] + count) * (1 + 1e-12), anchors_of(titles[pk][1]), None)
        for pk, count in picks.items()
    ]
    enqueue_rows(rows + [(pk, None, "", text) for pk, text in taught.changed], picked=True)
    counted = iter(counts)
    return [refusal or next(counted) for refusal in refusals], taught.ripe


def _lock_titles(ids: Collection[int]) -> dict[int, tuple[float, Record]]:
    """The score and record of each live one."""
    today = clock.today()
    is_stale = f"faded_on < '{today.isoformat()}'"
    lock = "ORDER BY id FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    rows = list(live_rows(ids, [is_stale], lock))
    if stale := [row[2] for row in rows if row[0]]:
        # The worker is behind. Older picks fade first, or these would fade for their days.
        fading.fade_titles(stale, today, wait=True)
        rows = list(live_rows(ids, [is_stale], lock))
    return {row[2]: (row[1], Record._make(row[2:])) for row in rows}


def _refusal(
    selection: Selection, found: tuple[float, Record] | None, snapshot: Snapshot
) -> Exception | None:
    scope = selection.scope
    try:
        if scope:  # First, or the error would tell which ids exist.
            scopes.read(snapshot, scope)
        is_open = found and (scope is None or scopes.may_see(snapshot, found[1], scope))
        if found and is_open and rule_for_title(snapshot.matcher, found[1]) is None:
            return None
    except scopes.Forbidden as error:
        return error
    return Title.DoesNotExist(f"No title has the id {selection.title_id}.")


def _add_picks(counted: list[Selection], titles: dict[int, tuple[float, Record]]) -> Counter[int]:
    picks = Counter(one.title_id for one in counted)
    if not picks:
        return picks
    day, tallies = clock.today().isoformat(), defaultdict(list)
    for one in counted:
        tally = (1, bool(one.query), len(one.query), one.position > 0, one.position == 1)
        tallies[one.title_id].append(tally)
    parts = ((pk, *split(count)) for pk, count in picks.items())
    with connection.cursor() as cursor:
        cursor.executemany(_ADD, [(kept, new, day if new else None, pk) for pk, kept, new in parts])
    rows = [
        (day, pk, titles[pk][1].collection, *map(sum, zip(*own, strict=True)))
        for pk, own in tallies.items()
    ]
    insert_rows(_TALLY, rows, _SUMS)
    return picks


def commit_group(selections: Sequence[Selection]) -> Sequence[Outcome | None]:
    """For web requests. All get None if a title is locked, and each must then go alone."""
    with engine.batching_picks():
        try:
            return record_selections(selections, is_group=True)
        except Error as error:
            if getattr(error.__cause__, "sqlstate", "") != "55P03":  # lock_not_available
                raise
            return [None] * len(selections)


# Visitors' selections that wait at the same time share one transaction.
group = GroupCommit(commit_group)


def commit(selection: Selection) -> Outcome:
    """For a web request."""
    outcome = None if connection.in_atomic_block else group.commit(selection)
    with engine.batching_picks():
        return record_selections([selection])[0] if outcome is None else outcome


def having_learned(queryset: QuerySet[Title]) -> QuerySet[Title]:
    own = Pair.objects.exclude(status=Pair.Status.REJECTED).filter(title=OuterRef("pk"))
    return queryset.filter(Q(picks_kept__gt=0) | Q(picks_fading__gt=0) | Exists(own))


def reset_picks(queryset: QuerySet[Title]) -> int:
    """Forget what these titles have learned. Returns how many had learned anything.

    A moderator's rejection of a pair is a decision, and stays.
    """
    learned = Pair.objects.exclude(status=Pair.Status.REJECTED)
    picked = having_learned(queryset)
    with atomic():
        count = picked.count()
        pairs.forget(learned.filter(title__in=queryset.order_by().values("pk")))
        picked.update(picks_kept=0, picks_fading=0, faded_on=None)
    return count
