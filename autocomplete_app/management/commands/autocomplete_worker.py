import signal
import threading
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from ...operations import worker


class Command(BaseCommand):
    help = "Drain the outbox, heal the index, purge blocked titles, fade picks and expire old rows."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--once", action="store_true", help="Stop when nothing is waiting.")

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        stop = threading.Event()
        if not once:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: stop.set())
        failures = worker.run(once=once, stop=stop)
        if once and failures:
            raise CommandError("Some work is left for the next run. " + " ".join(failures))
