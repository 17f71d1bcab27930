"""Bugs to plant in the site, each for another of the run's checks to catch.

They are called once Django is set up, and so import the app only then.
"""

import random
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from django.db.backends.signals import connection_created

# While this file is in a machine's folder, no pack fits there.
FULL = "is-full"


def _on_statements(wrapper: Callable[..., Any]) -> None:
    def install(connection: Any, **kwargs: Any) -> None:
        connection.execute_wrappers[:] = [wrapper]

    connection_created.connect(install, weak=False)


def lost_pick() -> None:
    """One pick in twenty is acknowledged, and adds nothing."""

    def run(execute: Any, sql: str, values: Any, *rest: Any) -> Any:
        if "picks_kept = picks_kept +" in sql:
            values = [(0, *row[1:]) if random.random() < 0.05 else row for row in values]
        return execute(sql, values, *rest)

    _on_statements(run)


def lost_change() -> None:
    """One edit in twenty never reaches the outbox."""

    def run(execute: Any, sql: str, values: Any, *rest: Any) -> Any:
        # Two rows of three values, of which the last is `picked`.
        if "INSERT INTO autocomplete_app_change" in sql and len(values) == 6 and not values[-1]:
            values = values[:3] * 2 if random.random() < 0.1 else values
        return execute(sql, values, *rest)

    _on_statements(run)


def slow_rules() -> None:
    """A process looks for new rules every three seconds."""
    patch.multiple("autocomplete_app.engine.snapshots", POLL_SECONDS=3, MAX_AGE_SECONDS=4).start()


def skipped_replay() -> None:
    """A Redis that has missed changes takes the next batch as if it had not."""
    from autocomplete_app.index.redis.partition import Partition

    apply = Partition.apply

    def heedless(self: Partition, previous: int, *args: Any, **kwargs: Any) -> int:
        return apply(self, min(previous, self.position()), *args, **kwargs)

    patch.object(Partition, "apply", heedless).start()


def heedless_copy() -> None:
    """A local index follows the log from wherever it stands."""
    patch("autocomplete_app.engine.copy.reaches_back_to", return_value=True).start()


def no_fallback() -> None:
    """The query that stands in for both indexes raises."""
    patch("autocomplete_app.search.from_sql.SqlReader.best", side_effect=KeyError).start()


def split_import() -> None:
    """An import commits its first rows before the others."""
    from autocomplete_app import files

    import_titles = files.import_titles

    def in_two(path: str, *args: Any, **kwargs: Any) -> Any:
        with open(path) as file, open(f"{path}.csv", "w") as first:  # noqa: PTH123
            first.writelines(file.readlines()[:50])
        import_titles(first.name, *args, **kwargs)
        time.sleep(0.5)
        return import_titles(path, *args, **kwargs)

    patch.object(files, "import_titles", in_two).start()


_ALL = lost_pick, lost_change, slow_rules, skipped_replay, heedless_copy, no_fallback, split_import
BUGS = {bug.__name__.replace("_", "-"): bug for bug in _ALL}
