"""Load the same titles into the product and each peer in turn, and drive each with wrk.

It needs Linux, wrk, and a folder into which conda-forge's meilisearch and opensearch are installed.
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from . import report
from .catalogue import Catalogue
from .drive import Load, check_answers, drive, take_turns, warm_up
from .engines import Meilisearch, OpenSearch, OpenSearchStarts
from .systems import PlainSite, Product, System

COLD_SECONDS, SELECTIONS, EDITS = 10, 0.05, 100
Figures = dict[str, Any]


def prepare(stack: ExitStack, load: Load, beside: System | None = None) -> dict[str, float]:
    """Load a system, restart it, time its first seconds and warm it, while the others are idle.

    What runs `beside` it keeps its Redis alive through the restart.
    """
    system = load.system
    print(f"Preparing {system.name}", file=sys.stderr)
    with system.running():
        figures = system.load(load.catalogue)
        if beside:
            stack.enter_context(beside.running())
    stack.enter_context(system.running())
    figures |= {f"cold_{key}": value for key, value in drive(load, COLD_SECONDS).items()}
    figures |= check_answers(system, load.catalogue)
    print(json.dumps(figures), file=sys.stderr)
    warm_up(load)
    return figures


def measure(folder: Path, stack: ExitStack, options: argparse.Namespace) -> Figures:
    catalogue = Catalogue(options.titles)
    ours, redis_only = (Product(folder / name, options.peers) for name in ("ours", "redis"))
    plain = PlainSite(folder / "plain", options.peers)
    redis_only.settings = {**ours.settings, "AUTOCOMPLETE_LOCAL_INDEX": "false"}
    redis_only.settings["AUTOCOMPLETE_MATCH"] = "start"
    plain.settings = dict(ours.settings)
    started = {ours.name: prepare(stack, Load(ours, catalogue), redis_only)}
    ours.check_ids(catalogue)
    sizes = {
        "redis": ours.redis_bytes() / options.titles,
        "local": ours.local_bytes() / options.titles,
    }
    stack.enter_context(plain.running())
    drive(Load(plain, catalogue), COLD_SECONDS)
    loads = {
        report.MIXED: Load(ours, catalogue, SELECTIONS),
        report.READ_ONLY: Load(ours, catalogue),
        report.PLAIN: Load(plain, catalogue),
        "from Redis alone, starts only": Load(redis_only, catalogue),
    }
    suggester = OpenSearch(folder / "suggester", options.peers)
    others = (one(folder / one.__name__, options.peers) for one in (OpenSearchStarts, Meilisearch))
    for system in (suggester, *others):
        loads[system.name] = Load(system, catalogue)
        started[system.name] = prepare(stack, loads[system.name])
    figures = {"started": started, "bytes": sizes, "loads": take_turns(loads, options.seconds)}

    # These come last, as they leave OpenSearch more segments, and us more packs.
    suggester.show_updates()
    drive(updating := Load(suggester, catalogue, SELECTIONS), 2 * COLD_SECONDS)
    writes = {
        report.UPDATING: updating,
        **{name: loads[name] for name in (report.MIXED, report.READ_ONLY)},
    }
    writes[report.EDITED] = Load(ours, catalogue, edits=EDITS)
    return {**figures, "writes": take_turns(writes, options.seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("peers", type=lambda path: Path(path).resolve(), help="the peers' folder")
    add("--titles", type=int, default=1_000_000, help="default: %(default)s")
    add("--seconds", type=int, default=5, help="of each turn; default: %(default)s")
    add("--chart", type=Path, help="write an SVG chart to this file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="peers-") as folder, ExitStack() as stack:
        figures = measure(Path(folder), stack, options)
        print(json.dumps(figures), file=sys.stderr)
    print(report.tables(figures))
    if options.chart:
        options.chart.write_text(report.chart(figures["loads"]))


if __name__ == "__main__":
    main()
