import time
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from ... import sync
from ...index import IndexUnavailable
from ...sync.build import RETIRED_SECONDS

SHOWN = 20


class Command(BaseCommand):
    help = "Rebuild the Redis index from SQL, beside the live one, and switch to it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="Only compare, and exit with 1 on a difference."
        )

    def handle(self, *args: Any, check: bool, **options: Any) -> None:
        try:
            self._check() if check else self._rebuild()
        except IndexUnavailable as error:
            raise CommandError(f"{error} The live index was not changed.") from error

    def _check(self) -> None:
        differences = sync.check()
        for difference in differences[:SHOWN]:
            self.stdout.write(difference)
        if differences:
            raise CommandError(
                f"Differences found: {len(differences):,}. Run autocomplete_reindex to mend them."
            )
        self.stdout.write("Redis matches SQL.")

    def _rebuild(self) -> None:
        with tqdm(desc="Indexing", unit=" titles", disable=None, leave=False) as bar:

            def progress(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            count = sync.rebuild(progress)
        sync.catch_up()
        self.stdout.write(f"Indexed {count:,} titles.")
        time.sleep(RETIRED_SECONDS)
        sync.sweep()
