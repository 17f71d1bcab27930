"""Real servers for tests, on loopback. Each is a context manager, and dies with the test run."""

import asyncio
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import rattler
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from project.children import Child
from project.folder import locked
from project.redis_program import find_server

_ports = random.SystemRandom()


def free_port():
    """Below the range that outgoing connections use, so that it stays free across a restart."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", _ports.randrange(12000, 32000))) as s,
        ):
            return s.getsockname()[1]


def until(condition, seconds=60, ignoring=()):
    """The first true value of `condition()`. The deadline only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
        except ignoring as error:
            value = error
        assert time.monotonic() < deadline, f"Still {value!r} after {seconds} s"
        time.sleep(0.05)


def program(name, *folders):
    """The path of a program that only some tests need."""
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


def old_release(package, version):
    """The folder of a program from conda-forge, which is installed once for each user."""

    async def install():
        machine, wanted = rattler.VirtualPackage.detect(), [f"{package}={version}"]
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "django-smart-autocomplete" / f"{package}-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with locked(prefix / "lock"):
        if not (prefix / "complete").exists():
            try:
                with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop in this one.
                    thread.submit(asyncio.run, install()).result()
            except Exception as error:
                pytest.skip(f"{package} {version} could not be installed: {error}")
            (prefix / "complete").touch()
    return prefix


class Server:
    """Subclasses give `command()` and `answers()`."""

    stop_signal = signal.SIGTERM
    child = None

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="autocomplete-", dir="/tmp"))
        self.port = free_port()
        self.options = {}

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def log(self):
        return (self.folder / "output.log").read_text()

    def start(self):
        with (self.folder / "output.log").open("a") as log:
            options = {"cwd": self.folder, **self.options}
            self.child = Child(self.command(), stdout=log, stderr=log, **options)

        def ready():
            assert self.child.running, self.log
            return self.answers()

        until(ready, 120, ignoring=(OSError, redis.RedisError))
        return self

    def stop(self, how=None):
        if self.child:
            self.child.stop(40, how or self.stop_signal)
            self.child = None

    def kill(self):
        self.stop(signal.SIGKILL)

    def freeze(self):
        self.child.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.child.process.send_signal(signal.SIGCONT)


class Redis(Server):
    """Configured by these lines. `client` uses a Unix socket, and `url` the TCP port."""

    stop_signal = signal.SIGKILL

    def __init__(self, *lines, password=None, sentinel=False, program=None):
        super().__init__()
        self.program = program
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.flags = ["--sentinel"] if sentinel else []
        self.client = redis.Redis(
            unix_socket_path=str(self.folder / "sock"),
            password=password,
            retry=Retry(NoBackoff(), 0),
        )
        base = [f"port {self.port}", "bind 127.0.0.1", f"unixsocket {self.folder}/sock"]
        base += [] if sentinel else ['save ""', "repl-diskless-sync-delay 0"]
        base += [f"requirepass {password}"] if password else []
        text = "\n".join([*base, *lines]).replace("{port}", str(self.port))
        (self.folder / "redis.conf").write_text(text + "\n")

    def command(self):
        return [self.program or find_server(), self.folder / "redis.conf", *self.flags]

    def answers(self):
        return self.client.ping()


class Postgres(Server):
    stop_signal = signal.SIGINT

    def __init__(self):
        folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.bin = Path(program("initdb", *folders)).resolve().parent
        super().__init__()
        self.url = f"postgres://tests@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options = {"user": "nobody"}
        subprocess.run(
            [self.bin / "initdb", "-Ddb", "-Utests", "-Atrust", "-EUTF8", "--no-locale", "-N"],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
            **self.options,
        )

    def command(self):
        return [self.bin / "postgres", "-Ddb", "-F", "-h127.0.0.1", f"-p{self.port}", "-k", ""]

    def answers(self):
        command = [self.bin / "pg_isready", "-q", "-h127.0.0.1", f"-p{self.port}", "-Utests"]
        return subprocess.run(command).returncode == 0


class MariaDb(Server):
    """With the empty database `site`, and no passwords."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.program = program("mariadbd", "/usr/sbin")
        super().__init__()
        (self.folder / "db/site").mkdir(parents=True)

    def command(self):
        paths = [f"--datadir={self.folder}/db", f"--socket={self.folder}/sock"]
        address = ["--bind-address=127.0.0.1", f"--port={self.port}"]
        user = ["--user=root"] if os.geteuid() == 0 else []
        return [self.program, "--no-defaults", "--skip-grant-tables", *paths, *address, *user]

    def answers(self):
        return "ready for connections" in self.log


class PgBouncer(Server):
    """In front of a `Postgres`, with its defaults but for these lines."""

    stop_signal = signal.SIGKILL

    def __init__(self, postgres, *lines):
        self.program = program("pgbouncer", "/usr/sbin")
        super().__init__()
        self.url = f"postgres://tests@127.0.0.1:{self.port}/postgres"
        self.options = postgres.options
        self.folder.chmod(0o755)
        database = f"postgres = host=127.0.0.1 port={postgres.port} user=tests"
        own = ["listen_addr = 127.0.0.1", f"listen_port = {self.port}", "unix_socket_dir ="]
        text = ["[databases]", database, "[pgbouncer]", *own, "auth_type = any", *lines]
        (self.folder / "pgbouncer.ini").write_text("\n".join(text) + "\n")

    def command(self):
        return [self.program, self.folder / "pgbouncer.ini"]

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port)):
            return True


def certificate(folder):
    """Paths of a new self-signed certificate for 127.0.0.1, and of its key."""
    paths = folder / "certificate.pem", folder / "key.pem"
    command = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=tests"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", paths[0], "-keyout", paths[1]]
    subprocess.run([program("openssl"), *command.split(), *names], check=True, capture_output=True)
    return paths
