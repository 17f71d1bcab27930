"""Load the same titles into the product and each peer in turn, and drive each with wrk.

It needs Linux, wrk, and a folder into which conda-forge's meilisearch and opensearch are installed.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from . import report
from .catalogue import Catalogue
from .drive import check_answers, drive
from .engines import Meilisearch, OpenSearch, OpenSearchStarts
from .systems import Product, System

SMALL, TURNS, LOOKUPS_A_TURN = 10_000, 5, 5000
Figures = dict[str, Any]


def prepare(stack: ExitStack, system: System, catalogue: Catalogue, warm_up: int) -> Figures:
    """Start, load, check and warm a system, while the others stand idle."""
    print(f"Preparing {system.name}", file=sys.stderr)
    stack.enter_context(system.running())
    figures = {"load": system.load(catalogue), "answers": check_answers(system, catalogue)}
    print(json.dumps(figures), file=sys.stderr)
    drive(system, catalogue, warm_up, seed=1)
    return figures


def take_turns(
    loads: dict[str, tuple[System, float]], catalogue: Catalogue, seconds: int
) -> Figures:
    """Each load's median figures. A shared machine's speed drifts, and turns spread that evenly."""
    runs: dict[str, list[Figures]] = {name: [] for name in loads}
    for turn in range(TURNS):
        for name, (system, selections) in loads.items():
            seed = (20 if selections else 10) + turn
            runs[name].append(drive(system, catalogue, seconds, seed, selections))
    print(json.dumps(runs), file=sys.stderr)
    return {
        name: {key: median(run[key] for run in found) for key in found[0]}
        for name, found in runs.items()
    }


def time_lookups(installs: dict[str, tuple[Product, Catalogue]]) -> Figures:
    """For each install and kind of lookup, the p99 in milliseconds."""
    times: dict[str, list[float]] = defaultdict(list)
    for turn in range(TURNS):
        for name, (product, catalogue) in installs.items():
            asked = catalogue.keystrokes(LOOKUPS_A_TURN, seed=30 + turn)
            file = product.folder / "keystrokes.json"
            file.write_text(json.dumps([(catalogue.titles[id - 1], typed) for id, typed in asked]))
            for kind, found in product.run("benchmarks.peers.lookups", file).items():
                times[f"{name} {kind}"] += found
    return {name: quantiles(found, n=100)[98] for name, found in times.items()}


def measure(folder: Path, stack: ExitStack, options: argparse.Namespace) -> Figures:
    catalogue, few = Catalogue(options.titles), Catalogue(SMALL)
    ours, small, uncached = (Product(folder / name, options.peers) for name in "abc")
    engines = (Meilisearch, OpenSearch, OpenSearchStarts)
    peers = [engine(folder / engine.__name__, options.peers) for engine in engines]
    figures: Figures = {"small": prepare(stack, small, few, 1)}
    for system in (ours, *peers):
        figures[system.name] = prepare(stack, system, catalogue, options.warm_up)
    figures["lookups"] = time_lookups({"all": (ours, catalogue), "small": (small, few)})
    uncached.settings = {**ours.settings, "AUTOCOMPLETE_ANSWER_CACHE": "0"}
    stack.enter_context(uncached.running())
    loads: dict[str, tuple[System, float]] = {
        ours.name: (ours, 0),
        "with 5% selections": (ours, 0.05),
        "with the answer cache off": (uncached, 0),
        **{peer.name: (peer, 0) for peer in peers},
    }
    figures["redis_bytes"] = ours.redis_bytes() / options.titles
    figures["loads"] = take_turns(loads, catalogue, options.seconds)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("peers", type=lambda path: Path(path).resolve(), help="the peers' folder")
    parser.add_argument("--titles", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--warm-up", type=int, default=60, help="seconds; default: %(default)s")
    parser.add_argument("--seconds", type=int, default=6, help="of each turn; default: %(default)s")
    parser.add_argument("--chart", type=Path, help="write an SVG chart to this file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="peers-") as folder, ExitStack() as stack:
        figures = measure(Path(folder), stack, options)
        print(json.dumps(figures), file=sys.stderr)
    print(report.tables(figures))
    if options.chart:
        options.chart.write_text(report.chart(figures["loads"]))


if __name__ == "__main__":
    main()
