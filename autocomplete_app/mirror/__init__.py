"""Keep titles in step with rows that are kept elsewhere, above all a site's own models."""

from . import rolling
from .backfill import prune, sync
from .deferred import chores
from .privacy import must_stay_private
from .reconcile import Outcome
from .registry import (
    Registration,
    mirrored_fields,
    own_collection,
    registered_models,
    registrations,
)
from .watching import connect, register

__all__ = [
    "Outcome",
    "Registration",
    "chores",
    "connect",
    "mirrored_fields",
    "must_stay_private",
    "own_collection",
    "prune",
    "register",
    "registered_models",
    "registrations",
    "rolling",
    "sync",
]
