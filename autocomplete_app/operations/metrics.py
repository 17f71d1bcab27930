"""Prometheus metrics. Where PROMETHEUS_MULTIPROC_DIR is set, they add up over all processes."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import Error
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from .. import sync
from ..models import Audit, State
from .health import health
from .timings import timings

observe = timings.observe


class _Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        yield timings.histogram()
        # These are read at each scrape.
        now = health()
        yield _gauge("sql_up", "1 if the database answers.", now.sql)
        yield _gauge("index_up", "1 if the index in Redis is whole and current.", now.redis)
        yield _gauge("local_index_up", "1 if this process has a whole copy.", bool(now.local))
        if not now.sql:
            return
        yield _gauge("index_healing", "1 from an audit's finding to its rebuild.", now.healing)
        with suppress(Error):
            index, beat = sync.status(), State.get().worker_beat
            yield _gauge("backlog_changes", "Changes that Redis has not applied.", index.backlog)
            yield _gauge("indexed_titles", "Titles in Redis, over all partitions.", index.indexed)
            yield _gauge("index_bytes", "Redis's estimate of the memory.", index.memory_bytes)
            last = beat.timestamp() if beat else 0
            yield _gauge("worker_beat_timestamp_seconds", "When a worker last ran.", last)
            meaning = "Samples of the index that differed from SQL."
            yield CounterMetricFamily("autocomplete_audit_faults", meaning, Audit.get().faults)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"autocomplete_{name}", meaning, value)


def exposition() -> bytes:
    return generate_latest(_Metrics())
