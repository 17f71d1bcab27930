"""Drive a system with wrk, on a stream that is never repeated."""

import json
import random
import subprocess
from ipaddress import IPv4Address
from pathlib import Path

from autocomplete_app.text.folding import fold

from .catalogue import Catalogue
from .systems import System

CONNECTIONS = 16
SAMPLES = 1000


def drive(
    system: System, catalogue: Catalogue, seconds: int, seed: int, selections: float = 0
) -> dict[str, float]:
    draw, paths = random.Random(-seed), dict[str, str]()
    stream = system.folder.parent / "stream.txt"
    with stream.open("w") as file:
        for title_id, typed in catalogue.keystrokes(seconds * system.most_per_second, seed):
            if draw.random() < selections:
                body = json.dumps({"id": title_id, "query": typed})
                print(
                    "/api/v1/selections/",
                    body,
                    IPv4Address(draw.getrandbits(32)),
                    sep="\t",
                    file=file,
                )
            else:
                print(paths.get(typed) or paths.setdefault(typed, system.path(typed)), file=file)
    script = Path(__file__).with_name("stream.lua")
    flags = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=30s", f"-s{script}"]
    command = ["wrk", *flags, f"http://127.0.0.1:{system.port}", "--", str(stream)]
    output = subprocess.check_output(command, timeout=seconds + 120)
    figures: dict[str, float] = json.loads(output.splitlines()[-1])
    if figures["errors"]:
        raise SystemExit(f"{system.name} failed some requests: {figures}")
    return figures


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
