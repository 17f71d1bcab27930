"""Load the Lua scripts and run them."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from redis.exceptions import NoScriptError

from ...conf import MAX_LIMIT
from . import connection

# Changing any changes the index's format.
CONSTANTS = {
    "CROWD": 32,  # A prefix with more members than this has a top list,
    "KEEP": 32,  # of at most this many titles,
    "FLOOR": MAX_LIMIT,  # which is refilled when it gets shorter than this.
}
_READING = ("phrases", "records", "audit")


@cache
def source(name: str) -> tuple[str, str]:
    """A script's SHA-1 and text."""
    folder = files(__package__) / "lua"
    # With this first line, a full Redis refuses a writing script before it starts, not halfway.
    lines = ["#!lua flags=no-writes" if name in _READING else "#!lua"]
    if name != "count":
        lines += [f"local {constant} = {value!r}" for constant, value in CONSTANTS.items()]
        lines.append((folder / "trie.lua").read_text(encoding="utf-8"))
    text = "\n".join([*lines, (folder / f"{name}.lua").read_text(encoding="utf-8")])
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest(), text


def run(name: str, keys: Sequence[str], args: Sequence[object], *, patient: bool = False) -> Any:
    sha, text = source(name)

    def action(client: Any) -> Any:
        try:
            return client.evalsha(sha, len(keys), *keys, *args)
        except NoScriptError:
            return client.eval(text, len(keys), *keys, *args)

    return connection.run(keys[0], action, patient=patient)
