"""A site's row as the fields of a title."""

import math
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Manager, Model
from django.db.models.fields.files import FieldFile
from django.utils.functional import Promise

from ..conf import MAX_TITLE_LENGTH
from ..models.title import check_fields
from .registry import Getter, Registration, steps


def values_of(registration: Registration, row: Model) -> dict[str, Any]:
    """Raises `ValidationError`, or whatever the site's own code raises."""
    values: dict[str, Any] = {}
    for name, getter in registration.fields.items():
        value = _get(row, getter)
        if name == "popularity":
            number = max(float(value or 0), 0.0)
            values[name] = math.log1p(number) if registration.log_scale else number
        elif name == "aliases":
            values[name] = _aliases(value)
        elif name in ("title", "detail"):
            values[name] = _shortened(_text(value))
        else:
            values[name] = _text(value)
    check_fields({**values, "key": registration.key_of(row)})
    return values


def _get(row: Model, getter: Getter) -> Any:
    value: Any = row
    if callable(getter):
        value = getter(row)
    else:
        for step in steps(getter):
            try:
                value = getattr(value, step)
            except ObjectDoesNotExist:  # A one-to-one relation with nothing at its other end.
                return None
            if callable(value) and not isinstance(value, Manager):
                value = value()
            if value is None:
                break
    return value.all() if isinstance(value, Manager) else value


def _text(value: object) -> str:
    if isinstance(value, FieldFile):
        return value.url if value else ""
    return "" if value is None else " ".join(str(value).split())


def _shortened(text: str) -> str:
    """The site has already accepted this text, so a long one is cut rather than left out."""
    return text if len(text) <= MAX_TITLE_LENGTH else text[: MAX_TITLE_LENGTH - 1] + "…"


def _aliases(value: object) -> str:
    if isinstance(value, str | Promise) or not isinstance(value, Iterable):
        return _text(value)
    # Sorted, so that a query without an order does not look like a change.
    return "|".join(sorted({_text(alias).replace("|", " ") for alias in value} - {""}))
