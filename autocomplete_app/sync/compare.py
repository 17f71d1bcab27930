"""Say how Redis stands against SQL."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from ..index import IndexLost, IndexUnavailable, audit, connection, layout
from ..index.entries import FORMAT
from ..index.partition import Partition
from ..models import Change, State, Title
from . import log, titles


@dataclass(frozen=True)
class Status:
    # Changes that Redis has not applied.
    backlog: int
    reachable: bool
    # Whether the index is whole, and up to date but for the backlog.
    current: bool
    # Records. A title has one in each partition that holds a way into it.
    indexed: int
    memory_bytes: int
    partitions: int
    generation: str


def status() -> Status:
    state = State.get()
    live = state.live
    parts = layout.partitions(live.name, live.bounds) if live else ()
    backlog = Change.objects.filter(batch=None).count()
    reachable, current, indexed, memory = True, False, 0, 0
    try:
        connection.ping()
        if live and live.format == FORMAT:
            positions = [partition.position() for partition in parts]
            backlog += Change.objects.filter(batch__gt=min(positions)).count()
            current = live.bulk_version == state.bulk_version
            current &= all(map(log.reaches_back_to, positions))
            indexed = sum(partition.size() for partition in parts)
            memory = sum(partition.memory() for partition in parts)
    except IndexUnavailable as error:
        reachable = isinstance(error, IndexLost)
    return Status(
        backlog, reachable, current, indexed, memory, len(parts), live.name if live else ""
    )


def check() -> list[str]:
    """Every difference, but for changes that are on their way. It writes nothing."""
    state = State.get()
    if not state.live or state.live.format != FORMAT:
        return ["There is no index of this version's format."] * Title.objects.live().exists()
    parts = layout.partitions(state.live.name, state.live.bounds)
    try:
        positions = [partition.position(patient=True) for partition in parts]
        if not all(map(log.reaches_back_to, positions)):
            return ["The index in Redis is foreign, or older than the log."]
        differing = set(_differing(parts))
        broken = {id for partition in parts for id in audit.inconsistent(partition)}
    except IndexLost as error:
        return check() if State.get().live != state.live else [str(error)]
    queued = Change.objects.filter(Q(batch=None) | Q(batch__gt=min(positions)))
    differing -= set(queued.values_list("title_id", flat=True))
    if differing and State.get().live != state.live:
        return check()
    return [
        *(f"Title {id} differs between SQL and Redis." for id in sorted(differing)),
        *(f"Title {id} has a stray member or a wrong top list." for id in sorted(broken)),
    ]


def _differing(parts: tuple[Partition, ...]) -> Iterator[int]:
    for page in titles.all_entries():
        for partition in parts:
            yield from audit.differing(partition, page)
    for partition in parts:
        for ids in audit.held_ids(partition):
            yield from set(ids) - set(
                Title.objects.live().filter(pk__in=ids).values_list("pk", flat=True)
            )
