"""The processor time that each part spends on a request, on PostgreSQL.

    python -m benchmarks.peers.costs postgres://USER@127.0.0.1/EMPTY_DATABASE

Processes are told apart by name, so no other Redis, PostgreSQL or nginx may be under load.
"""

import argparse
import os
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from .catalogue import Catalogue
from .drive import Load, drive
from .proxy import Proxy
from .systems import Product

PARTS = {
    "Web": ("granian",),
    "Redis": ("valkey-server", "redis-server"),
    "PostgreSQL": ("postgres",),
    "Worker": ("autocomplete_worker",),
    "nginx": ("nginx",),
}


def microseconds() -> Counter[str]:
    """Time spent so far by each part, and by its processes that have ended."""
    spent: Counter[str] = Counter()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_text().replace(":", "\0").split("\0")
            names = {Path(word).name for word in words[:5]}
            ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
            for part, programs in PARTS.items():
                if names.intersection(programs) and int(process.name) != os.getpid():
                    spent[part] += sum(map(int, ticks)) * 1_000_000 // os.sysconf("SC_CLK_TCK")
    return spent


def report(name: str, product: Product, catalogue: Catalogue, selections: float) -> None:
    before = microseconds()
    run = drive(Load(product, catalogue, selections), 10)
    spent = microseconds() - before
    costs = " | ".join(f"{spent[part] / run['requests']:,.0f}" for part in PARTS)
    print(f"| {name} | {costs} | {run['rate']:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database_url")
    parser.add_argument("--titles", type=int, default=1_000_000, help="default: %(default)s")
    options = parser.parse_args()
    catalogue = Catalogue(options.titles)
    with tempfile.TemporaryDirectory(prefix="costs-") as folder:
        product = Product(Path(folder) / "product", Path())
        product.settings["DATABASE_URL"] = options.database_url
        columns = [*PARTS, "Requests/s"]
        print(f"| Microseconds | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
        with product.running():
            product.load(catalogue)
            drive(Load(product, catalogue), 10)
            product.check_ids(catalogue)
            report("A suggestion", product, catalogue, 0)
            with (proxy := Proxy(Path(folder) / "proxy", product)).running():
                report("and through nginx", proxy, catalogue, 0)
            report("A selection", product, catalogue, 1)
        for processes in (1, 4, 30):
            found = product.run("benchmarks.peers.batches", processes)
            print(f"Processes: {processes}. Stamped commits a second: {found:,.0f}")


if __name__ == "__main__":
    main()
