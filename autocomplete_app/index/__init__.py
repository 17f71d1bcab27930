"""Redis: derived from SQL, and disposable. Nothing here knows the ORM."""

from .connection import IndexFull, IndexLost, IndexUnavailable

__all__ = ["IndexFull", "IndexLost", "IndexUnavailable"]
