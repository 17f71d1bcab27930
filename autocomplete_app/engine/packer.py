"""Pack the local index from SQL: at once, on a thread, or in a process of its own."""

import logging
import os
import subprocess
import time
from contextlib import suppress
from typing import NamedTuple

from django.conf import settings

from ..index.helpers import HELPED_TITLES, Helpers, python_program, start_module
from ..index.local.arrays import Arrays
from ..index.local.files import Folder, Signature
from ..index.local.packing import Page, pack, page_of_rows
from ..index.records import FORMAT
from ..models import Title
from ..models.outbox import Versions
from ..models.records import all_rows
from .threads import Threads

logger = logging.getLogger(__name__)

PACK_FILE = "pack"
# A catalogue of up to so many titles is packed before the first answer.
SMALL_TITLES = 30_000
# That waits so long for another process that is doing the same, which may be frozen.
LOCK_SECONDS = 5.0
# After a child has failed, as for lack of memory.
REST_SECONDS = 5.0
_PAGE = 10_000


class Facts(NamedTuple):
    """What a pack says of itself."""

    name: str
    groups: list[str]
    # It holds every change up to the first of these batches, and maybe some up to the second.
    batch: int
    last_batch: int
    bulk_version: int
    repack_version: int


Packed = tuple[Facts, Arrays]


def is_small() -> bool:
    return not Title.objects.number_more_than(SMALL_TITLES)


def pack_titles() -> Packed:
    state = Versions.read(FORMAT)
    pages: list[Page] = []
    with Helpers() as helpers:
        for page in helpers.map(page_of_rows, all_rows(_PAGE, withheld_too=True)):
            pages.append(page)
            if len(pages) * _PAGE > HELPED_TITLES:
                helpers.start()
    batches = state.batch, Versions.read(FORMAT).batch
    groups, arrays = pack(pages)
    facts = Facts(os.urandom(8).hex(), groups, *batches, state.bulk_version, state.repack_version)
    return facts, arrays


def pack_into(folder: Folder) -> None:
    facts, arrays = pack_titles()
    folder.write(PACK_FILE, facts._asdict(), arrays)


class Packer:
    """What it packs appears in the folder or, where it cannot, in `unwritten`."""

    def __init__(self, threads: Threads) -> None:
        self.unwritten: Packed | None = None
        self._threads = threads
        self._child: subprocess.Popen[bytes] | None = None
        self._can_start_child, self._rest_until = bool(python_program()), 0.0

    def is_busy(self) -> bool:
        if self._child and (status := self._child.poll()) is not None:
            if status:
                logger.warning("The process that packs the index ended with the status %d.", status)
                self._rest_until = time.monotonic() + REST_SECONDS
            # One that was not killed would most likely fail again.
            self._child, self._can_start_child = None, status <= 0
        is_resting = time.monotonic() < self._rest_until
        return bool(self._child) or is_resting or self._threads.is_running("packer")

    def run(self, folder: Folder | None, seen: Signature | None, *, at_once: bool) -> bool:
        """False if another process is packing, or has replaced the file that was `seen`."""
        lock = None
        try:
            deadline = time.monotonic() + LOCK_SECONDS
            while folder and (lock := folder.lock()) is None and time.monotonic() < deadline:
                if not at_once:
                    return False
                time.sleep(0.02)
        except OSError:
            folder = None
        if folder and folder.signature(PACK_FILE) != seen:
            _unlock(lock)
            return False
        if at_once:
            self._pack(folder, lock)
        elif not (folder and lock is not None and self._start_child(folder, lock)):
            self._threads.once("packer", lambda: self._pack(folder, lock))
        return True

    def _start_child(self, folder: Folder, lock: int) -> bool:
        """It spares this process the work and the memory, and outlasts it. It inherits the lock."""
        if not (self._can_start_child and settings.SETTINGS_MODULE) or is_small():
            return False
        flags = f"--settings={settings.SETTINGS_MODULE}", f"--into={folder.path}"
        with suppress(OSError):
            self._child = start_module(
                "django",
                "autocomplete_pack",
                *flags,
                pass_fds=[lock],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
            os.close(lock)
        return bool(self._child)

    def _pack(self, folder: Folder | None, lock: int | None) -> None:
        try:
            facts, arrays = packed = pack_titles()
            try:
                if folder:
                    return folder.write(PACK_FILE, facts._asdict(), arrays)
            except OSError as error:
                logger.warning("This process keeps its copy of the index in memory: %s", error)
            self.unwritten = packed
        finally:
            _unlock(lock)


def _unlock(lock: int | None) -> None:
    if lock is not None:
        Folder.unlock(lock)
