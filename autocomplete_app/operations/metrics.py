"""Prometheus metrics. Where PROMETHEUS_MULTIPROC_DIR is set, they add up over all processes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from django.db import Error
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from .. import sync
from ..models import State
from .health import health

_requests = Histogram(
    "autocomplete_request_seconds",
    "Time taken to answer suggestions and selections.",
    ["route", "status"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)


@cache
def _series(route: str, status: int) -> Histogram:
    return _requests.labels(route, status)


def observe(route: str, status: int, seconds: float) -> None:
    _series(route, status).observe(seconds)


class _Stores(Collector):
    """Read at each scrape, so every process gives the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, meaning, value in self._values():
            yield GaugeMetricFamily(f"autocomplete_{name}", meaning, value)

    def _values(self) -> Iterator[tuple[str, str, float]]:
        now = health()
        yield "sql_up", "1 if the database answers.", now.sql
        yield "index_up", "1 if suggestions come from Redis.", now.redis
        if not now.sql:
            return
        with suppress(Error):
            index, beat = sync.status(), State.get().worker_beat
            yield "backlog_changes", "Changes that Redis has not applied.", index.backlog
            yield "indexed_titles", "Titles in Redis, summed over partitions.", index.indexed
            yield "index_bytes", "Redis's estimate of the index's memory.", index.memory_bytes
            last = beat.timestamp() if beat else 0
            yield "worker_beat_timestamp_seconds", "When a worker last ran.", last


def exposition() -> bytes:
    registry = CollectorRegistry()
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
    registry.register(_Stores())
    return generate_latest(registry)
