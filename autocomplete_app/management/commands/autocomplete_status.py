from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from ...operations import status


class Command(BaseCommand):
    help = "Show counts, memory, the backlog and the worker's last beat. Exits with 1 on a problem."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            report = status.report()
        except OperationalError as error:
            raise CommandError(f"The database is not answering: {error}") from error
        for name, value in report.lines.items():
            self.stdout.write(f"{name:<12}{value}")
        if report.problem:
            raise CommandError(report.problem)
