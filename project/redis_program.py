"""Finds a Redis server to run, or installs Valkey from conda-forge, once for each user."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from .folder import locked


def find_server() -> Path:
    for name in ("valkey-server", "redis-server"):
        if (found := shutil.which(name)) and _major_version(found) >= 7:
            return Path(found)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "django-smart-autocomplete" / "valkey"
    try:
        _install_once(prefix)
    except Exception as error:  # py-rattler's errors share no base class.
        raise ImproperlyConfigured(
            f"No Redis 7 or later is on PATH, and Valkey could not be installed ({error}). "
            "Install valkey-server or redis-server, or set REDIS_URL."
        ) from error
    return prefix / "bin" / "valkey-server"


def _major_version(program: str) -> int:
    output = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return int(match[1]) if (match := re.search(r"v=(\d+)", output)) else 0


def _install_once(prefix: Path) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with locked(prefix.with_suffix(".lock")):
        if not (prefix / "complete").exists():
            print(f"Installing Valkey, a Redis server, into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(prefix))
            (prefix / "complete").touch()


async def _install(prefix: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["valkey-server>=8"], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
