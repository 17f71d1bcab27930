"""A million titles in 1,000 collections, beside the same in one. It needs Linux and wrk."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from pathlib import Path

from . import report
from .catalogue import Catalogue
from .drive import Load, drive, take_turns
from .systems import Product

WARM_UP_SECONDS = 10


class Tenants(Catalogue):
    """Titles are dealt out in turn. A keystroke begins with the name of its title's collection."""

    collections = 1

    def rows(self) -> Iterator[Sequence[object]]:
        for id, row in enumerate(super().rows()):
            yield [*row, f"shop{id % self.collections}" if id else "collection"]

    def last_typed(self) -> str:
        return f"shop{len(self.titles) % self.collections} {self.titles[-1]}"

    def keystrokes(self, count: int, seed: int) -> list[tuple[int, str]]:
        asked = super().keystrokes(count, seed)
        return [(id, f"shop{id % self.collections} {typed}") for id, typed in asked]


class Shops(Product):
    def path(self, typed: str) -> str:
        collection, _, text = typed.partition(" ")
        return f"{super().path(text)}&collection={collection}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers.tenants", description=__doc__)
    parser.add_argument("--titles", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--seconds", type=int, default=4, help="of each turn; default: %(default)s")
    options = parser.parse_args()
    titles, loads = Tenants(options.titles), {}
    with tempfile.TemporaryDirectory(prefix="tenants-") as folder, ExitStack() as stack:
        for count in (1, 1000):
            catalogue = copy(titles)
            catalogue.collections = count
            shops = Shops(Path(folder, str(count)), Path())
            stack.enter_context(shops.running())
            seconds = shops.load(catalogue)["seconds"]
            local, redis = (n / options.titles for n in (shops.local_bytes(), shops.redis_bytes()))
            print(
                f"In {count}: {seconds:.0f} s; bytes a title: {local:.0f} local, {redis:.0f} Redis"
            )
            loads[f"In {count}"] = Load(shops, catalogue)
            drive(loads[f"In {count}"], WARM_UP_SECONDS)
        print(report.table(take_turns(loads, options.seconds)))


if __name__ == "__main__":
    main()
