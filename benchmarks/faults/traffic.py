"""Visitors, a feed and a moderator between two pauses. Every answer is checked as it comes."""

import csv
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psycopg

from .catalogue import Catalogue, Query, Version
from .install import TITLES, Install, waits_for_cpu
from .model import Model, Outcome
from .record import Effect, Record

PROMISE_SECONDS = 1.0
# After a fault, the server may go on refusing for as long as a write waits for a lock, and a bit.
AFTERMATH_SECONDS = 5.0
STARVED_SHARE = 0.75
PROBE_SECONDS = 1.3
CUT = 0


@dataclass
class Block:
    acknowledged_at: float
    served_at: float
    waits: dict[Path, float]
    # Until when its title was served, in seconds with SQL up.
    delay: float = 0.0
    is_excused: bool = False


class Traffic:
    def __init__(self, install: Install, catalogue: Catalogue, record: Record) -> None:
        self.install, self.catalogue, self.record = install, catalogue, record
        self.model = Model({}, set())
        self.rule_ids: dict[str, int] = {}
        self.blocks: dict[str, Block] = {}
        self._shown: list[str] = []

    @contextmanager
    def running(self, chance: random.Random) -> Iterator[None]:
        # In some rounds picks come fast enough for a process to gather them in batches.
        pick_pause = chance.choice([0.01, 0.05, 0.2])
        jobs = [(self.type, 0.01), (self.type, 0.03), (self.pick, pick_pause), (self.pick, 0.2)]
        # One moderator: a second one's writes would make the other process read the rules too.
        jobs += [(self.edit, 0.1), (self.block, 0.0)]
        stop = threading.Event()

        def repeat(job: Callable[[random.Random], None], pause: float, seed: float) -> None:
            own = random.Random(seed)
            while not stop.wait(own.uniform(0, 2 * pause)):
                job(own)

        threads = [
            threading.Thread(target=repeat, args=(*job, chance.random()), daemon=True)
            for job in jobs
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def request(self, method: str, path: str, body: object, *expected: int) -> tuple[int, Any]:
        """Any status but those expected needs a fault that excuses it."""
        record, sent = self.record, time.monotonic()
        try:
            status, answer = self.install.request(method, path, body)
        except TimeoutError:
            record.violation("status", f"{method} {path} was never answered")
            return CUT, None
        except OSError:
            status, answer = CUT, None
        waits = Effect.WRITES_WAIT if method != "GET" else Effect.NONE
        if status == CUT and record.held(Effect.WEB_DOWN, 0):
            record.counts["requests cut"] += 1
            time.sleep(0.1)
        elif status == 503 and record.held(Effect.SQL_DOWN | waits, sent - AFTERMATH_SECONDS):
            record.counts["writes refused" if waits else "lists refused"] += 1
        elif status not in expected:
            record.violation("status", f"{method} {path} got {status or 'no answer'} {answer}")
        return status, answer

    def write(self, method: str, path: str, body: object, *expected: int) -> tuple[Outcome, int]:
        sent = time.monotonic()
        status, _answer = self.request(method, f"/api/v1/{path}", body, *expected)
        if 200 <= status < 300:
            self.record.counts["writes acknowledged"] += 1
            return Outcome.STORED, status
        is_lost = status == CUT or (status == 503 and self.record.held(Effect.SQL_DOWN, sent))
        return Outcome.UNKNOWN if is_lost else Outcome.REFUSED, status

    def ask(self, query: Query) -> bool:
        """Ask for a list and check it. Returns whether it was whole."""
        parameters = urlencode(query._asdict())
        sent = time.monotonic()
        status, answer = self.request("GET", f"/api/v1/suggestions/?{parameters}", None, 200)
        if status != 200:
            return False
        for row in answer["suggestions"]:
            self._check_block(row["key"], sent)
        rows = [row for row in answer["suggestions"] if row["matched"] in ("phrase", "words")]
        self._shown = [row["key"] for row in rows] or self._shown
        limited = answer.get("limited", False)
        self.record.counts["limited lists" if limited else "whole lists"] += 1
        if cause := (self.model.wrong_limited_list if limited else self.model.wrong_list)(
            query, rows
        ):
            self.record.violation("list", f"{parameters}{', limited' * limited}: {cause}")
        return not limited

    def _check_block(self, key: str, sent: float) -> None:
        """The clock runs from the acknowledgement's arrival to the sending of the request, so
        neither this process's delays nor a slow answer can make a block look late. Only a server
        thread that the kernel kept from a core for most of that time excuses it.
        """
        if not (block := self.blocks.get(key)) or not self.model.rules[key].sent[-1]:
            return
        block.served_at = max(block.served_at, sent)
        delay = self.record.longest_with_sql(block.acknowledged_at, sent)
        block.delay = max(block.delay, delay)
        if delay > PROMISE_SECONDS:
            waits = waits_for_cpu(self.install.web_processes())
            longest = max((waits[t] - block.waits.get(t, 0) for t in waits), default=0)
            if (share := longest / (time.monotonic() - block.acknowledged_at)) < STARVED_SHARE:
                cause = f"{key} was served after {delay:.2f} s, {share:.0%} of it without a core"
                self.record.violation("block", cause)
            else:
                block.is_excused = True

    def type(self, chance: random.Random) -> None:
        self.ask(chance.choice(self.catalogue.queries))

    def pick(self, chance: random.Random) -> None:
        key = chance.choice(self._shown or self.catalogue.edited)
        if row := self.model.stored.get(key):
            with self.model.lock:
                self.model.picks_sent[key] += 1
            outcome, status = self.write("POST", "selections/", {"id": row.id}, 204, 404)
            with self.model.lock:
                self.model.picks[key, outcome] += 1
            if status == 404 and not self.model.may_be_gone(key):
                self.record.violation("status", f"a pick of {key} got 404")

    def edit(self, chance: random.Random) -> None:
        """Add, change, hide or delete a few titles, mostly ones that lists show."""
        shown = [key for key in self._shown if key.startswith("t")]
        keys = {chance.choice(shown or self.catalogue.edited), chance.choice(self.catalogue.edited)}
        versions: dict[str, Version | None] = dict.fromkeys(keys)
        body: list[Any] = list(keys)
        if not (deletes := chance.random() < 0.15):
            body = []
            for key in keys:
                version = self.catalogue.version(key, chance)
                versions[key] = version = version._replace(hidden=chance.random() < 0.1)
                body.append({"key": key, **version._asdict()})
        self.model.send(versions)
        path = "titles/bulk-delete/" if deletes else "titles/bulk/"
        self.model.finish(versions, self.write("POST", path, body, 200)[0])

    def block(self, chance: random.Random) -> None:
        """Have each process show a marked title, block it, and ask for it until it stays away."""
        self._unblock()
        free = [
            marker for marker in self.catalogue.markers if not any(self.model.rules[marker].sent)
        ]
        if not free:
            return time.sleep(PROBE_SECONDS)
        register = self.model.rules[marker := chance.choice(free)]
        query = Query(self.catalogue.first[marker].title.lower()[:13], "strict")
        for _ in range(6):
            self.ask(query)
        register.sent.append(True)
        outcome, _status = self.write("POST", "block-rules/", {"term": marker}, 201)
        register.finish(True, outcome)
        if outcome is Outcome.REFUSED:
            time.sleep(0.1)
        if outcome is Outcome.STORED:
            now = time.monotonic()
            waits = waits_for_cpu(self.install.web_processes())
            self.blocks[marker] = block = Block(now, now, waits)
            while time.monotonic() < block.served_at + PROBE_SECONDS and not self.record.violations:
                self.ask(query)
                time.sleep(0.05)

    def _unblock(self) -> None:
        if self.rule_ids:
            marker, id = self.rule_ids.popitem()
            self.model.rules[marker].sent.append(False)
            outcome, _status = self.write("DELETE", f"block-rules/{id}/", None, 204)
            self.model.rules[marker].finish(False, outcome)

    @contextmanager
    def importing(self, chance: random.Random) -> Iterator[BaseProcess]:
        """Import a new version of the whole feed. Its titles share one `url`."""
        versions = {key: self.catalogue.version(key, chance) for key in self.catalogue.feed}
        url = versions[self.catalogue.feed[0]].url
        versions = {key: version._replace(url=url) for key, version in versions.items()}
        self.model.send(versions)
        process = self.start_import(versions, "feed")
        try:
            yield process
        finally:
            process.join()
            self.model.finish(versions, Outcome.UNKNOWN if process.exitcode else Outcome.STORED)
        urls = f"SELECT DISTINCT url FROM {TITLES} WHERE source = 'import:feed'"
        for _ in range(100):
            with suppress(psycopg.OperationalError):  # Another fault has it down for a moment.
                if len(self.install.select(urls)) > 1:
                    self.record.violation("write", "the feed holds parts of two imports")
                return
            time.sleep(0.1)

    def start_import(self, versions: dict[str, Version], source: str) -> BaseProcess:
        path = self.install.site.folder / f"{source}.csv"
        with path.open("w", newline="") as file:
            rows = ((key, *version[:4]) for key, version in versions.items())
            csv.writer(file).writerows([("key", *Version._fields[:4]), *rows])
        return self.install.command("autocomplete_import", path, "--source", source, "--decimal=.")
