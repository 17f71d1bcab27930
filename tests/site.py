"""The bundled site as real processes, used from outside as its operator and visitors would."""

import os
import subprocess
import sys
from ast import literal_eval
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import requests

from project.children import Child
from tests.servers import Server, until

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, ROOT / "manage.py"]
# Every click counts.
COUNT_ALL = {"AUTOCOMPLETE_REPEAT_WINDOW": "0", "AUTOCOMPLETE_WRITE_RATE": ""}


class Site(Server):
    """`serve` on an empty data folder, and on an empty PostgreSQL database if the run has one."""

    def __init__(self, *arguments, program=MANAGE, **variables):
        super().__init__()
        self.program, self.arguments = program, arguments or ("serve", "--workers", "2")
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = self.folder / "data"
        self.environment = {**os.environ, "AUTOCOMPLETE_DATA_DIR": str(self.data), **variables}
        for name in ("DJANGO_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE"):
            self.environment.pop(name, None)
        self.environment["TEST_SITE"] = str(self.folder)
        if (url := os.environ.get("TEST_DATABASE_URL")) and "DATABASE_URL" not in variables:
            name = self.folder.name.replace("-", "_")
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self.environment["DATABASE_URL"] = urlsplit(url)._replace(path=name).geturl()
        self.options = {"env": self.environment}
        self.console = None

    def __exit__(self, *error):
        self.close_console()
        if (self.folder / "output.log").exists():
            print(self.log[-6000:])
        super().__exit__(*error)

    def start(self):
        self.starts = self.log.count("Ready at") if (self.folder / "output.log").exists() else 0
        return super().start()

    def command(self):
        return [*self.program, *self.arguments, "--port", str(self.port)]

    def answers(self):
        return self.log.count("Ready at") > self.starts

    def manage(self, *arguments, check=True, input=None, **variables):
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment | variables,
            cwd=self.folder,
            input=input or "",
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def spawn(self, *arguments, **variables):
        with (self.folder / "output.log").open("a") as log:
            options = {"env": self.environment | variables, "stdout": log, "stderr": log}
            return Child([*self.program, *map(str, arguments)], cwd=self.folder, **options)

    def run(self, expression):
        """Evaluate Python in a process of the site's that stays open. See tests/console.py."""
        if not self.console:
            self.console = subprocess.Popen(
                [*self.program, "shell", "-v0", "-c", (ROOT / "tests/console.py").read_text()],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        print(repr(expression), file=self.console.stdin, flush=True)
        failure, value = literal_eval(self.console.stdout.readline())
        assert not failure, failure
        return value

    def close_console(self):
        if self.console:
            self.console.communicate()
            self.console = None

    def get(self, path, **options):
        return request("GET", self.url + path, **options)

    def suggest(self, query, **parameters):
        response = self.get("/api/v1/suggestions/", params={"q": query, **parameters})
        assert response.status_code == 200, response.text
        return [suggestion["title"] for suggestion in response.json()["suggestions"]]

    def click(self, title_id):
        return request("POST", f"{self.url}/api/v1/selections/", json={"id": title_id}).status_code

    def picks(self, **lookup):
        """Of one title, once no selection waits to be counted."""
        until(lambda: not self.run("WaitingSelections.objects.exists()"))
        return round(self.run(f"Title.objects.get(**{lookup!r}).picks"), 6)

    def health(self):
        return self.get("/health/").json()["status"]

    def everywhere(self, condition):
        """Wait until it holds so many times running that every web process has been asked."""
        until(lambda: all(condition() for _ in range(12)))

    def await_health(self, status="ok"):
        self.everywhere(lambda: self.health() == status)

    def await_clean_index(self):
        self.await_health()
        until(lambda: self.run("sync.status().backlog") == 0)
        assert self.run("list(map(str, sync.check()))") == []

    def processes(self, containing=""):
        """Ids of this site's processes, known by a variable that they all inherit."""
        mark, found = f"TEST_SITE={self.folder}\0".encode(), []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                ours = mark in (process / "environ").read_bytes()
                if ours and containing.encode() in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
        return found


def request(method, url, **options):
    """On a new connection, so that any web process may get it, and never through a proxy."""
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, url, timeout=60, allow_redirects=False, **options)


def log_in(url, username, password, headers=None, verify=True):
    """The answer to the admin's login form."""
    with requests.Session() as session:
        session.trust_env, session.verify = False, verify
        session.headers.update({"Origin": url, **(headers or {})})
        token = session.get(f"{url}/admin/login/").cookies["csrftoken"]
        form = {"username": username, "password": password, "csrfmiddlewaretoken": token}
        return session.post(f"{url}/admin/login/?next=/admin/", form, allow_redirects=False)
