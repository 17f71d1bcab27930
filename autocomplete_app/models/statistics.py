"""Without statistics, SQLite assumes that a source is small, and scans it to find a key."""

from typing import Any

from django.db import connections

from .title import Title

# As in `sqlite_stat1`: the index's rows, then how many are alike in its first column, first two...
_STATISTICS = {
    "autocomplete_title_source": "1000000 100000",
    "autocomplete_title_key": "1000000 100000 1 1",
}


def give_statistics(using: str, **kwargs: Any) -> None:
    """After each `migrate`, since rebuilding a table drops them. Those from ANALYZE stay."""
    connection, table = connections[using], Title._meta.db_table
    if connection.vendor != "sqlite" or table not in connection.introspection.table_names():
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # It creates `sqlite_stat1`, and later loads it.
        for index, figures in _STATISTICS.items():
            cursor.execute(
                "INSERT INTO sqlite_stat1 SELECT %s, %s, %s"
                " WHERE NOT EXISTS (SELECT 1 FROM sqlite_stat1 WHERE idx = %s)",
                [table, index, figures, index],
            )
        cursor.execute("ANALYZE sqlite_master")
