"""Start, load and ask each system, on loopback."""

import json
import os
import random
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote

from redis import Redis

from project.children import Child, python, python_environment
from project.folder import socket_path

from .catalogue import Catalogue

EDITS_PER_REQUEST = 100


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class System(ABC):
    name: str
    health: str
    # A load's stream is long enough for this many requests a second.
    most_per_second = 20_000
    # It runs at its full speed after about so many requests.
    warm_after = 100_000

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.programs, self.port = folder, programs, free_port()
        self.headers: dict[str, str] = {}
        folder.mkdir(exist_ok=True)

    @abstractmethod
    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        """The server's command line, and options for `Popen`."""

    @abstractmethod
    def load(self, catalogue: Catalogue) -> dict[str, float]:
        """Time it from a prepared file or bodies until every title is suggested."""

    @abstractmethod
    def path(self, typed: str) -> str: ...

    @abstractmethod
    def titles(self, reply: Any) -> list[str]: ...

    def selection(self, catalogue: Catalogue, title_id: int, typed: str) -> tuple[str, object]:
        """The path and the body of a POST that stores a pick."""
        return "/api/v1/selections/", {"id": title_id, "query": typed}

    def editing(
        self, catalogue: Catalogue, per_second: int, seed: int
    ) -> AbstractContextManager[None]:
        """While it lasts, so many titles a second are edited."""
        return nullcontext()

    @contextmanager
    def running(self) -> Iterator[None]:
        command, options = self.command()
        with (self.folder / "output.log").open("a") as log:
            child = Child(command, cwd=self.folder, stdout=log, stderr=log, **options)
        try:
            for _ in range(900):
                with suppress(OSError, HTTPException):
                    if self.ask("GET", self.health).get("status") in ("ok", "available", "green"):
                        break
                if not child.running:
                    raise SystemExit((self.folder / "output.log").read_text()[-3000:])
                time.sleep(0.2)
            else:
                raise SystemExit(f"{self.name} did not become healthy.")
            yield
        finally:
            child.stop(60)

    def ask(self, method: str, path: str, body: object = None, kind: str = "json") -> Any:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=900)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request(
            method,
            path,
            data,
            self.headers | {"Content-Type": f"application/{kind}"} if data else {},
        )
        with connection.getresponse() as response:
            text = response.read()
        connection.close()
        if response.status >= 300:
            raise HTTPException(f"{self.name}: {response.status} {text[:300]!r}")
        return json.loads(text)


class Product(System):
    name, health, most_per_second = "This project", "/health/", 30_000

    def __init__(self, folder: Path, programs: Path) -> None:
        super().__init__(folder, programs)
        # The load generator stands for a proxy, so that each selection has a visitor of its own.
        self.settings = {"AUTOCOMPLETE_DATA_DIR": str(folder), "AUTOCOMPLETE_TRUSTED_PROXIES": "1"}

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        return self.module("project", "serve", "--port", self.port)

    def module(self, name: str, *arguments: object) -> tuple[list[str], dict[str, Any]]:
        return python(name, *arguments), {"env": python_environment(**self.settings)}

    def load(self, catalogue: Catalogue) -> dict[str, float]:
        catalogue.write_csv(file := self.folder / "titles.csv")
        began, path = time.perf_counter(), self.path(catalogue.last_typed())
        with ThreadPoolExecutor(1) as thread:
            command = thread.submit(self.run, "benchmarks.peers.peak", "autocomplete_import", file)
            while (reply := self.ask("GET", path)).get("limited") or not reply["suggestions"]:
                time.sleep(0.25)
            whole = time.perf_counter() - began
            peak = command.result()
        return {"seconds": whole, "command_seconds": time.perf_counter() - began, **peak}

    @contextmanager
    def editing(self, catalogue: Catalogue, per_second: int, seed: int) -> Iterator[None]:
        """A feed gives some of its 20,000 titles other names, through the token API."""
        if per_second and not self.headers:
            create = "User.objects.create_superuser('feed')"
            self.output("project", "shell", "-c", create)
            token = self.output("project", "autocomplete_token", "feed")
            self.headers = {"Authorization": f"Bearer {token}"}
        stop, draw = threading.Event(), random.Random(seed)

        def feed() -> None:
            due = time.monotonic()
            while per_second and not stop.wait(max(0, due - time.monotonic())):
                keys = draw.sample(range(20_000), EDITS_PER_REQUEST)
                rows = [{"key": str(key), "title": draw.choice(catalogue.titles)} for key in keys]
                self.ask("POST", "/api/v1/titles/bulk/", rows)
                due += EDITS_PER_REQUEST / per_second
            if per_second and time.monotonic() - due > 1:
                raise SystemExit("The feed has fallen behind its rate.")

        with ThreadPoolExecutor(1) as thread:
            feeding = thread.submit(feed)
            try:
                yield
            finally:
                stop.set()
            feeding.result()

    def local_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.glob("autocomplete-index-*/pack"))

    def check_ids(self, catalogue: Catalogue) -> None:
        """Or selections would pick other titles than the ones that were typed."""
        rows = self.ask("GET", self.path(catalogue.titles[-1]))["suggestions"]
        if len(catalogue.titles) not in (row["id"] for row in rows):
            raise SystemExit(f"{self.name} has not numbered the titles as the catalogue does.")

    def redis_bytes(self) -> int:
        with Redis(unix_socket_path=str(socket_path(self.folder))) as client:
            return int(client.info("memory")["used_memory"])

    def run(self, module: str, *arguments: object) -> Any:
        """Run a module on the same data. It prints JSON as its last line."""
        return json.loads(self.output(module, *arguments))

    def output(self, module: str, *arguments: object) -> str:
        command, options = self.module(module, *arguments)
        return (
            str(subprocess.check_output(command, text=True, **options)).strip().rpartition("\n")[2]
        )

    def path(self, typed: str) -> str:
        return f"/api/v1/suggestions/?q={quote(typed, safe='')}"

    def titles(self, reply: Any) -> list[str]:
        return [row["title"] for row in reply["suggestions"]]


class PlainSite(Product):
    """Django's own WSGI application with all its middleware. `serve` must run on the same data."""

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        self.settings["DJANGO_SETTINGS_MODULE"] = "project.settings"
        application = ["django.core.wsgi:get_wsgi_application", "--factory", "--interface=wsgi"]
        size = [f"--workers={os.cpu_count()}", "--blocking-threads=4", "--backpressure=4096"]
        return self.module("granian", *application, *size, f"--port={self.port}")
