"""Say how Redis stands against SQL."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from ..index import IndexLost, IndexUnavailable
from ..index.records import FORMAT
from ..index.redis import audit, connection, layout
from ..index.redis.partition import PAGE, Partition
from ..models import Change, State, Title
from ..models.outbox import reaches_back_to
from . import titles


@dataclass(frozen=True)
class Status:
    # Changes that Redis has not applied.
    backlog: int
    reachable: bool
    # Whether the index is whole, and up to date but for the backlog.
    current: bool
    # Records. A title has one in each partition that holds a way into it.
    indexed: int
    # 0 where Redis does not tell.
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
            current &= all(map(reaches_back_to, positions))
            indexed = sum(partition.size() for partition in parts)
            memory = sum(partition.memory() for partition in parts)
    except IndexUnavailable as error:
        reachable = isinstance(error, IndexLost)
    return Status(
        backlog, reachable, current, indexed, memory, len(parts), live.name if live else ""
    )


def live_partitions(state: State) -> tuple[Partition, ...]:
    """Nothing while there is no index of this version's format."""
    live = state.live
    return layout.partitions(live.name, live.bounds) if live and live.format == FORMAT else ()


def check() -> list[str]:
    """Every difference, but for changes that are on their way. It writes nothing."""
    state = State.get()
    if not (parts := live_partitions(state)):
        return ["There is no index of this version's format."] * Title.objects.live().exists()
    try:
        positions = [partition.position(patient=True) for partition in parts]
        if not all(map(reaches_back_to, positions)):
            return ["The index in Redis is foreign, or older than the log."]
        missing, stray, broken = (set[int]().union(*scan) for scan in scans(parts, PAGE // 2))
    except IndexLost as error:
        return check() if State.get().live != state.live else [str(error)]
    differing = (missing | stray) - queued_after(min(positions))
    if differing and State.get().live != state.live:
        return check()
    return [
        *(f"Title {id} differs between SQL and Redis." for id in sorted(differing)),
        *(f"Title {id} has a stray member or a wrong top list." for id in sorted(broken)),
    ]


def queued_after(position: int) -> set[int]:
    """The titles that changed after this batch."""
    queued = Change.objects.filter(Q(batch=None) | Q(batch__gt=position))
    return set(queued.values_list("title_id", flat=True))


def scans(parts: tuple[Partition, ...], size: int) -> list[Iterator[set[int]]]:
    """Three walks through the index. Each step reads a page, and gives the ids that are wrong.

    They find titles that are not as in SQL, those that SQL lacks, and wrong members or lists.
    """
    held = (ids for partition in parts for ids in audit.held_ids(partition, size))
    return [
        (
            {id for partition in parts for id in audit.differing(partition, page)}
            for page in titles.all_entries(size)
        ),
        (
            set(ids) - set(Title.objects.live().filter(pk__in=ids).values_list("pk", flat=True))
            for ids in held
        ),
        (set(ids) for partition in parts for ids in audit.inconsistent(partition, size)),
    ]
