import os
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand
from django.db import DatabaseError, connection

from autocomplete_app import sync

from ... import stores
from ...supervisor import Address, interrupt_on_signals, supervise


def _count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError("give a number from 1 to 65535")
    return int(text)


class Command(BaseCommand):
    help = "Migrate, then run Redis, the web server and the worker until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=_count, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--workers",
            type=_count,
            default=min(os.cpu_count() or 1, 8),
            help="web processes; default: one for each core, 8 at most",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        address = Address(options["host"], options["port"])
        address.claim()
        if not os.environ.get("ALLOWED_HOSTS"):
            os.environ["ALLOWED_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, address.url_host])
            if address.host != address.reachable_host:
                self.stderr.write("Set ALLOWED_HOSTS to the names that other machines will use.")
        interrupt_on_signals()
        with suppress(KeyboardInterrupt), stores.redis():
            if error := stores.migrate():
                self.stderr.write(f"Starting without the database: {error}")
            sync.drop_if_ahead()
            notes = self.prepare(address, options)
            connection.close()
            supervise(address, options["workers"], lambda: self.announce(address, notes))

    def prepare(self, address: Address, options: dict[str, Any]) -> list[str]:
        """Do what must precede the first request, and return what to tell the operator."""
        with suppress(DatabaseError):
            if not User.objects.filter(is_staff=True).exists():
                return [f"Create the first admin:  {self.command_line('createsuperuser')}"]
        return []

    def announce(self, address: Address, notes: list[str]) -> None:
        self.stdout.write("\n".join([f"Ready at {address.url}", *notes, "Ctrl-C stops it."]))
        self.stdout.flush()

    def command_line(self, arguments: str) -> str:
        """What to type in another terminal to run a command on this data folder."""
        words = [_short(sys.argv[0])]
        if sys.argv[0].endswith(".py"):
            words.insert(0, _short(sys.executable))
        if folder := os.environ.get("AUTOCOMPLETE_DATA_DIR"):
            words.insert(0, f"AUTOCOMPLETE_DATA_DIR={shlex.quote(folder)}")
        if os.environ.get("DATABASE_URL") == "":
            words.insert(0, "DATABASE_URL=")
        return " ".join([*words, arguments])


def _short(program: str) -> str:
    with suppress(ValueError):
        if (relative := Path(program).relative_to(Path.cwd())).parent.name:
            program = str(relative)
    return shlex.quote(program)
