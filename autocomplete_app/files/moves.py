"""A title that has become private leaves no public copy, and an old file makes none.

A source's key that comes in a private collection names the same thing as in a public one. The
default source gathers unrelated files, so there the title or the address must agree too.

Files are checked in SQL, and the token API's few rows through the ORM.
"""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import QuerySet

from ..models import Collection as StoredCollection
from ..models import Move, Title
from ..models.title import with_keys
from ..text.folding import sort_key
from .options import SHARED_SOURCE
from .staging import COLLECTIONS, GONE, HIDDEN, IS_LEFT_OVER, IS_NEW, MATCHES, STAGE, TITLES, Staged

_STORED = StoredCollection._meta.db_table
_IS_PUBLIC = f"t.collection IN (SELECT '' UNION SELECT name FROM {_STORED} WHERE NOT private)"
# Private rows, each with the public titles of its key that the file does not list.
_COPIES = f"""{STAGE} s CROSS JOIN {TITLES} t
    WHERE s.collection IN (SELECT name FROM {COLLECTIONS} WHERE private)
    AND t.source = %(source)s AND t."key" = s."key" AND t."key" > '' AND {_IS_PUBLIC}
    AND (t.source <> '{SHARED_SOURCE}' OR t.folded = s.folded OR (t.url > '' AND t.url = s.url))
    AND {IS_LEFT_OVER}"""


def _may_have_copies(staged: Staged) -> bool:
    has_keys = "key" in staged.fields and not staged.is_export
    return has_keys and staged.exists(f"{COLLECTIONS} WHERE private")


def match_public_copies(staged: Staged) -> None:
    """A new private row updates a public title of its key, which so moves with its picks."""
    if _may_have_copies(staged):
        first = f"SELECT s.n, min(t.id) AS id FROM {_COPIES} AND {IS_NEW} GROUP BY s.n"
        staged.run(f"INSERT INTO {MATCHES} (n, id) SELECT min(n), id FROM ({first}) f GROUP BY id")


def find_other_copies(staged: Staged) -> None:
    """Those that cannot move, as the private collection has their key, are to be hidden."""
    if _may_have_copies(staged):
        shown = f"{_COPIES} AND NOT t.hidden AND t.id NOT IN (SELECT id FROM {GONE})"
        staged.run(f"INSERT INTO {HIDDEN} SELECT DISTINCT t.id FROM {shown}")


def was_moved(staged: Staged) -> str:
    """The condition that a row is new only because its title went to a private collection."""
    source = "s.source" if staged.is_export else "%(source)s"
    moves = f"""{Move._meta.db_table} v CROSS JOIN {TITLES} t WHERE t.id = v.title_id
        AND t.collection <> v.collection AND NOT {_IS_PUBLIC}"""
    if not staged.exists(moves):
        return "FALSE"
    by_key = f"""({source}, s.collection, coalesce(s."key", '')) IN
        (SELECT t.source, v.collection, v."key" FROM {moves} AND v."key" > '')"""
    by_name = f"""({source}, s.collection, s.folded) IN
        (SELECT t.source, v.collection, v.folded FROM {moves}"""
    keyless = f"""(s."key" IS NULL AND {by_name})) OR {by_name} AND v."key" = '')"""
    return f"{IS_NEW} AND ({by_key} OR {keyless})"


def moved_keys(source: str, collection: str, keys: Collection[str]) -> set[str]:
    """Those of these keys whose titles went from this collection to a private one."""
    moves = Move.objects.filter(key__in=keys, key__gt="", collection=collection)
    private = moves.filter(title__source=source, title__collection__in=_private())
    return set(private.exclude(title__collection=collection).values_list("key", flat=True))


def take_public_copies(
    source: str, rows: Mapping[tuple[str, str], Mapping[str, Any]]
) -> dict[tuple[str, str], int]:
    """Move or hide the public copies of these rows, which are given by collection and key.

    Returns the id of each row's title that was moved.
    """
    names = set(_private().filter(name__in={name for name, _ in rows}))
    private = {key: name for name, key in rows if name in names and key}
    if not private or not source.startswith(Title.IMPORT_PREFIX):
        return {}
    titles = with_keys(Title.objects.filter(source=source), private)
    taken = set(titles.filter(collection__in=names).values_list("collection", "key"))
    moved = {}
    for title in titles.exclude(collection__in=_private()).order_by("pk"):
        place = private[title.key], title.key
        if (title.collection, title.key) in rows or not _is_copy(title, rows[place]):
            continue
        if place in taken or place in moved:
            title.hidden = True
        else:
            title.collection, moved[place] = place[0], title.pk
        title.save(update_fields=["hidden", "collection"])
    return moved


def _is_copy(title: Title, row: Mapping[str, Any]) -> bool:
    has_name = bytes(title.folded) == sort_key(row.get("title", ""))
    return title.source != SHARED_SOURCE or has_name or "" != title.url == row.get("url")


def _private() -> QuerySet[StoredCollection, str]:
    return StoredCollection.objects.filter(private=True).values_list("name", flat=True)
