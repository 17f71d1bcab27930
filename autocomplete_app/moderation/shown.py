"""Which titles visitors may see, asked by id."""

from collections.abc import Sequence

from ..blocking.filter import rule_for_title
from ..conf import MAX_ID
from ..engine import engine
from ..models import Title
from ..search import scopes


def shown_titles(ids: Sequence[int], scope: str = "") -> list[Title]:
    """Those that are not hidden, blocked or out of scope, from SQL, in the same order."""
    snapshot = engine.snapshot()
    if scope:  # First, or the error would tell which ids exist.
        scopes.read(snapshot, scope)
    titles = Title.objects.live().in_bulk([pk for pk in ids if 0 < pk <= MAX_ID])
    return [
        title
        for title in filter(None, map(titles.get, ids))
        if scopes.may_see(snapshot, title, scope) and not rule_for_title(snapshot.matcher, title)
    ]
