"""Arrays in files that a machine's processes share. Nothing in them is ever unpickled."""

import logging
import mmap
import os
import secrets
import stat
import struct
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.conf import settings

from ...conf import conf
from ...db import connection, install_name
from ..records import FORMAT
from .arrays import Arrays

logger = logging.getLogger(__name__)

# A file begins with the checksum of the rest and the size of its header, which is JSON.
_OPENING = struct.Struct("<II")
_ALIGNMENT = 64


class Signature(NamedTuple):
    inode: int
    size: int
    written_at: int


class Folder:
    """It holds private titles, so it is used only if it belongs to this user alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._owner = {"install": install_name(), "format": FORMAT}

    @classmethod
    def find(cls) -> "Folder | None":
        """None where there can be none, and the copy must live in memory."""
        if not hasattr(os, "geteuid"):  # Windows.
            return None
        try:
            parent = conf.LOCAL_INDEX_DIR or getattr(settings, "AUTOCOMPLETE_DATA_DIR", "")
            # Two versions or databases in one folder would replace each other's pack without end.
            server = zlib.crc32("{HOST}:{PORT}".format(**connection.settings_dict).encode())
            name = f"autocomplete-index-{FORMAT}-{os.geteuid()}-{install_name()}{server:08x}"
            folder = cls(Path(parent or tempfile.gettempdir(), name))
            folder._prepare()
        except OSError as error:
            logger.warning("Each process keeps its own copy of the index in memory: %s", error)
            return None
        return folder

    def _prepare(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = self.path.lstat()
        if not (stat.S_ISDIR(found.st_mode) and _is_private(found)):
            raise PermissionError(f"{self.path} is not a folder of this user's alone.")

    def signature(self, name: str) -> Signature | None:
        """It changes whenever the file does."""
        with suppress(OSError):
            found = (self.path / name).stat()
            return Signature(found.st_ino, found.st_size, found.st_mtime_ns)
        return None

    def lock(self) -> int | None:
        """A descriptor that holds the right to pack, or None if another process has it."""
        import fcntl

        self._prepare()
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                return None
            raise
        for draft in self.path.glob("*.draft"):  # Of a process that was killed.
            draft.unlink(missing_ok=True)
        return descriptor

    @staticmethod
    def unlock(descriptor: int) -> None:
        """Closing would not do if this process has forked meanwhile."""
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)

    def write(self, name: str, facts: dict[str, Any], arrays: Arrays) -> None:
        """The file appears whole, or not at all."""
        shapes = [(key, array.dtype.str, len(array)) for key, array in arrays.items()]
        header = orjson.dumps({**self._owner, "facts": facts, "arrays": shapes})
        self._prepare()
        draft, checksum = self.path / f"{secrets.token_hex(8)}.draft", 0
        try:
            with os.fdopen(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o400), "wb"
            ) as file:
                file.seek(_OPENING.size)
                for part in (memoryview(header), *(array.data for array in arrays.values())):
                    padding = bytes(-(file.tell() + part.nbytes) % _ALIGNMENT)
                    checksum = zlib.crc32(padding, zlib.crc32(part, checksum))
                    file.writelines([part, padding])
                file.seek(0)
                file.write(_OPENING.pack(checksum, len(header)))
            draft.replace(self.path / name)
        finally:
            draft.unlink(missing_ok=True)

    def read(self, name: str) -> tuple[dict[str, Any], Arrays] | None:
        """None for a file that is missing, torn or foreign. Writes to the arrays stay in memory."""
        with suppress(OSError, ValueError, struct.error), (self.path / name).open("rb") as file:
            pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            checksum, size = _OPENING.unpack_from(pages)
            is_ours = _is_private(os.fstat(file.fileno()))
            if is_ours and checksum == zlib.crc32(memoryview(pages)[_OPENING.size :]):
                end = _OPENING.size + size
                header, arrays = orjson.loads(pages[_OPENING.size : end]), {}
                if header.items() >= self._owner.items():
                    for key, kind, count in header["arrays"]:
                        end += -end % _ALIGNMENT
                        arrays[key] = np.frombuffer(pages, np.dtype(kind).char, count, end)
                        end += arrays[key].nbytes
                    return header["facts"], arrays
        return None


def _is_private(found: os.stat_result) -> bool:
    return found.st_uid == os.geteuid() and not found.st_mode & 0o077
