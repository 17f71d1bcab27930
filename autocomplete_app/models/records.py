"""Titles as the index and the filter see them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.expressions import RawSQL

from ..db import fetch
from .title import Title

_TABLE = Title._meta.db_table
_IDS_PER_QUERY = 900
# In the order of the index's records, which end with the data as JSON text and the collection.
RECORD_FIELDS = (
    *("id", "title", "detail", "url", "category", "key", "image", "aliases", "keywords", "tags"),
)
_DATA = f"COALESCE(NULLIF(CAST({_TABLE}.data AS text), '{{}}'), '')"
DATA_TEXT = RawSQL(_DATA, [], TextField())
_COLUMNS = ", ".join(["score", *(f'"{name}"' for name in RECORD_FIELDS), _DATA, "collection"])


def scored_rows(titles: QuerySet[Title]) -> QuerySet[Title, tuple[Any, ...]]:
    """Each title's score, then its record's fields."""
    return titles.values_list("score", *RECORD_FIELDS, DATA_TEXT, "collection")


def live_rows(ids: Iterable[int], before: Sequence[str] = (), ending: str = "") -> Iterator[Any]:
    """`scored_rows` of live titles by id, each after the columns `before`."""
    wanted = sorted(ids)
    select = f"SELECT {', '.join([*before, _COLUMNS])} FROM {_TABLE} WHERE live"
    for start in range(0, len(wanted), _IDS_PER_QUERY):
        some = wanted[start : start + _IDS_PER_QUERY]
        yield from fetch(f"{select} AND id IN ({', '.join(['%s'] * len(some))}) {ending}", some)
