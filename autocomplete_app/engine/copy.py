"""A local index, and how far it has followed the log."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from ..db import fetch
from ..index.local.arrays import Arrays
from ..index.local.files import Folder, Signature
from ..index.local.index import LocalIndex
from ..index.local.pack import Pack
from ..models import Change
from ..models.outbox import Versions, reaches_back_to
from ..models.records import rows_by_id
from .packer import PACK_FILE, Facts

CHANGES_FILE = "changes"
# More changed titles than this are left to the next pack.
MAX_FOLLOWED = 20_000
# It is packed again once so many titles were edited, and this share of them besides.
REPACK_TITLES, REPACK_SHARE = 1000, 0.01
# After following so many titles, it saves its changes, so that a new process has little to follow.
SAVE_TITLES = 5000

_CHANGED = f"""
    SELECT DISTINCT title_id FROM {Change._meta.db_table} WHERE batch > %s AND batch <= %s LIMIT %s
"""


class Copy:
    def __init__(self, facts: Facts, arrays: Arrays, file: Signature | None = None) -> None:
        self.index = LocalIndex(Pack(facts.groups, arrays))
        self.facts, self.file, self.batch = facts, file, facts.batch
        # Whether it lacks changes that only a new pack can bring.
        self.is_behind = False
        self._unsaved = 0

    @classmethod
    def open(cls, folder: Folder, file: Signature | None) -> "Copy | None":
        """The folder's pack, with the changes that some process has saved for it."""
        if not (found := folder.read(PACK_FILE)):
            return None
        copy = cls(Facts(**found[0]), found[1], file)
        facts, arrays = folder.read(CHANGES_FILE) or ({}, {})
        if facts.get("pack") == copy.facts.name and reaches_back_to(facts["batch"]):
            copy.index.restore_scores(arrays["titles"], arrays["scores"])
            copy._read(arrays["edited"].tolist())
            copy.batch = facts["batch"]
        return copy

    def save(self, folder: Folder) -> None:
        """If that is due."""
        if self.file and self._unsaved >= SAVE_TITLES and not self.is_behind:
            self._unsaved = 0
            titles, scores, edited = self.index.changes()
            arrays = {"titles": titles, "scores": scores, "edited": np.array(edited, np.int64)}
            with suppress(OSError):
                folder.write(CHANGES_FILE, {"pack": self.facts.name, "batch": self.batch}, arrays)

    def follow(self, state: Versions) -> bool:
        """False if the log cannot lead from here to this state, so that the copy is of no use."""
        self.is_behind |= state.bulk_version != self.facts.bulk_version
        if self.batch < self.facts.last_batch and not reaches_back_to(self.facts.last_batch):
            return False
        if state.batch != self.batch:
            ids = [id for (id,) in fetch(_CHANGED, [self.batch, state.batch, MAX_FOLLOWED + 1])]
            if state.batch < self.batch or not reaches_back_to(self.batch):
                return False
            if len(ids) > MAX_FOLLOWED:
                self.is_behind = True
            else:
                self._read(ids)
            self.batch, self._unsaved = state.batch, self._unsaved + len(ids)
        return True

    def _read(self, ids: Collection[int]) -> None:
        """Any change that this misses comes in a later batch."""
        self.index.update(ids, {row[2]: row for row in rows_by_id(ids, ["live"])})

    def is_worn(self) -> bool:
        """Whether so much was edited that one pack would be quicker."""
        return self.index.edited_count > REPACK_TITLES + REPACK_SHARE * len(self.index.packs[0])
