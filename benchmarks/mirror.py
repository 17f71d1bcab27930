"""What mirroring adds to a site's own writes.

    python -m benchmarks.mirror [--rows 200000]

Each write is timed in turns with and without mirroring, on tables of the same shape and size.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

from django.db import connection, models
from django.db.models.sql import compiler

from .sandbox import temporary_install

TURNS = 7
MANY = 10_000
_numbers = itertools.count()


def _table(name: str, size: int) -> Any:
    fields = {"name": models.TextField(), "team": models.IntegerField(default=0)}
    meta = type("Meta", (), {"app_label": "benchmark"})
    model: Any = type(name, (models.Model,), {**fields, "Meta": meta, "__module__": __name__})
    with connection.schema_editor() as editor:
        editor.create_model(model)
    model.objects.bulk_create(model(name=f"Product {number}") for number in range(size))
    return model.objects


@contextmanager
def _without_listening() -> Iterator[None]:
    """Django's saves and compilers as they are where nothing is registered."""
    with ExitStack() as stack:
        for kind in (models.Model, compiler.SQLInsertCompiler, compiler.SQLUpdateCompiler):
            for name, method in list(vars(kind).items()):
                if name.startswith(("execute", "save_base")) and hasattr(method, "__wrapped__"):
                    stack.enter_context(patch.object(kind, name, method.__wrapped__))
        yield


def _name() -> str:
    return f"Renamed {next(_numbers)}"


def _seconds(write: Callable[[], object], times: int = 1) -> float:
    began = time.perf_counter()
    for _ in range(times):
        write()
    return (time.perf_counter() - began) / times


def measure(size: int) -> None:
    from autocomplete_app import mirror, public, sync

    plain, mirrored, tenants = (_table(name, size) for name in ("Plain", "Mirrored", "Tenant"))
    public.register(mirrored.model, title="name")

    def fill() -> None:
        public.sync(mirrored.model)
        sync.catch_up()

    def check(rolling: mirror.rolling.RollingCheck) -> None:
        while rolling.step():
            pass

    print(f"First sync of {size:,} rows, with the index: {_seconds(fill):.1f} s")
    for rolling in (mirror.rolling.departures, mirror.rolling.changes):
        print(f"Rolling check for {rolling.__name__}: {_seconds(partial(check, rolling())):.1f} s")
    public.register(tenants.model, title="name", collection=lambda row: row.team, private=True)
    public.sync(tenants.filter(pk__lte=MANY))
    sync.catch_up()

    def add(rows: Any) -> object:
        return rows.bulk_create(rows.model(name=_name()) for _ in range(100))

    writes: list[tuple[str, Any, Callable[[Any], object], int]] = [
        ("Unregistered: save", plain, lambda r: r.model(pk=1, name=_name()).save(), 2000),
        ("Unregistered: update", plain, lambda r: r.filter(pk=1).update(name=_name()), 2000),
        ("save, unchanged", mirrored, lambda r: r.model(pk=2, name="Same").save(), 100),
        ("save, renamed", mirrored, lambda r: r.model(pk=1, name=_name()).save(), 100),
        ("update of one row", mirrored, lambda r: r.filter(pk=1).update(name=_name()), 100),
        ("bulk_create of 100", mirrored, add, 5),
        (f"update of {MANY:,}", mirrored, lambda r: r.filter(pk__lte=MANY).update(team=1), 1),
        (
            f"update of {MANY:,} to another tenant",
            tenants,
            lambda rows: rows.filter(pk__lte=MANY).update(team=next(_numbers)),
            1,
        ),
    ]
    for label, rows, write, times in writes:
        turns = []
        for _ in range(TURNS):
            with _without_listening():
                alone = _seconds(partial(write, plain), times)
            turns.append((alone, _seconds(partial(write, rows), times)))
            while mirror.chores():
                pass
        alone, watched = (statistics.median(side) for side in zip(*turns, strict=True))
        print(f"{label}: {alone * 1e3:.3f} ms, {watched * 1e3:.3f} ms, {watched / alone:.2f} x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    size = parser.parse_args().rows
    with temporary_install():
        measure(size)
