"""Locks and the Redis socket of a data folder. The system frees a lock when its holder dies."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

MAX_SOCKET_PATH = 100


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Hold a lock on a file. With `LOCK_NB` in the mode, a taken one raises `BlockingIOError`."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        with locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


def socket_path(folder: Path) -> Path:
    """In the data folder, or in a private folder under /tmp where that path would be too long."""
    if len(bytes(path := folder / "redis.sock")) <= MAX_SOCKET_PATH:
        return path
    # Not TMPDIR, which may be long too and differs between a shell and a service.
    short = Path(f"/tmp/autocomplete-{os.getuid()}")
    short.mkdir(mode=0o700, exist_ok=True)
    if (found := short.lstat()).st_uid != os.getuid() or found.st_mode & 0o077:
        raise ImproperlyConfigured(
            f"{short} is open to other users. Remove it, or use a shorter AUTOCOMPLETE_DATA_DIR."
        )
    return short / f"{hashlib.sha256(bytes(folder)).hexdigest()[:16]}.sock"
