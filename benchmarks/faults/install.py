"""Three machines that run `serve`, their Redis and database, and ways to reach them."""

import json
import multiprocessing
import os
import random
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import psycopg

from tests.servers import Postgres, Redis
from tests.site import COUNT_ALL, Site

from .catalogue import Version
from .model import Stored

# On each machine. The last keeps no local index, and so answers from Redis or SQL.
WEB_PROCESSES = 2, 1, 1
# No fault lasts nearly so long, so a request that does has hung.
ANSWER_SECONDS = 30
TITLES, RULES, OUTBOX, STATE, AUDIT, INBOX, GENERATIONS = (
    f"autocomplete_app_{name}"
    for name in (
        "title",
        "blockrule",
        "change",
        "state",
        "audit",
        "waitingselections",
        "generation",
    )
)


class Install:
    def __init__(self, stack: ExitStack, *, postgres: bool, bug: str) -> None:
        for name in list(os.environ):
            if name.startswith(("AUTOCOMPLETE_", "REDIS_")) or name.endswith("DATABASE_URL"):
                del os.environ[name]
        self.redis = stack.enter_context(Redis())
        self.postgres = stack.enter_context(Postgres()) if postgres else None
        shared = {
            **COUNT_ALL,
            "AUTOCOMPLETE_HALF_LIFE_DAYS": "0",
            "AUTOCOMPLETE_METRICS_TOKEN": "faults",
            "REDIS_URL": self.redis.url,
            "DATABASE_URL": self.postgres.url if self.postgres else "",
            "PLANTED_BUG": bug,
        }
        # Each machine has its own folder for the local index. The first packs it as a large one.
        self.sites = [Site("serve", "--workers", str(n), **shared) for n in WEB_PROCESSES]
        self.site = self.sites[0]
        for site in self.sites:
            site.environment |= {
                "DJANGO_SETTINGS_MODULE": f"{__package__}.planted",
                "AUTOCOMPLETE_DATA_DIR": str(self.site.data),
                "AUTOCOMPLETE_LOCAL_INDEX_DIR": str(site.folder),
            }
        # Without the mark by which `Site` knows the processes of `serve`.
        os.environ.update({k: v for k, v in self.site.environment.items() if k != "TEST_SITE"})
        self._forks = multiprocessing.get_context("forkserver")
        self._forks.set_forkserver_preload([f"{__package__}.commands"])
        self.command_log = self.site.folder / "commands.log"
        stack.callback(self._close)
        self.site.environment["PACK_APART"] = "1"
        self.sites[-1].environment["AUTOCOMPLETE_LOCAL_INDEX"] = "false"
        for site in self.sites:
            site.start()
        self.site.run("User.objects.create_superuser('feed')")
        self.site.close_console()
        self._token = self.site.manage("autocomplete_token", "feed").stdout.strip()

    def _close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        for site in reversed(self.sites):
            site.stop()
            (site.folder / "output.log").unlink(missing_ok=True)  # Or `Site` would print it.
            site.__exit__()

    def connect(self) -> socket.socket:
        [site] = random.choices(self.sites, WEB_PROCESSES)
        return socket.create_connection(("127.0.0.1", site.port), ANSWER_SECONDS)

    def message(self, method: str, path: str, body: object = None) -> bytes:
        data = b"" if body is None else json.dumps(body).encode()
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(data)}\r\n\r\n"
        )
        return head.encode() + data

    def request(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """The status and JSON, on a new connection, which any web process may get.

        Raises `OSError` if there is no whole answer.
        """
        with self.connect() as connection, connection.makefile("rb") as stream:
            connection.sendall(self.message(method, path, body))
            head, is_whole, rest = stream.read().partition(b"\r\n\r\n")
        if not is_whole:
            raise ConnectionResetError
        if b"transfer-encoding: chunked" in head:
            if not rest.endswith(b"0\r\n\r\n"):
                raise ConnectionResetError
            rest = b"".join(rest.split(b"\r\n")[1::2])  # JSON holds no line break.
        try:
            return int(head[9:12]), json.loads(
                rest
            ) if b"application/json" in head and rest else None
        except ValueError:
            raise ConnectionResetError from None

    def command(self, *arguments: object) -> BaseProcess:
        process = self._forks.Process(target=_run, args=(self.command_log, *map(str, arguments)))
        process.start()
        return process

    @contextmanager
    def sql(self, seconds: float = ANSWER_SECONDS) -> Iterator[Any]:
        """A connection that commits each statement, and waits so long for a lock."""
        if self.postgres:
            connection: Any = psycopg.connect(self.postgres.url, autocommit=True)
            connection.execute(f"SET lock_timeout = {int(seconds * 1000)}")
        else:
            path = self.site.data / "db.sqlite3"
            connection = sqlite3.connect(path, seconds, isolation_level=None)
        with closing(connection):
            yield connection

    def select(self, query: str) -> list[Any]:
        with self.sql() as connection:
            return list(connection.execute(query).fetchall())

    def titles(self) -> dict[str, Stored]:
        columns = "key, id, picks_kept, blocked_by_id, hidden, title, url, category, popularity"
        return {
            key: Stored(id, Version(*fields)._replace(hidden=bool(hidden)), picks, bool(rule))
            for key, id, picks, rule, hidden, *fields in self.select(
                f"SELECT {columns} FROM {TITLES}"
            )
        }

    def rules(self) -> dict[str, int]:
        """Each rule's id, by its term."""
        return dict(self.select(f"SELECT term, id FROM {RULES}"))

    def web_processes(self) -> list[int]:
        server = self.processes("granian")
        return sorted(child for parent in server for child in children(parent) if child in server)

    def workers(self) -> list[int]:
        return self.processes("autocomplete_worker")

    def processes(self, containing: str) -> list[int]:
        return [process for site in self.sites for process in site.processes(containing)]

    def index_files(self, pattern: str) -> list[Path]:
        folders = (site.folder.glob(f"autocomplete-index-*/{pattern}") for site in self.sites)
        return sorted(path for paths in folders for path in paths)


def _run(log: Path, *arguments: str) -> None:
    import_module(f"{__package__}.commands").run(log, *arguments)


def send_signal(processes: list[int], number: int) -> bool:
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)
    return bool(processes)


def children(process: int) -> list[int]:
    found = []
    with suppress(OSError):
        for thread in Path(f"/proc/{process}/task").iterdir():
            with suppress(OSError):
                found += (thread / "children").read_text().split()
    return list(map(int, found))


def waits_for_cpu(processes: list[int]) -> dict[Path, float]:
    """For each thread, the seconds for which the kernel has kept it waiting for a core so far."""
    waits = {}
    for process in processes:
        with suppress(OSError):
            for thread in Path(f"/proc/{process}/task").iterdir():
                with suppress(OSError):
                    waits[thread] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return waits
