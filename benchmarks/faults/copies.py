"""Faults in the files of the local index. Each returns False if it found nothing to break."""

import random
import shutil
import signal
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .bugs import FULL
from .install import Install, send_signal


class CopyFaults:
    def __init__(self, install: Install) -> None:
        self.install = install
        # A pack as it was at the last such fault.
        self._old = b""

    def _replace(
        self, chance: random.Random, pattern: str, change: Callable[[bytes], bytes]
    ) -> bool:
        with suppress(IndexError, FileNotFoundError):
            path = chance.choice(self.install.index_files(pattern))
            (other := path.with_name("other")).write_bytes(change(path.read_bytes()))
            other.chmod(0o400)
            other.rename(path)
            return True
        return False

    def tear(self, chance: random.Random) -> bool:
        def torn(whole: bytes) -> bytes:
            cut = chance.randrange(len(whole) + 1)
            return whole[:cut].ljust(len(whole) * chance.randrange(2), b"\0")

        return self._replace(chance, chance.choice(["pack", "changes"]), torn)

    def make_foreign(self, chance: random.Random) -> bool:
        """It is whole, but another install's, whose titles have other addresses."""

        def foreign(whole: bytes) -> bytes:
            at = whole.find(b'"install":"') + len(b'"install":"')
            rest = (whole[4:at] + b"x" + whole[at + 1 :]).replace(b',"/', b',"?')
            return zlib.crc32(rest[4:]).to_bytes(4, "little") + rest

        return self._replace(chance, "pack", foreign)

    def put_back_old(self, chance: random.Random) -> bool:
        def swap(whole: bytes) -> bytes:
            old, self._old = self._old or whole, whole
            return old

        return self._replace(chance, "pack", swap)

    def delete(self, chance: random.Random) -> bool:
        with suppress(IndexError, OSError):
            path = chance.choice(self.install.index_files("pack"))
            path.unlink() if chance.random() < 0.5 else shutil.rmtree(path.parent)
            return True
        return False

    def fill(self, chance: random.Random) -> bool:
        folder: Path = chance.choice(self.install.sites[:-1]).folder
        (folder / FULL).touch()
        for path in folder.glob("autocomplete-index-*/pack"):
            path.unlink(missing_ok=True)
        time.sleep(chance.uniform(0.5, 2))
        (folder / FULL).unlink()
        return True

    def kill_packer(self, chance: random.Random) -> bool:
        """While it writes, or at any moment before."""
        for path in self.install.site.folder.glob("autocomplete-index-*/pack"):
            path.unlink(missing_ok=True)
        deadline = time.monotonic() + chance.uniform(0.5, 5)
        while time.monotonic() < deadline and not self.install.index_files("*.draft"):
            time.sleep(0.01)
        return send_signal(self.install.processes("autocomplete_pack"), signal.SIGKILL)
