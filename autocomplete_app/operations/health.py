"""Whether this process can answer, found out without waiting for a store that is frozen."""

import threading
import time
from dataclasses import dataclass

from django.db import Error

from ..conf import conf
from ..db import connection
from ..engine import engine
from ..index import IndexUnavailable
from ..models import Audit, State
from ..snapshot import Unavailable

SQL_SECONDS = 1.0


@dataclass(frozen=True)
class Health:
    # Whether the whole index is there and fresh enough to answer from.
    redis: bool
    sql: bool
    # Whether this process's local index lacks nothing. None where none is kept.
    local: bool | None = None
    # Whether the worker's audit found the index wrong, and the rebuilt one is not live yet.
    healing: bool = False

    @property
    def status(self) -> str:
        if self.redis and self.sql and self.local is not False and not self.healing:
            return "ok"
        return "degraded" if self.redis or self.sql or self.local else "down"


class _SqlProbe(threading.Thread):
    """One read of SQL, which every request that arrives meanwhile shares."""

    def __init__(self) -> None:
        super().__init__(name="sql-probe", daemon=True)
        self.deadline = time.monotonic() + SQL_SECONDS
        self.answered = self.is_healing = False

    def run(self) -> None:
        try:
            self.is_healing = Audit.get().is_healing(State.get())
            self.answered = True
        except Error:
            pass
        finally:
            connection.close()


_probe = _SqlProbe()
_starting = threading.Lock()


def _ask_sql() -> _SqlProbe:
    global _probe
    with _starting:
        if not _probe.is_alive():
            _probe = _SqlProbe()
            _probe.start()
        probe = _probe
    probe.join(max(0, probe.deadline - time.monotonic()))
    return probe


def _redis_answers() -> bool:
    try:
        snapshot = engine.snapshot()
        positions = [partition.position() for partition in snapshot.partitions]
    except (Unavailable, IndexUnavailable):
        return False
    return bool(positions) and min(positions) >= snapshot.required_batch


def _has_local_index() -> bool | None:
    try:
        return engine.has_local_index() if conf.LOCAL_INDEX else None
    except Unavailable:
        return False


def health() -> Health:
    redis, local, probe = _redis_answers(), _has_local_index(), _ask_sql()
    return Health(redis, probe.answered, local, probe.is_healing)
