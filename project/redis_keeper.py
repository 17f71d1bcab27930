"""The process that keeps a data folder's private Redis running for as long as anyone uses it.

`serve` and each command hold a shared lock on `redis.users`. They may start, end or be killed in
any order: the keeper stops Redis when it can have that lock for itself.
"""

import sys
import threading
import time
from pathlib import Path

from .children import Child
from .folder import locked, socket_path

USERS, KEEPER, SNAPSHOT, LOG = "redis.users", "redis.keeper", "redis.rdb", "redis.log"


def keep(program: str, folder: Path) -> None:
    unused = threading.Event()

    def await_last_user() -> None:
        # Held until we exit, so that a newcomer never meets a Redis that is stopping.
        with locked(folder / USERS):
            unused.set()
            threading.Event().wait()

    with locked(folder / KEEPER):
        threading.Thread(target=await_last_user, daemon=True).start()
        (folder / LOG).write_text("")
        while not unused.is_set():
            server = _start(program, folder)
            while server.running and not unused.wait(0.1):
                pass
            server.stop(patience=30)
            if server.process.returncode > 0:
                # It refused to start, most likely on a snapshot that it cannot read.
                (folder / SNAPSHOT).unlink(missing_ok=True)
                time.sleep(0.5)


def _start(program: str, folder: Path) -> Child:
    for unfinished in folder.glob("temp-*.rdb"):
        unfinished.unlink()
    options = {
        "port": "0",
        "unixsocket": str(socket_path(folder)),
        "unixsocketperm": "600",
        "pidfile": "redis.pid",
        # The snapshot only spares the next start a rebuild.
        "dbfilename": SNAPSHOT,
        "save": "3600 1",
        "stop-writes-on-bgsave-error": "no",
        "shutdown-on-sigterm": "force",
        "loglevel": "warning",
        # Otherwise Redis overwrites its command line, which tells an operator whose it is.
        "set-proc-title": "no",
    }
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    with (folder / LOG).open("a") as log:
        return Child([program, *words], cwd=folder, stdout=log, stderr=log)


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]))
