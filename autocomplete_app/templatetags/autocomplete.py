"""`{% autocomplete %}`: a search form with its typeahead, script and styles."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.translation import gettext as _

from ..conf import MATCH_MODES, MAX_LIMIT, MAX_QUERY_LENGTH, conf

register = template.Library()


@register.inclusion_tag("autocomplete/box.html")
def autocomplete(
    *,
    action: str = "",
    name: str = "q",
    value: str = "",
    label: str = "",
    placeholder: str = "",
    autofocus: bool = False,
    category: str = "",
    limit: int | None = None,
    match: str = "",
    min_length: int = 1,
    searches: str = "",
) -> dict[str, Any]:
    # The widget would meet a 400 on every keystroke, and stay shut without saying why.
    if limit is not None and str(limit) not in map(str, range(1, MAX_LIMIT + 1)):
        raise ValueError(f"limit must be from 1 to {MAX_LIMIT}, not {limit!r}.")
    if match and match not in MATCH_MODES:
        raise ValueError(f"match must be one of {', '.join(MATCH_MODES)}, not {match!r}.")
    options = {
        "category": category,
        "limit": limit,
        "match": match,
        "min-length": min_length,
        "searches": searches,
        # A pick may take a moment to arrive, and an answer from just before it is cached in full.
        "fresh-for": conf.BROWSER_CACHE + 5,
        "text-list": _("Suggestions"),
        "text-none": _("No suggestions"),
        "text-one": _("1 suggestion"),
        # Translators: read aloud for 2 to 20. "Suggestions: {count}" avoids plural forms.
        "text-many": _("{count} suggestions"),
    }
    return {
        "action": action or reverse("autocomplete:results"),
        "name": name,
        "value": value or "",
        "label": label or _("Search"),
        "placeholder": placeholder or label or _("Search"),
        "autofocus": autofocus,
        "max_length": MAX_QUERY_LENGTH,
        "options": {key: option for key, option in options.items() if option not in ("", None)},
    }
