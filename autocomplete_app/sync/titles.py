"""Read titles from SQL as entries for the index."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from django.db.models import F
from django.db.models.lookups import Exact

from ..index.redis.entries import Entry, NewScore
from ..models import Title, records
from ..models.records import live_rows, scored_rows

PAGE = 10_000


def entries_of(ids: Iterable[int], picked: Container[int] = ()) -> dict[int, Entry | NewScore]:
    """These titles as they are now, and of those that were only `picked` the scores.

    One that is gone or hidden is to be removed.
    """
    entries: dict[int, Entry | NewScore] = {id: Entry.removal(id) for id in ids}
    for row in live_rows(entries):
        entries[row[1]] = NewScore.of_row(row) if row[1] in picked else Entry.of_row(row)
    return entries


def all_rows(size: int | None = None) -> Iterator[list[Any]]:
    return records.all_rows(size or PAGE)


def all_entries(size: int | None = None) -> Iterator[list[Entry]]:
    return (list(map(Entry.of_row, rows)) for rows in all_rows(size))


def sample(size: int) -> list[Entry]:
    """About this many titles, spread over the catalogue."""
    live = Title.objects.live()
    every = live.count() // size + 1
    return list(map(Entry.of_row, scored_rows(live.filter(Exact(F("pk") % every, 0)))))
