from functools import partial
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import Model
from tqdm import tqdm

from ... import mirror, sync
from ...index import IndexUnavailable


class Command(BaseCommand):
    help = "Mirror the registered models as titles, and repair what raw SQL changed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("models", nargs="*", metavar="app.Model", help="By default, all.")
        parser.add_argument(
            "--prune",
            action="store_true",
            help="Also delete the titles of rows that no longer exist, with their picks and pins.",
        )

    def handle(self, *args: Any, models: list[str], prune: bool, **options: Any) -> None:
        failed = 0
        for model in _named(models):
            label = model._meta.label
            with tqdm(desc=label, unit=" rows", leave=False, disable=None) as bar:
                outcome = mirror.sync(model, partial(_show, bar))
            own = [r for r in mirror.registrations.values() if r.model is model]
            pruned = f", {sum(map(mirror.prune, own)):,} deleted" if prune else ""
            self.stdout.write(
                f"{label}: {outcome.added:,} added, {outcome.updated:,} updated, "
                f"{outcome.unchanged:,} unchanged, {outcome.withdrawn:,} withdrawn{pruned}."
            )
            for key, cause in list(outcome.failed.items())[:20]:
                self.stderr.write(f"{label} {key!r}: {cause}")
            failed += len(outcome.failed)
        try:
            with tqdm(desc="Indexing", leave=False, disable=None) as bar:
                sync.catch_up(partial(_show, bar))
        except IndexUnavailable:
            self.stderr.write("Redis is out of reach. The worker will index these titles later.")
        if failed:
            raise CommandError(f"Rows that cannot be titles: {failed:,}. The rest are mirrored.")


def _named(labels: list[str]) -> list[type[Model]]:
    known = {model._meta.label_lower: model for model in mirror.registered_models()}
    if not known:
        raise CommandError("No model is registered. Call autocomplete_app.public.register first.")
    try:
        return [known[label.lower()] for label in labels] or [*known.values()]
    except KeyError:
        names = ", ".join(model._meta.label for model in known.values())
        raise CommandError(f"The registered models are: {names}.") from None


def _show(bar: "tqdm[Any]", done: int, total: int) -> None:
    bar.total = total
    bar.update(done - bar.n)
