"""From typed text to suggestions."""

from ..snapshot import Unavailable
from .answers import Answer
from .scopes import Forbidden, NoSuchCollection
from .suggestions import Explanation, Suggestion

__all__ = ["Answer", "Explanation", "Forbidden", "NoSuchCollection", "Suggestion", "Unavailable"]
