"""The moderator's desk, for admin's index pages."""

from typing import Any

from django import template

from ..models import HistoryEntry, Report, Search
from ..moderation import desk

register = template.Library()
_ROWS = 5


@register.inclusion_tag("admin/autocomplete_app/desk/desk.html", takes_context=True)
def autocomplete_desk(context: template.Context) -> dict[str, Any]:
    """The querysets are lazy, so a part that the user may not see costs nothing."""
    caught = desk.newly_caught()
    return {
        "may": context["perms"]["autocomplete_app"],
        "worker_is_silent": desk.worker_is_silent,
        "reports": Report.objects.count,
        "searches": Search.objects.waiting().count,
        "caught_count": caught.count,
        "caught": caught.select_related("blocked_by").order_by("-blocked_at")[:_ROWS],
        "changes": HistoryEntry.objects.order_by("-pk")[:_ROWS],
    }
