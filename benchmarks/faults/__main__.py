"""Break `serve` at random while it is in use, and check its promises. Linux only.

The seed fixes the titles and the order of the faults, but not how they fall among the requests.
It stops at the first violation, and then exits with 1.
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from .bugs import BUGS
from .install import Install
from .record import Record
from .rounds import Run


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    add = parser.add_argument
    add("--faults", type=int, default=1000)
    add("--seed", type=int, default=1)
    add("--titles", type=int, default=2000)
    add("--postgres", action="store_true", help="start a PostgreSQL, in place of SQLite")
    add("--plant", choices=BUGS, default="", help="put a bug in the site, for the run to catch")
    add("--minutes", type=float, default=60, help="give up after so long")
    options = parser.parse_args()
    deadline = time.monotonic() + 60 * options.minutes
    with ExitStack() as stack:
        install = Install(stack, postgres=options.postgres, bug=options.plant)
        run = Run(install, options.seed, options.titles)
        record = run.record
        while (left := options.faults - record.faults.total()) > 0 and not record.violations:
            if time.monotonic() > deadline:
                print(f"Out of time, with {left} faults to go.")
                return 1
            backup = run.back_up() if run.rounds % 3 == 0 and not options.postgres else None
            run.round(left - 1 if backup and left > 1 else left)
            run.pause()
            if backup and record.faults.total() < options.faults and not record.violations:
                run.restore(backup)
            seconds = time.monotonic() - record.began
            print(
                f"Round {run.rounds}: {record.faults.total()} faults, {seconds:.0f} s", flush=True
            )
        run.finish()
        if record.violations:
            _report_violations(record, install)
            return 1
    _report(record)
    return 0


def _report(record: Record) -> None:
    counts, delays = record.counts, record.delays
    for name, count in record.faults.most_common():
        print(f"{count:>8,}  {name}")
    print(f"{record.faults.total():>8,}  faults, {counts['overlapping']:,} of them during another")
    for name in ("writes acknowledged", "writes refused", "requests cut"):
        print(f"{counts[name]:>8,}  {name}")
    for name in ("whole lists", "limited lists", "lists refused"):
        print(f"{counts[name]:>8,}  {name}")
    print(f"{counts['lists in pauses']:>8,}  of the whole ones were asked in pauses")
    print(f"{len(delays):>8,}  blocks; the slowest was served for {max(delays, default=0):.2f} s")
    print(f"{counts['blocks excused']:>8,}  blocks over a second, while the server lacked a core")
    print(f"The slowest return to health took {counts['slowest healing']} s. No violation.")


def _report_violations(record: Record, install: Install) -> None:
    kept = Path(tempfile.mkdtemp(prefix="faults-"))
    for number, site in enumerate(install.sites):
        for log in site.folder.glob("*.log"):
            shutil.copy(log, kept / f"{number}-{log.name}")
    print("The faults of this round:", *record.timeline(), sep="\n  ")
    print(f"Violations: {len(record.violations)}", *record.violations[:10], sep="\n  ")
    started = time.strftime("%X", time.localtime(time.time() - time.monotonic() + record.began))
    print(f"Seconds count from {started}. The logs are in {kept}.")


if __name__ == "__main__":
    sys.exit(main())
