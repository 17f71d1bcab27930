"""The bundled site's settings for a run, with the bug that PLANTED_BUG names."""

import os
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

from django.apps import AppConfig

from project.settings import *  # noqa: F403
from project.settings import INSTALLED_APPS

from .bugs import BUGS, FULL


class Planter(AppConfig):
    name = "benchmarks.faults"

    def ready(self) -> None:
        """A small catalogue must go through all that a large one does."""
        patch.multiple("autocomplete_app.engine.copy", REPACK_TITLES=400, SAVE_TITLES=100).start()
        if os.environ.get("PACK_APART"):
            patch("autocomplete_app.engine.packer.SMALL_TITLES", 0).start()
        patch("autocomplete_app.index.local.files.os", _Disk()).start()
        if bug := os.environ["PLANTED_BUG"]:
            BUGS[bug]()


class _Disk:
    """`os`, with a disk that can fill, and that is slow enough for a kill to fall in a write."""

    def __getattr__(self, name: str) -> Any:
        return getattr(os, name)

    def fdopen(self, descriptor: int, mode: str) -> Any:
        time.sleep(0.1)
        if not Path(os.environ["AUTOCOMPLETE_LOCAL_INDEX_DIR"], FULL).exists():
            return os.fdopen(descriptor, mode)
        os.close(descriptor)
        return Path("/dev/full").open(mode)


INSTALLED_APPS.append(f"{__name__}.Planter")
