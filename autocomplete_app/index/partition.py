"""One self-contained part of the index: four keys under one hash tag."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import connection, scripts
from .connection import IndexLost
from .entries import ROOTS, Entry

# Redis does one thing at a time, so each command is kept to a few milliseconds.
WAYS_PER_APPLY = 100
LISTS_PER_GROW = 100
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

    def loading(self, entries: Sequence[Entry]) -> Iterator[Sequence[object]]:
        """Commands that add new titles, and leave the top lists for `grow`."""
        for start in range(0, len(entries), PAGE):
            members: list[object] = []
            scores: list[object] = []
            records: list[object] = []
            for entry in entries[start : start + PAGE]:
                own, record = self.share(entry)
                if own:
                    ending = b"\0" + entry.id
                    for way in own:
                        members += (b"0", way + ending)
                    scores += (entry.score, entry.id)
                    records += (entry.id, record)
            for first in range(0, len(members), 4 * PAGE):
                yield ("ZADD", self.keys[0], *members[first : first + 4 * PAGE])
            if records:
                yield ("ZADD", self.keys[1], *scores)
                yield ("HSET", self.keys[3], *records)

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
