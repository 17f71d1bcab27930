"""The columns `tags`, `data` and `collection`.

Other programs' files have columns of these names too, with other meanings. Unless it is chosen,
such a column is used only if its values look as ours do. A `collection` decides who sees a row,
so it is judged by the whole file, and always used once a collection has been private.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from ..conf import MAX_TAG_LENGTH, MAX_TAGS
from ..models import Collection
from ..models.validators import COLLECTION_NAME, join_tags
from .cells import is_empty
from .guesses import is_text
from .texts import SHEET_ERROR, text_of, tidy

# With so many more names than other values, a column is ours whatever follows.
_SURE_LEAD = 200
_LIST_OF_TEXTS = re.compile(r'\s*\[\s*["\]]')
# The words of columns that only Shopify and WooCommerce write.
_SHOP_COLUMNS = {"handle", "url handle", "variant sku", "visibility in catalog", "regular price"}


def _is_comma_list(cell: object) -> bool:
    return isinstance(cell, str) and "," in cell and "|" not in cell and not _is_json_list(cell)


def _is_json_list(cell: str) -> bool:
    return bool(_LIST_OF_TEXTS.match(cell))


def _may_be_tags(cell: object) -> bool:
    parts = str(cell).split(",") if _is_comma_list(cell) else [""]
    return is_text(cell) and len(parts) <= MAX_TAGS and max(map(len, parts)) <= MAX_TAG_LENGTH


def _is_object(cell: object) -> bool:
    return isinstance(cell, dict) or (isinstance(cell, str) and cell.lstrip().startswith("{"))


# Whether a cell can be the field's, where the first rows do not settle it.
FITS: dict[str, Callable[[object], bool]] = {"tags": _may_be_tags, "data": _is_object}


def is_a_shops(name: str, columns: Sequence[str]) -> bool:
    """Shopify and WooCommerce write their own with a capital letter."""
    return name != name.strip().lower() and not _SHOP_COLUMNS.isdisjoint(columns)


def is_ours(field: str, name: str, cells: Sequence[object], columns: Sequence[str]) -> bool:
    """Whether a column fills the field of its name. `cells` are its first that are not empty."""
    if is_a_shops(name, columns):
        return False
    if field == "tags":
        has_bars = any(isinstance(cell, list) or "|" in str(cell) for cell in cells)
        return all(map(_may_be_tags, cells)) and (has_bars or not any(map(_is_comma_list, cells)))
    return 2 * sum(map(_is_object, cells)) >= len(cells)


def names_collections(name: str, cells: Iterable[object]) -> bool:
    """Whether a column called `collection` is ours. `cells` are all its own, read when needed."""
    if Collection.objects.any_was_private():
        return True
    stored = {stored.lower() for stored in Collection.objects.values_list("name", flat=True)}
    lead = 0
    for text in (str(cell).strip() for cell in cells if not is_empty(cell)):
        if text.lower() in stored:
            return True
        lead += 1 if COLLECTION_NAME.fullmatch(text) and not text.isdigit() else -1
        if name.islower() and lead >= _SURE_LEAD:
            break
    return name.islower() and lead >= 0


def tags_of(cell: object, *, exported: bool) -> str:
    """From a list, or from a text with bars or else commas. An export's text has only bars."""
    if isinstance(cell, str) and not exported:
        if _is_json_list(cell):
            cell = _parsed("tags", cell)
        elif _is_comma_list(cell):
            cell = cell.split(",")
    tags = [text_of("tags", tag) for tag in (cell if isinstance(cell, list | tuple) else [cell])]
    text = join_tags(tags if exported else map(tidy, tags))
    return "" if not exported and SHEET_ERROR.fullmatch(text) else text


def data_of(cell: object) -> Any:
    if is_empty(cell):
        return {}
    return _parsed("data", cell) if isinstance(cell, str) else cell


def entries_of(cells: Mapping[str, object]) -> dict[str, object]:
    """A table's cell stays text, as 9.50 must. None stands for an empty one."""
    values = {name: tidy(str(c)) if isinstance(c, str) else c for name, c in cells.items()}
    return {
        name: None if is_empty(value) or SHEET_ERROR.fullmatch(str(value)) else value
        for name, value in values.items()
    }


def with_entries(data: Mapping[str, object], entries: Mapping[str, object]) -> dict[str, object]:
    merged = {**data, **entries}
    return {key: value for key, value in merged.items() if value is not None or key not in entries}


def _parsed(field: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (RecursionError, ValueError) as error:
        cause = _("This is not JSON: %s.") % getattr(error, "msg", _("too deep or too long"))
        raise ValidationError({field: cause}) from None
