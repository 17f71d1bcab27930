"""A copy of the rules, for a process that starts while SQL is down."""

from typing import Any

import orjson

from . import connection


def _key() -> str:
    return f"{connection.namespace()}:{{rules}}"


def label() -> str:
    """What the stored copy was labelled, or "" if there is none."""
    stored = connection.run(_key(), lambda client: client.hget(_key(), "label"))
    return stored.decode() if stored else ""


def store(label: str, copy: dict[str, Any]) -> None:
    fields = {"label": label, "copy": orjson.dumps(copy)}
    connection.run(_key(), lambda client: client.hset(_key(), mapping=fields))


def load() -> dict[str, Any] | None:
    stored = connection.run(_key(), lambda client: client.hget(_key(), "copy"))
    return orjson.loads(stored) if stored else None
