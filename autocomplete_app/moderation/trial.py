"""What a visitor gets for a text, and what they do not."""

from dataclasses import dataclass, field

from .. import suggest
from ..blocking import watch
from ..blocking.filter import rule_for_text
from ..conf import MAX_QUERY_LENGTH
from ..models import BlockRule, Title
from . import finding

_ROWS = 10


@dataclass(frozen=True)
class Trial:
    # The rule that would hide the text itself, were it a title.
    rule: BlockRule | None
    shown: list[suggest.Suggestion] = field(default_factory=list)
    pinned: set[int] = field(default_factory=set)
    removed: list[tuple[suggest.Suggestion | Title, BlockRule | None]] = field(default_factory=list)


def try_text(text: str, category: str = "") -> Trial:
    """Raises `suggest.Unavailable` when visitors get no suggestions either."""
    watch.refresh()
    rule = BlockRule.objects.find(rule_for_text(text))
    if len(text) > MAX_QUERY_LENGTH:
        return Trial(rule)
    answer = suggest.explain(text, limit=_ROWS, category=category)
    removed: dict[int, tuple[suggest.Suggestion | Title, int | None]] = {
        row.id: (row, rule_id) for row, rule_id in answer.removed
    }
    # Once purged, a title no longer reaches the filter.
    purged = Title.unqueued.filter(finding.beginning_words(text), blocked_by__isnull=False)
    purged = purged.filter(category=category) if category else purged
    for title in Title.unqueued.filter(pk__in=purged.values("pk")).order_by("-score")[:_ROWS]:
        removed.setdefault(title.pk, (title, title.blocked_by_id))
    rules = BlockRule.objects.in_bulk({pk for _row, pk in removed.values() if pk})
    explained = [(row, rules.get(pk or 0)) for row, pk in removed.values()]
    return Trial(rule, answer.shown, answer.pinned, explained)
