"""What may be true, given the writes that were sent and those that were acknowledged.

A pause settles each title to one version and one count of picks. Between pauses a list may show
any version that was sent since, so the same check is exact for all titles that were left alone.
"""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from .catalogue import PHRASE, Query, Rank, Version

_ROUNDING = 1e-6


class Outcome(Enum):
    STORED = auto()
    REFUSED = auto()
    # The answer was lost, so the write may have been stored, even after later ones.
    UNKNOWN = auto()


class Stored(NamedTuple):
    """A row of the titles' table."""

    id: int
    version: Version
    picks: float
    is_blocked: bool


class Register:
    """One value that is overwritten: a title's version, or whether a rule exists."""

    def __init__(self, value: Any) -> None:
        self.sent, self.acknowledged = [value], value
        self.unknown: list[Any] = []

    def finish(self, value: Any, outcome: Outcome) -> None:
        if outcome is Outcome.STORED:
            self.acknowledged = value
        elif outcome is Outcome.UNKNOWN:
            self.unknown.append(value)

    def allows(self, value: Any) -> bool:
        return bool(value == self.acknowledged or value in self.unknown)


@dataclass
class _Range:
    worst: Rank
    best: Rank
    is_certain: bool


class Model:
    def __init__(self, stored: Mapping[str, Stored], rules: set[str]) -> None:
        self.stored, self.lock = stored, threading.Lock()
        # None stands for a deleted title.
        self.titles: dict[str, Register] = defaultdict(lambda: Register(None))
        self.rules: dict[str, Register] = defaultdict(lambda: Register(False))
        self.rules.update((marker, Register(True)) for marker in rules)
        self.picks_sent: Counter[str] = Counter()
        self.picks: Counter[tuple[str, Outcome]] = Counter()
        self._keys_by_start: dict[str, set[str]] = defaultdict(set)
        for key, row in stored.items():
            self.titles[key] = Register(row.version)
            self._list_under_starts(key, row.version)

    def _list_under_starts(self, key: str, version: Version) -> None:
        for word in version.title.lower().split():
            for length in range(1, len(word) + 1):
                self._keys_by_start[word[:length]].add(key)

    def send(self, versions: Mapping[str, Version | None]) -> None:
        with self.lock:
            for key, version in versions.items():
                self.titles[key].sent.append(version)
                if version:
                    self._list_under_starts(key, version)

    def finish(self, versions: Mapping[str, Version | None], outcome: Outcome) -> None:
        for key, version in versions.items():
            self.titles[key].finish(version, outcome)

    def may_be_gone(self, key: str) -> bool:
        is_hidden = any(not version or version.hidden for version in self.titles[key].sent)
        return is_hidden or (key in self.rules and any(self.rules[key].sent))

    def lost_writes(self, stored: Mapping[str, Stored], rules: set[str]) -> Iterator[str]:
        """How SQL differs from what was acknowledged."""
        for key in {*self.titles, *stored}:
            row, register = stored.get(key), self.titles[key]
            if not register.allows(row and row.version):
                yield f"{key} is {row and row.version}, not {register.acknowledged}"
            before = self.stored.get(key)
            if row and before and row.id == before.id:
                added, sure = row.picks - before.picks, self.picks[key, Outcome.STORED]
                if not sure <= added <= sure + self.picks[key, Outcome.UNKNOWN]:
                    yield f"{key} gained {added:g} picks, where {sure} were acknowledged"
            elif row and before and None not in register.sent:
                yield f"{key} has a new id"
        for marker in {*self.rules, *rules}:
            if not self.rules[marker].allows(marker in rules):
                yield f"the rule {marker} {'is back' if marker in rules else 'is missing'}"

    def wrong_limited_list(self, query: Query, rows: Sequence[Mapping[str, Any]]) -> str:
        """It comes from SQL, and has the starts; or from an index, and has at least the phrases."""
        from_sql = self.wrong_list(query._replace(match="start"), rows)
        # Redis sifts only its best 100 for a category.
        return from_sql and self.wrong_list(query, rows, math.inf if query.category else PHRASE)

    def wrong_list(
        self, query: Query, rows: Sequence[Mapping[str, Any]], least_step: float = 0
    ) -> str:
        """Why these rows cannot be the query's list, or nothing. It may lack lesser steps."""
        with self.lock:
            keys = set.intersection(*(self._keys_by_start[word] for word in query.q.split()))
            ranges = {key: found for key in keys if (found := self._range(query, key))}
        shown = [row["key"] for row in rows]
        if len(set(shown)) < len(shown) or len(shown) > query.limit:
            return f"it shows {shown}"
        for row in rows:
            known = [(v.title, v.url) for v in self.titles[row["key"]].sent if v]
            if row["key"] not in ranges or (row["title"], row["url"]) not in known:
                return f"it shows {row['key']} as {row['title']!r} of write {row['url']}"
        for place, key in enumerate(shown):
            for earlier in shown[:place]:
                if _beats(ranges[key].worst, ranges[earlier].best):
                    return f"it shows {earlier} before {key}"
        last = ranges[shown[-1]].best if len(shown) == query.limit else (0, 0.0)
        for key, found in ranges.items():
            is_due = found.is_certain and found.worst[0] >= least_step
            if is_due and key not in shown and _beats(found.worst, last):
                return f"it lacks {key}, {self.titles[key].sent[0]}, and shows {shown}"
        return ""

    def _range(self, query: Query, key: str) -> _Range | None:
        versions = self.titles[key].sent
        if key in self.rules and all(self.rules[key].sent):
            return None
        picks = self.stored[key].picks if key in self.stored else 0
        fewest, most = 0 if None in versions else picks, picks + self.picks_sent[key]
        ranks = [query.rank(version, n) for version in versions if version for n in (fewest, most)]
        if not (matches := [rank for rank in ranks if rank]):
            return None
        return _Range(min(matches), max(matches), len(versions) == 1 and not self.may_be_gone(key))


def _beats(one: Rank, other: Rank) -> bool:
    return one > (other[0], other[1] + _ROUNDING)
