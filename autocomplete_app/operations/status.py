"""The state of an install, in words for its operator."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q
from django.utils import timezone

from .. import sync
from ..db import connection
from ..index import IndexRefused, IndexUnavailable
from ..index.redis import connection as redis
from ..models import BlockRule, State, Title

_DOWN = "Redis is not answering. Check that it runs, and its address and password."


@dataclass(frozen=True)
class Report:
    lines: dict[str, str]
    # What keeps suggestions from coming out of an index that is whole, and the remedy.
    problem: str


def report() -> Report:
    titles = Title.objects.aggregate(
        all=Count("pk"),
        shown=Count("pk", filter=Q(live=True)),
        blocked=Count("pk", filter=Q(blocked_by__isnull=False)),
    )
    index = sync.status()
    problem = ""
    if not index.reachable:
        problem = _why_unreachable()
    elif not index.current and (index.generation or titles["all"]):
        problem = "The index needs a rebuild. The worker does that, as does autocomplete_reindex."
    lines = {
        "Database": connection.display_name,
        "Titles": "{all:,} ({shown:,} live, {blocked:,} blocked)".format(**titles),
        "Rules": f"{BlockRule.objects.active().count():,} in force",
        "Redis": "not answering" if problem == _DOWN else "answering",
        "Generation": index.generation or "none yet",
        "Partitions": f"{index.partitions:,}",
        "Indexed": f"{index.indexed:,}",
        "Memory": f"{index.memory_bytes / 1e6:,.1f} MB" if index.memory_bytes else "unknown",
        "Backlog": f"{index.backlog:,}",
        "Worker": _last_beat(State.get().worker_beat),
    }
    return Report(lines, problem)


def _why_unreachable() -> str:
    try:
        redis.ping()
    except IndexRefused as error:
        return str(error)
    except IndexUnavailable:
        pass
    return _DOWN


def _last_beat(beat: datetime | None) -> str:
    if beat is None:
        return "has never run"
    return f"last beat {(timezone.now() - beat).total_seconds():,.0f} s ago"
