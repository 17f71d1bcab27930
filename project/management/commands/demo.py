from argparse import ArgumentParser
from typing import Any

from ... import demo
from ...supervisor import Address
from . import serve


class Command(serve.Command):
    help = "Serve sample titles, with a moderator's account, from a data folder of their own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--places", action="store_true", help="add the world's cities")

    def prepare(self, address: Address, options: dict[str, Any]) -> list[str]:
        demo.add_samples()
        if options["places"]:
            self.stdout.write("Adding cities from GeoNames (geonames.org, CC BY 4.0).")
            demo.add_places()
        return [
            f"Moderate at {address.url}admin/",
            f"  Username: {demo.MODERATOR}",
            f"  Password: {demo.add_moderator()}",
            "Import your own titles:",
            f"  {self.command_line('autocomplete_import FILE')}",
            f"  Add `--source {demo.FILMS_SOURCE} --replace` to drop the sample films.",
        ]
