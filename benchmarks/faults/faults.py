"""The faults. Those of one lane follow each other, and the lanes run at once."""

import random
import shutil
import signal
import socket
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import NamedTuple

import psycopg
from redis import RedisError

from .copies import CopyFaults
from .install import GENERATIONS, OUTBOX, STATE, TITLES, children, send_signal
from .record import Effect
from .traffic import Traffic

WAIT, SQL_DOWN, WEB_DOWN = Effect.WRITES_WAIT, Effect.SQL_DOWN, Effect.WEB_DOWN


class Fault(NamedTuple):
    lane: str
    name: str
    # Returns False if it found nothing to break, and then does not count.
    strike: Callable[[random.Random], bool | None]
    effect: Effect = Effect.NONE
    weight: float = 1


@contextmanager
def _frozen(processes: list[int]) -> Iterator[None]:
    send_signal(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        send_signal(processes, signal.SIGCONT)


def _a_while(chance: random.Random) -> None:
    """Mostly about as long as Redis's timeout, and now and then past that of a lock."""
    time.sleep(chance.uniform(1, 3.5) if chance.random() < 0.08 else chance.uniform(0.05, 0.5))


class Faults:
    def __init__(self, traffic: Traffic) -> None:
        self.traffic, self.install = traffic, traffic.install
        self.redis, self.postgres = self.install.redis, self.install.postgres
        self.import_seconds = 1.0
        client, copies = self.redis.client, CopyFaults(self.install)
        self.all = [
            Fault("redis", "kill Redis", self.kill_redis, weight=2),
            Fault("redis", "restore Redis from a save", self.restore_redis, weight=4),
            Fault("redis", "restore Redis from a save in mid-rebuild", self.restore_rebuild, WAIT),
            Fault("redis", "freeze Redis", self.freeze_redis, WAIT, 3),
            Fault("redis", "flush Redis", lambda _: client.flushall(), weight=2),
            Fault("redis", "evict a key", self.evict, weight=4),
            Fault("redis", "flush Redis's scripts", lambda _: client.script_flush()),
            Fault("redis", "cut Redis's connections", self.cut_redis),
            Fault("redis", "make Redis a replica", self.demote_redis, weight=2),
            Fault("redis", "leave Redis no memory", self.fill_redis, weight=2),
            Fault("sql", "lock SQL against writes", self.lock_sql, WAIT, 5),
            Fault("web", "kill a web process", self.kill_web, WAIT | WEB_DOWN, 1.5),
            Fault("web", "freeze a web process", self.freeze_web, WAIT, 3),
            Fault("web", "kill serve", self.kill_serve, WAIT | WEB_DOWN, 0.2),
            Fault("web", "send half of some bodies", self.stall_bodies, WAIT),
            Fault("web", "freeze a web process past the kept batches", self.oversleep, WAIT, 2),
            Fault("files", "tear a file of the local index", copies.tear, weight=2),
            Fault("files", "put a foreign pack in its place", copies.make_foreign),
            Fault("files", "put an old pack in its place", copies.put_back_old),
            Fault("files", "delete a pack or its folder", copies.delete),
            Fault("files", "fill a pack's folder", copies.fill),
            Fault("files", "kill the process that packs", copies.kill_packer),
            Fault("worker", "kill the worker", self.kill_worker),
            Fault("worker", "freeze the worker", self.freeze_worker, WAIT, 3),
            Fault("import", "kill an import", self.kill_import, WAIT, 2),
            Fault("reindex", "kill a reindex", self.kill_reindex, WAIT),
        ]
        if self.postgres:
            self.all += [
                Fault("sql", "restart PostgreSQL", self.restart_postgres, SQL_DOWN, 3),
                Fault("sql", "freeze PostgreSQL", self.freeze_postgres, SQL_DOWN, 2),
                Fault("sql", "cut PostgreSQL's connections", self.cut_postgres, SQL_DOWN, 2),
                Fault("sql", "lock SQL against reads", self.lock_sql_reads, SQL_DOWN, 2),
            ]

    def save_redis(self) -> None:
        with suppress(RedisError):
            self.redis.client.save()
            shutil.move(self.redis.folder / "dump.rdb", self.redis.folder / "saved.rdb")

    def kill_redis(self, chance: random.Random) -> None:
        self.redis.kill()
        _a_while(chance)
        self.redis.start()

    def restore_redis(self, chance: random.Random) -> None:
        """From the last pause, or from any moment since."""
        if chance.random() < 0.5:
            self.save_redis()
            _a_while(chance)
        self._restart_from_save()

    def _restart_from_save(self) -> None:
        self.redis.kill()
        shutil.copy(self.redis.folder / "saved.rdb", self.redis.folder / "dump.rdb")
        self.redis.start()
        (self.redis.folder / "dump.rdb").unlink()

    def restore_rebuild(self, chance: random.Random) -> bool:
        process = self._begin_reindex(chance)
        if is_building := process.is_alive():
            self.save_redis()
            process.join(chance.uniform(0, 1.5))
            self._restart_from_save()
        process.join()
        return is_building

    def _begin_reindex(self, chance: random.Random) -> BaseProcess:
        """Return a moment after it has written its first keys, or once it has given up."""

        def keys() -> set[bytes]:
            with suppress(RedisError):
                return set(self.redis.client.keys())
            return set()

        before, process = keys(), self.install.command("autocomplete_reindex")
        while process.is_alive() and keys() <= before:
            time.sleep(0.01)
        process.join(chance.uniform(0, 0.3))
        return process

    def freeze_redis(self, chance: random.Random) -> None:
        with _frozen([self.redis.child.process.pid]):
            _a_while(chance)

    def evict(self, chance: random.Random) -> bool:
        keys = sorted(self.redis.client.keys())
        return bool(keys and self.redis.client.delete(chance.choice(keys)))

    def cut_redis(self, chance: random.Random) -> bool:
        return bool(self.redis.client.client_kill_filter(_type="normal", skipme=True))

    def demote_redis(self, chance: random.Random) -> None:
        with socket.socket() as primary:
            primary.bind(("127.0.0.1", 0))  # It never listens.
            self.redis.client.replicaof(*primary.getsockname())
            _a_while(chance)
            self.redis.client.replicaof("no", "one")

    def fill_redis(self, chance: random.Random) -> None:
        self.redis.client.config_set("maxmemory", 1)
        _a_while(chance)
        self.redis.client.config_set("maxmemory", 0)

    def lock_sql(self, chance: random.Random) -> bool:
        table = chance.choice([TITLES, STATE])
        lock = f"BEGIN; LOCK {table} IN EXCLUSIVE MODE" if self.postgres else "BEGIN IMMEDIATE"
        return self._hold(lock, chance)

    def lock_sql_reads(self, chance: random.Random) -> bool:
        return self._hold(f"BEGIN; LOCK {chance.choice([TITLES, STATE])}", chance)

    def _hold(self, lock: str, chance: random.Random) -> bool:
        with suppress(sqlite3.Error, psycopg.Error), self.install.sql() as connection:
            connection.execute(lock)
            _a_while(chance)
            return True
        return False

    def restart_postgres(self, chance: random.Random) -> None:
        assert self.postgres
        # SIGQUIT ends it without a checkpoint, so it comes back through crash recovery.
        self.postgres.stop(chance.choice([signal.SIGINT, signal.SIGQUIT]))
        _a_while(chance)
        self.postgres.start()

    def freeze_postgres(self, chance: random.Random) -> None:
        assert self.postgres
        server = self.postgres.child.process.pid
        with _frozen([server]), _frozen(children(server)):
            _a_while(chance)

    def cut_postgres(self, chance: random.Random) -> bool:
        others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
        query = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}"
        return bool(self.install.select(query))

    def _a_web_process(self, chance: random.Random) -> list[int]:
        processes = self.install.web_processes()
        return chance.sample(processes, min(1, len(processes)))

    def kill_web(self, chance: random.Random) -> bool:
        return send_signal(self._a_web_process(chance), signal.SIGKILL)

    def freeze_web(self, chance: random.Random) -> bool:
        with _frozen(processes := self._a_web_process(chance)):
            _a_while(chance)
        return bool(processes)

    def oversleep(self, chance: random.Random) -> bool:
        """The log is cut as the worker would cut it, had the process slept for an hour."""
        with _frozen(processes := self._a_web_process(chance)):
            time.sleep(chance.uniform(0.5, 1))
            rebuilds = f"EXISTS(SELECT 1 FROM {GENERATIONS} WHERE NOT finished)"
            with suppress(sqlite3.Error, psycopg.Error), self.install.sql(0.5) as connection:
                connection.execute(f"UPDATE {STATE} SET trimmed = batch WHERE NOT {rebuilds}")
                connection.execute(
                    f"DELETE FROM {OUTBOX} WHERE batch <= (SELECT trimmed FROM {STATE})"
                )
                return bool(processes)
        return False

    def kill_serve(self, chance: random.Random) -> None:
        self.install.site.kill()
        while self.install.site.processes():
            time.sleep(0.05)
        self.install.site.start()

    def stall_bodies(self, chance: random.Random) -> bool:
        half = self.install.message("POST", "/api/v1/selections/", {"id": 1})[:-4]
        with suppress(OSError), ExitStack() as stack:
            for _ in range(chance.randint(3, 12)):
                stack.enter_context(self.install.connect()).sendall(half)
            _a_while(chance)
            return True
        return False

    def kill_worker(self, chance: random.Random) -> bool:
        return send_signal(self.install.workers(), signal.SIGKILL)

    def freeze_worker(self, chance: random.Random) -> bool:
        with _frozen(processes := self.install.workers()):
            _a_while(chance)
        return bool(processes)

    def kill_import(self, chance: random.Random) -> bool:
        with self.traffic.importing(chance) as process:
            process.join(self.import_seconds * chance.uniform(0.3, 1))
            was_running = _kill(process)
        # So that kills fall all through an import, however fast the machine is just now.
        self.import_seconds *= 1.1 if was_running else 0.8
        return was_running

    def kill_reindex(self, chance: random.Random) -> bool:
        return _kill(self._begin_reindex(chance))


def _kill(process: BaseProcess) -> bool:
    process.kill()
    process.join()
    return process.exitcode == -signal.SIGKILL
