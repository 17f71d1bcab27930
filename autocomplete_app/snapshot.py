"""What a process needs from SQL to answer: the rules, the pins, and which index is live."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db.models import Q, Value
from django.utils import timezone

from .blocking.matcher import Matcher
from .index.records import FORMAT, Record
from .index.redis import layout, rules_copy
from .index.redis.partition import Partition
from .models import Change, Collection, DeletedCollection, Pin, Title, active_rules, stored_synonyms
from .models.outbox import Versions
from .models.records import scored_rows
from .models.synonyms import shared_name
from .text.folding import fold
from .text.synonyms import Synonyms


class Unavailable(Exception):
    """No answer can be given now: the rules are unknown, or neither store is there."""


@dataclass(frozen=True)
class Rules:
    version: int
    rows: list[dict[str, Any]]
    matcher: Matcher
    # Unix seconds at which the first rule expires.
    valid_until: float
    # By collection, or by `shared_name` for those of a whole language.
    synonyms: dict[str, Synonyms]
    # The collections that need no scope.
    public: frozenset[str]
    # When a collection of each name was last deleted, in Unix seconds.
    deleted: dict[str, float]
    # Of the collections that have their own.
    languages: dict[str, str]

    @classmethod
    def read(cls, version: int) -> "Rules":
        # One query, so that no deletion comes between the two.
        present = Collection.objects.order_by().values_list(
            "name", Value(0.0), "private", "language"
        )
        gone = DeletedCollection.objects.values_list("name", "deleted_at", Value(True), Value(""))
        rows = present.union(gone)
        public = [name for name, _, private, _ in rows if not private]
        deleted = {name: at for name, at, _, _ in rows if at}
        languages = {name: language for name, _, _, language in rows if language}
        return cls.compile(version, active_rules(), stored_synonyms(), public, deleted, languages)

    @classmethod
    def compile(
        cls,
        version: int,
        rows: list[dict[str, Any]],
        synonyms: dict[str, Synonyms] | None = None,
        public: Iterable[str] = (),
        deleted: dict[str, float] | None = None,
        languages: dict[str, str] | None = None,
    ) -> "Rules":
        valid_until = min((row["expires"] for row in rows if row["expires"]), default=math.inf)
        names = frozenset(["", *public])
        facts = synonyms or {}, names, deleted or {}, languages or {}
        return cls(version, rows, Matcher(rows), valid_until, *facts)

    def language_of(self, collection: str) -> str:
        return self.languages.get(collection) or settings.LANGUAGE_CODE

    def synonyms_of(self, collection: str) -> list[Synonyms]:
        # The shared ones are the default collection's own.
        names = [collection, shared_name(self.language_of(collection))] if collection else [""]
        return [self.synonyms[name] for name in names if name in self.synonyms]


@dataclass(frozen=True)
class Pins:
    # Folded text to scores and records, the newest pin first.
    titles: dict[str, list[tuple[float, Record]]] = field(default_factory=dict)
    # Of hidden titles too, as those may return.
    ids: frozenset[int] = frozenset()
    # Unix seconds at which the next pin starts or ends.
    valid_until: float = math.inf

    @classmethod
    def read(cls) -> "Pins":
        now = timezone.now()
        unended = Pin.objects.filter(Q(ends_at=None) | Q(ends_at__gt=now))
        pins = list(unended.order_by("-pk"))
        rows = scored_rows(Title.objects.live().filter(pk__in=unended.values("title")))
        live = {row[1]: (row[0], Record(*row[1:])) for row in rows} if pins else {}
        titles: dict[str, list[tuple[float, Record]]] = {}
        for pin in pins:
            if pin.title_id in live and (pin.starts_at is None or pin.starts_at <= now):
                pinned = titles.setdefault(fold(pin.text), [])
                pinned += [] if live[pin.title_id] in pinned else [live[pin.title_id]]
        times = (at for pin in pins for at in (pin.starts_at, pin.ends_at) if at and at > now)
        valid_until = min((at.timestamp() for at in times), default=math.inf)
        return cls(titles, frozenset(pin.title_id for pin in pins), valid_until)


@dataclass(frozen=True)
class Snapshot:
    rules: Rules
    pins: Pins
    # The live generation's name, or "" while there is none that this version can read.
    generation: str
    bounds: list[str]
    # `time.monotonic()` when its reading from SQL began.
    read_at: float
    batch: int = 0
    bulk_version: int = 0
    has_waiting_selections: bool = False
    awaits_rebuild: bool = False
    # A partition that has not applied this batch is too stale to answer.
    required_batch: int = 0

    @property
    def matcher(self) -> Matcher:
        return self.rules.matcher

    @cached_property
    def partitions(self) -> tuple[Partition, ...]:
        return layout.partitions(self.generation, self.bounds) if self.generation else ()

    @classmethod
    def read(cls, old: "Snapshot | None") -> "Snapshot":
        """Read SQL, taking from the old snapshot what has not changed."""
        # The counter is read before the rules, so rules are never older than their version says.
        read_at, state, now = time.monotonic(), Versions.read(FORMAT), time.time()
        same = old if old and old.rules.version == state.rules_version else None
        if same and now < same.rules.valid_until:
            rules = same.rules
        else:
            rules = Rules.read(state.rules_version)
        if same and now < same.pins.valid_until and not same._has_changed_pin(state):
            pins = same.pins
        else:
            pins = Pins.read()
            pins = old.pins if old and old.pins == pins else pins
        generation, bounds = state.generation, list(state.bounds)
        flags = bool(state.has_waiting_selections), bool(state.awaits_rebuild)
        return cls(
            rules, pins, generation, bounds, read_at, state.batch, state.bulk_version, *flags
        )

    def _has_changed_pin(self, state: Versions) -> bool:
        if not self.pins.ids:
            return False
        if (
            state.bulk_version != self.bulk_version
            or not state.trimmed <= self.batch <= state.batch
        ):
            return True
        edits = Change.objects.filter(batch__gt=self.batch, picked=False)
        pinned = edits.filter(title_id__in=Pin.objects.values("title"))
        return state.batch != self.batch and pinned.exists()

    def requiring(self, batch: int) -> "Snapshot":
        return replace(self, required_batch=min(batch, self.batch))

    def publish(self) -> bool:
        """Make this the copy in Redis. False if it was that already."""
        label = f"{self.rules.version}:{len(self.rules.rows)}:{self.generation}"
        if label == rules_copy.label():
            return False
        rules = {
            name: getattr(self.rules, name) for name in ("version", "rows", "deleted", "languages")
        }
        rules["synonyms"] = {name: own.rows for name, own in self.rules.synonyms.items()}
        rules["public"] = sorted(self.rules.public)
        index = {"generation": self.generation, "bounds": self.bounds}
        rules_copy.store(label, {"rules": rules, "index": index})
        return True

    @classmethod
    def agreed_with_redis(cls, own: "Snapshot | None") -> "Snapshot | None":
        """While SQL is down: the newer of this one and Redis's copy, which then both hold.

        None if Redis has no reliable copy.
        """
        if not (label := rules_copy.label()):
            return None
        version = int(label.partition(":")[0])
        if own and own.rules.version >= version:
            if own.rules.version > version:
                own.publish()
            return own
        if not (copy := rules_copy.load()):
            return None
        # The copy has no pins. These have expired, so they are read as soon as SQL is back.
        pins = Pins(valid_until=0)
        synonyms = {name: Synonyms(rows) for name, rows in copy["rules"].pop("synonyms").items()}
        rules = Rules.compile(**copy["rules"], synonyms=synonyms)
        return cls(rules, pins, **copy["index"], read_at=-math.inf)
