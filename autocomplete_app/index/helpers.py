"""Processes that run functions for a large build, so that it uses every core.

They are started afresh and end with their pipes. `multiprocessing` would fork a process that has
threads or else run the site's main script again, and its workers outlive a parent that is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_Pipes = tuple[IO[bytes], IO[bytes]]

# With more, the process that feeds them cannot keep up.
MAX_HELPERS = 4
# Up to so many titles, starting them takes longer than they save.
HELPED_TITLES = 30_000


def python_program() -> str:
    """This environment's Python, or "" if it has none. Under uWSGI, `sys.executable` is not it."""
    programs = Path(sys.executable or ""), Path(sys.prefix, "bin", "python3")
    return next(
        (str(p) for p in programs if p.name.lower().startswith("python") and p.exists()), ""
    )


def start_module(name: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [python_program(), "-m", name, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the parent alone.
        **options,
    )


class Helpers(ExitStack):
    """Until `start`, this process does the work itself."""

    def __init__(self) -> None:
        super().__init__()
        self._idle, self._busy = deque[_Pipes](), deque[_Pipes]()

    def start(self) -> None:
        cores = os.cpu_count() or 1
        if cores > 1 and python_program() and not (self._idle or self._busy):
            self._idle.extend(self._start_one() for _ in range(min(cores, MAX_HELPERS)))

    def _start_one(self) -> _Pipes:
        process = start_module(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.enter_context(process)
        self.callback(process.kill)
        assert process.stdin and process.stdout
        return process.stdin, process.stdout

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As the built-in `map`, but some items ahead."""
        for item in items:
            if not (self._idle or self._busy):
                yield function(item)
                continue
            results = [] if self._idle else [self._oldest_result()]
            _put((function, item), self._idle[0][0])
            self._busy.append(self._idle.popleft())
            yield from results
        while self._busy:
            yield self._oldest_result()

    def _oldest_result(self) -> Any:
        self._idle.append(pipes := self._busy.popleft())
        return pickle.load(pipes[1])


def _put(value: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


if __name__ == "__main__":
    gc.set_threshold(200_000)  # Collecting as often as usual would take a fifth of the time.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            function, item = pickle.load(sys.stdin.buffer)
            _put(function(item), sys.stdout.buffer)
    os._exit(0)  # Without flushing a pipe that may be broken.
