"""Child processes that never outlive their parent, even when that is killed with SIGKILL."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class Child:
    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        # The guard leads a new process group, and kills it when our end of its pipe closes.
        self.guard = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            process_group=0,
        )
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, process_group=self.guard.pid, **options
        )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def stop(self, patience: float = 10, how: int = signal.SIGTERM) -> None:
        """Ask it to stop, then kill whatever is left of it and of its own children."""
        self.process.send_signal(how)
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            pass
        finally:
            self.guard.communicate()
            self.process.wait()


def python(module: str, *arguments: object) -> list[str]:
    """The command that runs a module, whatever files the working directory holds."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def python_environment(**variables: str) -> dict[str, str]:
    """Our environment, in which a child can import this package."""
    paths = [str(Path(__file__).resolve().parent.parent), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths)), **variables}
