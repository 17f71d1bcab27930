"""A run: rounds of faults under traffic, each followed by a pause that compares everything."""

import random
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

from .catalogue import Catalogue
from .faults import Fault, Faults
from .install import AUDIT, INBOX, OUTBOX, WEB_PROCESSES, Install
from .model import Model
from .record import Record
from .traffic import PROMISE_SECONDS, Traffic

# A killed rebuild is waited for 15 seconds, and titles that a rule lets go may take a minute.
HEALING_SECONDS = 90
MAX_ROUND = 50
_GENERATION = re.compile(rb"autocomplete:[^:]+:([^:{]+):")


class Run:
    def __init__(self, install: Install, seed: int, titles: int) -> None:
        self.install, self.seed, self.record = install, seed, Record()
        self.catalogue = Catalogue(seed, titles)
        self.traffic = Traffic(install, self.catalogue, self.record)
        self.faults = Faults(self.traffic)
        self.rounds = 0
        self._stock()

    def _stock(self) -> None:
        feed = set(self.catalogue.feed)
        first = {key: v for key, v in self.catalogue.first.items() if key not in feed}
        self.traffic.start_import(first, "default").join()
        with self.traffic.importing(random.Random(self.seed)):
            pass
        self.traffic.model = Model(stored := self.install.titles(), set())
        assert len(stored) == len(self.catalogue.first), self.install.command_log.read_text()
        self.pause()

    def round(self, most: int) -> None:
        """Each round has only some kinds of fault, or every one would lose the index at once."""
        self.rounds += 1
        chance = random.Random(f"{self.seed}:{self.rounds}")
        kinds = chance.sample(self.faults.all, chance.randint(4, len(self.faults.all)))
        count = min(most, chance.randint(MAX_ROUND // 4, MAX_ROUND))
        lanes = defaultdict(list)
        for fault in chance.choices(kinds, [kind.weight for kind in kinds], k=count):
            lanes[fault.lane].append((fault, random.Random(chance.random())))
        # Each lane is spread over about the time that the longest needs.
        seconds = 0.5 * max(map(len, lanes.values()))
        with self.traffic.running(chance), ThreadPoolExecutor(len(lanes)) as pool:
            list(pool.map(lambda lane: self._strike(lane, seconds), lanes.values()))

    def back_up(self) -> sqlite3.Connection:
        """In a pause, on SQLite."""
        backup = sqlite3.connect(":memory:")
        with self.install.sql() as live:
            live.backup(backup)
        return backup

    def restore(self, backup: sqlite3.Connection) -> None:
        """In a pause, under running servers. Every list must then be as it was at the backup."""
        with self.install.sql() as live, closing(backup):
            backup.backup(live)
        self.record.faults["restore the database from a backup"] += 1
        self.traffic.model = Model(self.install.titles(), set(self.install.rules()))
        self.pause()

    def _strike(self, lane: list[tuple[Fault, random.Random]], seconds: float) -> None:
        record, began = self.record, time.monotonic()
        for number, (fault, chance) in enumerate(lane):
            due = began + (number + chance.random()) * seconds / len(lane)
            time.sleep(max(0.05, due - time.monotonic()))
            if record.violations:
                return
            with record.fault(fault.name, fault.effect) as span:
                has_struck = fault.strike(chance) is not False
            if has_struck:
                record.faults[fault.name] += 1
                others = (other for other in list(record.spans) if other is not span)
                record.counts["overlapping"] += any(other.ended > span.began for other in others)

    def pause(self) -> None:
        """With no fault and no writer left, the site must heal by itself and then be exact."""
        install, record, traffic = self.install, self.record, self.traffic
        began = time.monotonic()
        if not self._heals("/health/ is not ok", self._is_healthy):
            return
        record.counts["slowest healing"] = max(
            record.counts["slowest healing"], round(time.monotonic() - began)
        )
        if not self._heals("the worker has not caught up", self._has_caught_up):
            return
        stored, traffic.rule_ids = install.titles(), install.rules()
        for loss in traffic.model.lost_writes(stored, set(traffic.rule_ids)):
            record.violation("write", loss)
        traffic.model = Model(stored, set(traffic.rule_ids))
        record.delays += [block.delay for block in traffic.blocks.values()]
        record.counts["blocks excused"] += sum(b.is_excused for b in traffic.blocks.values())
        traffic.blocks = {}
        comparison = install.command("autocomplete_reindex", "--check")
        time.sleep(PROMISE_SECONDS)
        self._check_lists()
        comparison.join()
        if comparison.exitcode:
            record.violation("index", install.command_log.read_text()[-600:])
        # No fault here may leave the index wrong, so the audit must not have had to mend it.
        if install.select(f"SELECT faults FROM {AUDIT} WHERE faults > 0"):
            record.violation("index", "the worker's audit found a difference")
        if "Traceback" in (log := "".join(site.log for site in install.sites)):
            record.violation("log", log[log.index("Traceback") :][:3000])
        if not record.violations:
            record.spans = []
            self.faults.save_redis()

    def _check_lists(self) -> None:
        for query in self.catalogue.queries:
            ask = partial(self.traffic.ask, query)
            # It is asked again if it was limited, as the last machine's lists often are.
            self.record.counts["lists in pauses"] += self._heals("lists are limited", ask, 0)

    def _is_healthy(self) -> bool:
        """Asked often enough that each web process has most likely answered."""
        if len(self.install.web_processes()) < sum(WEB_PROCESSES) or not self.install.workers():
            return False
        answers = (self.install.request("GET", "/health/")[1] for _ in range(24))
        return all(answer and answer["status"] == "ok" for answer in answers)

    def _has_caught_up(self) -> bool:
        marked = {key for key, row in self.install.titles().items() if row.is_blocked}
        waiting = self.install.select(f"SELECT id FROM {OUTBOX} WHERE batch IS NULL LIMIT 1")
        waiting += self.install.select(f"SELECT id FROM {INBOX} LIMIT 1")
        return marked == set(self.install.rules()) and not waiting and self._is_healthy()

    def finish(self) -> None:
        def has_one_generation() -> bool:
            found = map(_GENERATION.match, self.install.redis.client.keys())
            return len({match[1] for match in found if match}) == 1

        self._heals("Redis holds the keys of an old index", has_one_generation)

    def _heals(self, complaint: str, condition: Callable[[], bool], rest: float = 0.2) -> bool:
        deadline = time.monotonic() + HEALING_SECONDS
        while not self.record.violations and time.monotonic() < deadline:
            with suppress(OSError):
                if condition():
                    return True
            time.sleep(rest)
        if not self.record.violations:
            self.record.violation("healing", f"{complaint} after {HEALING_SECONDS} s")
        return False
