"""One self-contained part of the index: four keys under one hash tag."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import connection, scripts
from .connection import IndexLost
from .entries import ROOTS, Entry

# Redis does one thing at a time, so each command is kept to a few milliseconds.
WAYS_PER_APPLY = 100
LISTS_PER_GROW = 100
PAIRS_PER_LOAD = 4000
PAGE = 1000


@dataclass(frozen=True)
class Partition:
    # The prefix set, the popularity set, the top lists and the records.
    keys: tuple[str, str, str, str]
    # It holds the ways whose text is from `first` up to, but without, `stop`.
    first: bytes = b""
    stop: bytes = b"\xff"

    def holds(self, text: bytes) -> bool:
        return self.first <= text < self.stop

    def script(self, name: str, args: Sequence[object], *, patient: bool = False) -> Any:
        reply = scripts.run(name, self.keys, args, patient=patient)
        if reply is None:
            raise IndexLost("The index in Redis is missing, incomplete or behind.")
        return reply

    def pipeline(self, commands: Sequence[Sequence[object]], *, patient: bool = True) -> list[Any]:
        def action(client: Any) -> list[Any]:
            pipeline = client.pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            return list(pipeline.execute())

        return connection.run(self.keys[0], action, patient=patient)

    def share(self, entry: Entry) -> tuple[list[bytes], bytes]:
        """The entry's ways that belong here, and its record here, which is empty if none does."""
        own, foreign = entry.ways, []
        if self.first or self.stop != b"\xff":
            own = [way for way in entry.ways if self.holds(way[1:])]
            foreign = [b"\1", *(way for way in entry.ways if not self.holds(way[1:]))]
        if entry.scope:
            own = own + [entry.scope + way for way in own]
        return own, b"\0".join([entry.json, *own, *foreign]) if own else b""

    def position(self, *, patient: bool = False) -> int:
        """The last batch that was applied."""
        prefixes, popularity, lists, records = self.keys
        asked = [("EXISTS", key) for key in (prefixes, popularity, records)]
        replies = self.pipeline([*asked, ("HGET", lists, "")], patient=patient)
        if not all(replies):
            raise IndexLost("The index in Redis is missing or incomplete.")
        return int(replies[-1])

    def apply(
        self, previous: int, batch: int, entries: Sequence[Entry], *, patient: bool = False
    ) -> int:
        """Apply a batch, if `previous` was the last. Returns the position afterwards."""
        args: list[object] = []
        weight = 0
        for entry in entries:
            if weight >= WAYS_PER_APPLY:
                position = int(self.script("apply", [previous, previous, *args], patient=patient))
                if position != previous:
                    return position
                args, weight = [], 0
            own, record = self.share(entry)
            args += (entry.id, entry.score, record)
            weight += len(own) or 5
        return int(self.script("apply", [previous, batch, *args], patient=patient))

    def create(self, position: int) -> None:
        prefixes, popularity, lists, records = self.keys
        sets = [("ZADD", key, 0, "") for key in (prefixes, popularity)]
        self.pipeline([*sets, ("HSET", records, "", ""), ("HSET", lists, "", position)])

    def load(self, entries: Sequence[Entry]) -> None:
        """Add new titles, and leave the top lists for `grow`."""
        members: list[bytes] = []
        scores: list[object] = []
        records: list[bytes] = []
        for entry in entries:
            own, record = self.share(entry)
            if own:
                ending = b"\0" + entry.id
                members += [way + ending for way in own]
                scores += (entry.score, entry.id)
                records += (entry.id, record)
        members.sort()  # Neighbours share most of their path through the set.
        pairs = [b"0"] * (2 * len(members))
        pairs[1::2] = members
        prefixes, popularity, _, hashed = self.keys
        sends = (("ZADD", prefixes, pairs), ("ZADD", popularity, scores), ("HSET", hashed, records))
        for name, key, args in sends:
            for start in range(0, len(args), 2 * PAIRS_PER_LOAD):
                command = (name, key, *args[start : start + 2 * PAIRS_PER_LOAD])
                connection.run(key, partial(connection.execute, command=command), patient=True)

    def grow(self) -> bool:
        """Build some of the missing top lists. True when none is missing."""
        return bool(self.script("grow", [LISTS_PER_GROW, *ROOTS], patient=True))

    def drop(self) -> None:
        self.pipeline([("UNLINK", key) for key in self.keys])

    def memory(self) -> int:
        """Redis's own estimate of the bytes that the keys take."""

        def action(client: Any) -> int:
            return sum(client.memory_usage(key, samples=PAGE) or 0 for key in self.keys)

        return connection.run(self.keys[0], action)

    def size(self) -> int:
        """The number of records."""
        return int(self.pipeline([("HLEN", self.keys[3])], patient=False)[0]) - 1
