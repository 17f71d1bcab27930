"""Drive a system with wrk, on a stream that is never repeated."""

import json
import os
import random
import subprocess
import sys
import time
from functools import cache
from ipaddress import IPv4Address
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from autocomplete_app.text.folding import fold

from .catalogue import Catalogue
from .systems import System

SAMPLES, TURNS = 1000, 7
# So that what a system does after its turn does not fall into the next one's.
REST_SECONDS = 1


class Load(NamedTuple):
    system: System
    catalogue: Catalogue
    # The share of the requests that are selections.
    selections: float = 0
    connections: int = 16
    # Titles a second that are edited meanwhile.
    edits: int = 0


# Every run has a stream of its own, or its selections would be repeats of another's.
_seeds = count(100)


def drive(load: Load, seconds: int) -> dict[str, float]:
    """wrk cannot time suggestions apart from selections, so one of the connections does that."""
    system, seed = load.system, next(_seeds)
    draw, lines = random.Random(-seed), []
    path = cache(system.path)
    for title_id, typed in load.catalogue.keystrokes(seconds * system.most_per_second, seed):
        if draw.random() < load.selections:
            target, body = system.selection(load.catalogue, title_id, typed)
            lines.append(f"{target}\t{json.dumps(body)}\t{IPv4Address(draw.getrandbits(32))}\n")
        else:
            lines.append(f"{path(typed)}\n")
    cut = len(lines) // 8
    with system.editing(load.catalogue, load.edits, seed):
        runs = [
            _start(system, lines[cut:], seconds, load.connections - 1),
            _start(system, lines[:cut], seconds, 1),
        ]
        most, one = (
            json.loads(r.communicate(timeout=seconds + 120)[0].splitlines()[-1]) for r in runs
        )
    if errors := most["errors"] + one["errors"]:
        raise SystemExit(f"{system.name} failed {errors} requests.")
    times = sorted(one["times"]) or [0]
    return {
        "rate": most["rate"] + one["rate"],
        "requests": most["requests"] + one["requests"],
        "p50_ms": times[len(times) // 2],
        "p99_ms": times[int(len(times) * 0.99)],
        "p99_all_ms": most["p99_ms"],
    }


def warm_up(load: Load) -> None:
    """By requests and not by seconds, as a Java server compiles what it has run often."""
    requests = 0.0
    while requests < load.system.warm_after:
        requests += drive(load, 10)["requests"]


def _start(
    system: System, lines: list[str], seconds: int, connections: int
) -> "subprocess.Popen[bytes]":
    stream, script = (
        system.folder.parent / f"stream{connections}.txt",
        Path(__file__).with_name("stream.lua"),
    )
    stream.write_text("".join(lines))
    flags = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"-s{script}"]
    command = ["wrk", *flags, f"http://127.0.0.1:{system.port}", "--", str(stream)]
    variables = os.environ | ({"TIMED": "1"} if connections == 1 else {})
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=variables)


def take_turns(loads: dict[str, Load], seconds: int) -> dict[str, dict[str, float]]:
    """Each load's median figures. A shared machine's speed drifts, and turns spread that evenly."""
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in loads}
    for _ in range(TURNS):
        for name, load in loads.items():
            runs[name].append(drive(load, seconds))
            time.sleep(REST_SECONDS)
    print(json.dumps(runs), file=sys.stderr)
    return {
        name: {key: median(run[key] for run in found) for key in found[0]}
        for name, found in runs.items()
    }


def check_answers(system: System, catalogue: Catalogue) -> dict[str, float]:
    """The shares of a sample with a suggestion, and with one that holds the first typed word."""
    answered = fitting = 0
    for _, typed in catalogue.keystrokes(SAMPLES, seed=99):
        titles = system.titles(system.ask("GET", system.path(typed)))
        answered += bool(titles)
        fitting += any(fold(typed).partition(" ")[0] in fold(title) for title in titles)
    if fitting < 0.97 * SAMPLES:
        raise SystemExit(f"{system.name} answered only {fitting} of {SAMPLES} samples well.")
    return {"answered": answered / SAMPLES, "fitting": fitting / SAMPLES}
