"""Write titles by key, touching only what differs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connection

from ..models import State, Title, enqueue
from ..models.title import OWNER_FIELDS, SHOWN_FIELDS
from ..text.folding import sort_key

Values = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    source: str
    # By key: a new title's fields, and a stored title's id with the fields that differ.
    new: dict[str, Values]
    changed: dict[str, tuple[int, Values]]

    def written(self) -> list[str]:
        return [*self.new, *self.changed]


def plan(source: str, rows: Mapping[str, Values]) -> Plan:
    """Compare rows, whose values have been checked, with the titles of a source."""
    # `key__gt` repeats the unique index's condition, without which SQLite does not use it.
    titles = Title.unqueued.using(connection.alias).filter(source=source, key__gt="")
    found = titles.filter(key__in=rows).values("id", "hidden", "absent", *OWNER_FIELDS)
    stored: dict[str, Mapping[str, Any]] = {title["key"]: title for title in found}
    new, changed = {}, {}
    for key, values in rows.items():
        if (title := stored.get(key)) is None:
            if not values.get("absent"):
                new[key] = values
        elif differing := {name: value for name, value in values.items() if title[name] != value}:
            changed[key] = (title["id"], differing)
    return Plan(source, new, changed)


def apply(plan: Plan, *, queued: bool = True) -> None:
    """Call it in a transaction. Picks, pins and fields that the rows lack stay as they are.

    Unless `queued`, it asks for a rebuild of the index instead of writing the outbox.
    """
    by_columns = defaultdict(list)
    for title_id, differing in sorted(plan.changed.values(), key=lambda change: change[0]):
        values = dict(differing)
        if "title" in values:
            values["folded"] = sort_key(values["title"])
        if not values.keys().isdisjoint(SHOWN_FIELDS):
            # New text is judged anew. Until then the filter layer guards it.
            values.update(blocked_by_id=None, blocked_at=None)
        by_columns[tuple(values)].append((*values.values(), title_id))
    # Plain SQL, because `bulk_update` builds a CASE with a branch for each row and column.
    with connection.cursor() as cursor:
        for columns, rows in by_columns.items():
            assignments = ", ".join(f'"{column}" = %s' for column in columns)
            cursor.executemany(
                f"UPDATE {Title._meta.db_table} SET {assignments} WHERE id = %s", rows
            )
    new = [
        Title(**values, source=plan.source, key=key, folded=sort_key(values["title"]))
        for key, values in plan.new.items()
    ]
    Title.unqueued.bulk_create(new)
    if queued:
        enqueue([*(title_id for title_id, _ in plan.changed.values()), *(t.pk for t in new)])
    else:
        State.note_bulk_change()
