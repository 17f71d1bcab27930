"""Drive a system with wrk, on a stream that is never repeated."""

import json
import random
import subprocess
import sys
from ipaddress import IPv4Address
from pathlib import Path
from statistics import median
from typing import NamedTuple

from autocomplete_app.text.folding import fold

from .catalogue import Catalogue
from .systems import System

SAMPLES, TURNS = 1000, 9


class Load(NamedTuple):
    system: System
    catalogue: Catalogue
    # The share of the requests that are selections.
    selections: float = 0
    connections: int = 16


def drive(load: Load, seconds: int, seed: int) -> dict[str, float]:
    system, catalogue, selections, connections = load
    draw, paths = random.Random(-seed), dict[str, str]()
    stream = system.folder.parent / "stream.txt"
    with stream.open("w") as file:
        for title_id, typed in catalogue.keystrokes(seconds * system.most_per_second, seed):
            if draw.random() < selections:
                body = json.dumps({"id": title_id, "query": typed})
                visitor = IPv4Address(draw.getrandbits(32))
                print("/api/v1/selections/", body, visitor, sep="\t", file=file)
            else:
                print(paths.get(typed) or paths.setdefault(typed, system.path(typed)), file=file)
    script = Path(__file__).with_name("stream.lua")
    flags = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"-s{script}"]
    command = ["wrk", *flags, f"http://127.0.0.1:{system.port}", "--", str(stream)]
    output = subprocess.check_output(command, timeout=seconds + 120)
    figures: dict[str, float] = json.loads(output.splitlines()[-1])
    if figures["errors"]:
        raise SystemExit(f"{system.name} failed some requests: {figures}")
    return figures


def take_turns(loads: dict[str, Load], seconds: int) -> dict[str, dict[str, float]]:
    """Each load's median figures. A shared machine's speed drifts, and turns spread that evenly."""
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in loads}
    for turn in range(TURNS):
        for name, load in loads.items():
            runs[name].append(drive(load, seconds, (20 if load.selections else 10) + turn))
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
