"""Rate limits: counted in Redis, or within each process while Redis is away."""

import math
import time

from . import scripts
from .connection import IndexUnavailable, namespace

MAX_LOCAL_COUNTERS = 100_000
_local: dict[str, tuple[int, float]] = {}


def hit(key: str, count: int, seconds: int) -> int:
    """Count one request. Returns 0 within `count` a window, else the seconds left in the window."""
    try:
        requests, left = scripts.run("count", [f"{namespace()}:{{rate}}:{key}"], [seconds])
        left /= 1000
    except IndexUnavailable:
        requests, left = _hit_locally(key, seconds)
    return max(1, math.ceil(left)) if requests > count else 0


def _hit_locally(key: str, seconds: int) -> tuple[int, float]:
    now = time.monotonic()
    requests, ends = _local.get(key, (0, now))
    if ends <= now:
        requests, ends = 0, now + seconds
    if len(_local) >= MAX_LOCAL_COUNTERS:
        _local.clear()
    _local[key] = (requests + 1, ends)
    return requests + 1, ends - now
