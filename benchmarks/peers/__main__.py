"""Load the same titles into the product and each peer in turn, and drive each with wrk.

It needs Linux, wrk, and a folder into which conda-forge's meilisearch and opensearch are installed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from . import report
from .catalogue import Catalogue
from .drive import check_answers, drive
from .engines import Meilisearch, OpenSearch, OpenSearchStarts
from .systems import Product, System

SMALL, LOOKUPS, TURNS = 10_000, 20_000, 5


def measure(system: System, catalogue: Catalogue, options: argparse.Namespace) -> dict[str, Any]:
    print(f"Measuring {system.name}", file=sys.stderr)
    figures: dict[str, Any] = {"load": system.load(catalogue)}
    drive(system, catalogue, options.warm_up, seed=1)
    figures["read"] = drive(system, catalogue, options.seconds, seed=2)
    return {**figures, "answers": check_answers(system, catalogue)}


def alternate(product: Product, catalogue: Catalogue, seconds: int) -> list[dict[str, float]]:
    """Mean figures without and with selections, in turns, so that a machine's moods hit both."""
    runs = [
        drive(product, catalogue, max(1, seconds // TURNS), seed=10 + n, selections=n % 2 * 0.05)
        for n in range(2 * TURNS)
    ]
    return [{name: fmean(run[name] for run in runs[n::2]) for name in runs[0]} for n in (0, 1)]


def lookups(product: Product, catalogue: Catalogue) -> Any:
    keystrokes = catalogue.keystrokes(LOOKUPS, seed=3)
    file = product.folder / "keystrokes.json"
    file.write_text(json.dumps([(catalogue.titles[id - 1], typed) for id, typed in keystrokes]))
    return product.run("benchmarks.peers.lookups", file)


def measure_product(folder: Path, catalogue: Catalogue, options: argparse.Namespace) -> Any:
    product = Product(folder / "product", options.peers)
    with product.running():
        figures = measure(product, catalogue, options)
        figures["plain"], figures["mixed"] = alternate(product, catalogue, options.seconds)
        figures["lookups"] = lookups(product, catalogue)
    product.settings["AUTOCOMPLETE_ANSWER_CACHE"] = "0"
    with product.running():
        drive(product, catalogue, 3, seed=1)
        figures["uncached"] = drive(product, catalogue, options.seconds, seed=2)
    small, few = Product(folder / "small", options.peers), Catalogue(SMALL)
    with small.running():
        figures["small_load"] = small.load(few)
        figures["small_lookups"] = lookups(small, few)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("peers", type=lambda path: Path(path).resolve(), help="the peers' folder")
    parser.add_argument("--titles", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--warm-up", type=int, default=60, help="seconds; default: %(default)s")
    parser.add_argument("--seconds", type=int, default=30, help="default: %(default)s")
    parser.add_argument("--chart", type=Path, help="write an SVG chart to this file")
    options = parser.parse_args()
    catalogue = Catalogue(options.titles)
    with tempfile.TemporaryDirectory(prefix="peers-") as name:
        figures = {Product.name: measure_product(Path(name), catalogue, options)}
        for engine in (Meilisearch, OpenSearch, OpenSearchStarts):
            print(json.dumps(figures), file=sys.stderr)
            system = engine(Path(name) / engine.__name__, options.peers)
            with system.running():
                figures[engine.name] = measure(system, catalogue, options)
    print(json.dumps(figures), file=sys.stderr)
    print(report.tables(*figures.values()))
    if options.chart:
        options.chart.write_text(report.chart(*figures.values()))


if __name__ == "__main__":
    main()
