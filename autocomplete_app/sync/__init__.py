"""Keep Redis in step with SQL."""

from .build import rebuild, sweep
from .compare import Status, check, status
from .log import changed_since, trim
from .refold import Refolder
from .sampling import Auditor
from .upkeep import after_commit, catch_up, chores, drop_if_ahead

__all__ = [
    "Auditor",
    "Refolder",
    "Status",
    "after_commit",
    "catch_up",
    "changed_since",
    "check",
    "chores",
    "drop_if_ahead",
    "rebuild",
    "status",
    "sweep",
    "trim",
]
