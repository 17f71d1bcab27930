"""Start, load and ask each system, on loopback."""

import json
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote

from redis import Redis

from project.children import Child, python, python_environment
from project.folder import socket_path

from .catalogue import Catalogue


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class System(ABC):
    name: str
    health: str
    # A load's stream is long enough for this many requests a second.
    most_per_second = 25_000

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder, self.programs, self.port = folder, programs, free_port()
        folder.mkdir()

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
        connection.request(method, path, data, {"Content-Type": f"application/{kind}"})
        with connection.getresponse() as response:
            text = response.read()
        connection.close()
        if response.status >= 300:
            raise HTTPException(f"{self.name}: {response.status} {text[:300]!r}")
        return json.loads(text)


class Product(System):
    name, health = "This project", "/health/"

    def __init__(self, folder: Path, programs: Path) -> None:
        super().__init__(folder, programs)
        # The load generator stands for a proxy, so that each selection has a visitor of its own.
        self.settings = {"AUTOCOMPLETE_DATA_DIR": str(folder), "AUTOCOMPLETE_TRUSTED_PROXIES": "1"}

    def command(self) -> tuple[Sequence[str | Path], dict[str, Any]]:
        command = python("project", "serve", "--port", self.port)
        return command, {"env": python_environment(**self.settings)}

    def load(self, catalogue: Catalogue) -> dict[str, float]:
        catalogue.write_csv(file := self.folder / "titles.csv")
        began = time.perf_counter()
        peak = self.run("benchmarks.peers.peak", "autocomplete_import", file)
        return {"seconds": time.perf_counter() - began, **peak}

    def redis_bytes(self) -> int:
        with Redis(unix_socket_path=str(socket_path(self.folder))) as client:
            return int(client.info("memory")["used_memory"])

    def run(self, module: str, *arguments: object) -> Any:
        """Run a module on the same data. It prints JSON as its last line."""
        environment = python_environment(**self.settings)
        output = subprocess.check_output(python(module, *arguments), env=environment)
        return json.loads(output.splitlines()[-1])

    def path(self, typed: str) -> str:
        return f"/api/v1/suggestions/?q={quote(typed, safe='')}"

    def titles(self, reply: Any) -> list[str]:
        return [row["title"] for row in reply["suggestions"]]
