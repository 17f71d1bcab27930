"""Which staged rows are one title, and which stored title each of them is."""

from dataclasses import dataclass

from django.db import connection
from django.db.backends.utils import CursorWrapper
from django.utils.translation import gettext as _

from ..models import Title
from ..models.title import OWNER_FIELDS, SHOWN_FIELDS
from .errors import BadFile, quote
from .staging import MATCHES, STAGE

TITLES = Title._meta.db_table


def _equal(fields: list[str], left: str, right: str) -> str:
    return " AND ".join(f'{left}."{name}" = {right}."{name}"' for name in fields)


def _list(fields: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in fields)


@dataclass(frozen=True)
class Staged:
    """A file's rows in the stage. `CROSS JOIN` fixes the order of SQLite's loops throughout."""

    cursor: CursorWrapper
    # The fields that any row has.
    fields: set[str]
    source: str

    @property
    def is_export(self) -> bool:
        """An export names each row's source, and holds only distinct titles."""
        return "source" in self.fields

    @property
    def _key(self) -> list[str]:
        return ["key", "source"] if self.is_export else ["key"]

    @property
    def _name(self) -> list[str]:
        """What identifies a row that has no key."""
        return [name for name in (*SHOWN_FIELDS, "source") if name in self.fields]

    def run(self, sql: str) -> CursorWrapper:
        self.cursor.execute(sql, {"source": self.source})
        return self.cursor

    def count(self, rows: str) -> int:
        return int(self.run(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def drop_duplicates(self) -> int:
        """Keep the last row of each title. This touches only the stage."""
        if "key" in self.fields:
            self.run(f"""UPDATE {STAGE} SET "key" = NULL WHERE "key" = ''""")
        if self.is_export:
            self.run(f"UPDATE {STAGE} SET source = %(source)s WHERE source IS NULL")
        for name in {"detail", "category"} & self.fields:
            self.run(f"""UPDATE {STAGE} SET {name} = '' WHERE {name} IS NULL AND "key" IS NULL""")
        if self.is_export:
            # Titles that look alike are paired off in order with those that are stored.
            self.run(
                f"UPDATE {STAGE} SET twin = numbered.twin FROM (SELECT n, {self._twin('n')}"
                f' FROM {STAGE} WHERE "key" IS NULL) numbered'
                f" WHERE {STAGE}.n = numbered.n AND numbered.twin > 1"
            )
        if connection.vendor == "postgresql":
            self.run(f"ANALYZE {STAGE}")
        dropped = self._keep_last([*self._name, "twin"], '"key" IS NULL')
        if "key" in self.fields:
            dropped += self._keep_last(self._key, '"key" IS NOT NULL')
        return dropped

    def _twin(self, order: str) -> str:
        return f"row_number() OVER (PARTITION BY {_list(self._name)} ORDER BY {order}) AS twin"

    def _keep_last(self, identity: list[str], condition: str) -> int:
        columns = _list(identity)
        if connection.vendor == "sqlite":  # It has no hash join.
            index = "_".join([STAGE, *identity])
            self.run(f"CREATE INDEX IF NOT EXISTS {index} ON {STAGE} ({columns}) WHERE {condition}")
        deleted: int = self.run(
            f"DELETE FROM {STAGE} WHERE n IN (SELECT s.n FROM"
            f" (SELECT {columns}, max(n) AS latest FROM {STAGE} WHERE {condition}"
            f" GROUP BY {columns} HAVING count(*) > 1) d CROSS JOIN {STAGE} s"
            f" WHERE s.{condition} AND {_equal(identity, 's', 'd')} AND s.n < d.latest)"
        ).rowcount
        return deleted

    def _differs(self, fields: tuple[str, ...]) -> str:
        tests = (f's."{name}" <> t."{name}"' for name in fields if name in self.fields)
        return f"coalesce({' OR '.join(tests)}, FALSE)"

    def match(self) -> None:
        """Pair rows with stored titles: by key, and then by name among the titles left over."""
        pair = (
            f"INSERT INTO {MATCHES} SELECT s.n, t.id,"
            f" {self._differs(OWNER_FIELDS)}, {self._differs(SHOWN_FIELDS)} FROM"
        )
        source = "s.source" if self.is_export else "%(source)s"
        self.run(f"CREATE INDEX IF NOT EXISTS {MATCHES}_id ON {MATCHES} (id)")
        if "key" in self.fields:
            self.run(
                f"{pair} {STAGE} s CROSS JOIN {TITLES} t"
                f""" WHERE t.source = {source} AND t."key" = s."key" AND t."key" > ''"""
            )
        if self.is_export:
            stored = f"""(SELECT *, {self._twin("id")} FROM {TITLES} WHERE "key" = '')"""
            condition = "s.twin = t.twin"
        else:
            stored, condition = TITLES, "t.source = %(source)s"
            if "key" in self.fields:
                condition += f" AND NOT EXISTS (SELECT 1 FROM {MATCHES} m WHERE m.id = t.id)"
        if self.count(f'(SELECT 1 FROM {STAGE} WHERE "key" IS NULL LIMIT 1) keyless'):
            self.run(
                f'{pair} {stored} t CROSS JOIN {STAGE} s WHERE s."key" IS NULL'
                f" AND {_equal(self._name, 's', 't')} AND {condition}"
            )
        self.run(f"CREATE INDEX IF NOT EXISTS {MATCHES}_n ON {MATCHES} (n)")
        if connection.vendor == "postgresql":
            self.run(f"ANALYZE {MATCHES}")
        self._refuse_several()

    def _refuse_several(self) -> None:
        several = self.run(
            f"SELECT s.line, s.title, m.found FROM (SELECT n, count(*) AS found FROM {MATCHES}"
            f" GROUP BY n HAVING count(*) > 1 ORDER BY n LIMIT 1) m JOIN {STAGE} s ON s.n = m.n"
        ).fetchone()
        if several:
            line, title, count = several
            cause = _(
                "%(title)s matches %(count)d stored titles."
                " Add a key, detail or category column that tells them apart."
            )
            raise BadFile(cause % {"title": quote(title), "count": count}, line)
