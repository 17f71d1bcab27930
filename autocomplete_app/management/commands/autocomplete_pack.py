from argparse import SUPPRESS
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error

from ...conf import conf
from ...engine import engine, packer
from ...index.local.files import Folder


class Command(BaseCommand):
    help = "Return once this machine has a current copy of the index, and pack one if need be."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        # A web process gives its folder, whose lock this process inherits.
        parser.add_argument("--into", help=SUPPRESS)

    def handle(self, *args: Any, into: str | None, **options: Any) -> None:
        if not conf.LOCAL_INDEX:
            raise CommandError("AUTOCOMPLETE_LOCAL_INDEX is off, so no copy is kept.")
        if not (folder := Folder.find()) or into not in (None, str(folder.path)):
            raise CommandError("There is no folder that this site's processes can share.")
        try:
            packer.pack_into(folder) if into else engine.await_local_index()
        except (Error, OSError) as error:
            raise CommandError(f"The index could not be packed: {error}") from None
        if not (file := folder.signature(packer.PACK_FILE)):
            raise CommandError(f"No copy was written to {folder.path}.")
        self.stdout.write(f"The copy in {folder.path} is current: {file.size / 1e6:,.1f} MB.")
