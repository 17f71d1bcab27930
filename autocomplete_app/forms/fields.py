"""The fields. A picked value is checked as Django checks it, and typed text is looked up first."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import EmptyResultSet, ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from ..conf import MAX_QUERY_LENGTH
from ..models.validators import UNSTORABLE
from ..search import NoSuchCollection, Unavailable
from .lookup import Lookup
from .widgets import AutocompleteInput, AutocompleteMultipleInput, Offer, Typed, Unsettled

MAX_OFFERS = 10
MAX_TEXTS = 10


class AutocompleteField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """A `ModelChoiceField` over a registered model.

    It lists and accepts only the queryset's rows. `collection`, `category` and `tags` narrow the
    list further. Like the queryset, they can be set on the field in the form's `__init__`.
    """

    widget = AutocompleteInput
    default_error_messages = {
        "no_match": _("Nothing that can be chosen here matches “%(text)s”."),
        "ambiguous": _("Choose which one you mean by “%(text)s”."),
        "unavailable": _("Search is unavailable, so “%(text)s” could not be looked up."),
        "too_long": _("Type at most %(limit)d characters."),
        "too_many": _("Type at most %(limit)d names at a time."),
    }

    def __init__(
        self,
        queryset: Any,
        *,
        collection: str | None = None,
        category: str = "",
        tags: str | Iterable[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(queryset, **kwargs)
        self.collection, self.category = collection, category
        self.tags = tags if isinstance(tags, str) else tuple(tags)

    def lookup(self) -> Lookup:
        value_field = self.to_field_name or "pk"
        return Lookup.over(self._rows(), value_field, self.collection, self.category, self.tags)

    def labels(self, values: Iterable[object]) -> list[tuple[str, str]]:
        """Each value with its label, but for those outside the queryset."""
        name = self.to_field_name or "pk"
        rows = self._rows().filter(**{f"{name}__in": [v for v in values if self._may_exist(v)]})
        labels = {str(row.serializable_value(name)): self.label_from_instance(row) for row in rows}
        return [(value, " ".join(str(label).split())) for value, label in labels.items()]

    def prepare_value(self, value: Any) -> Any:
        return self._settle(value) if isinstance(value, Typed) else super().prepare_value(value)

    def clean(self, value: Any) -> Any:
        value = self._settle(value) if isinstance(value, Typed) else value
        if isinstance(value, Unsettled):
            raise ValidationError(value.errors)
        try:
            return super().clean(value)
        except OverflowError:  # From SQLite, for a number in a list.
            raise self._error("invalid_choice", value=max(map(str, value), key=len)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        data = self._settle(data) if isinstance(data, Typed) else data
        if isinstance(data, Unsettled):
            return not self.disabled
        return super().has_changed(initial, data)

    def _rows(self) -> QuerySet[Any]:
        assert self.queryset is not None, "Give the field a queryset."
        return self.queryset

    def _may_exist(self, value: object) -> bool:
        """False for a value that its column cannot hold, with which a query would fail."""
        try:
            self._rows().filter(**{self.to_field_name or "pk": value}).query.sql_with_params()
        except (EmptyResultSet, TypeError, ValueError, ValidationError):
            return False
        return value not in self.empty_values and not UNSTORABLE.search(str(value))

    def _settle(self, typed: Typed) -> Any:
        """The value that typed text stands for, or else what to ask the user."""
        left = Unsettled(list(typed.values))
        if len(typed.text) > MAX_QUERY_LENGTH:
            left.add(typed.text, self._error("too_long", limit=MAX_QUERY_LENGTH))
        elif len(texts := self._texts(typed.text)) > MAX_TEXTS:
            left.add(typed.text, self._error("too_many", limit=MAX_TEXTS))
        else:
            for text in texts:
                self._look_up(text, typed.chosen, left)
        return left if left.errors else self._value(left.values)

    def _look_up(self, text: str, chosen: list[str], left: Unsettled) -> None:
        try:
            offers = self._offers(text)
        except (Unavailable, NoSuchCollection):
            return left.add(text, self._error("unavailable", text=text))
        named = [offer for offer in offers if offer.title.casefold() == text.casefold()]
        if meant := [o for o in offers if o.value in chosen] or (len(named) == 1 and named):
            left.values += [offer.value for offer in meant]
        else:
            error = self._error("ambiguous" if offers else "no_match", text=text)
            left.add(text, error, offers[:MAX_OFFERS])

    def _offers(self, text: str) -> list[Offer]:
        if UNSTORABLE.search(text):
            return []
        lookup = self.lookup()
        rows = lookup.find(text).rows
        return [Offer(lookup.value_of(row), found.title, found.detail) for found, row in rows]

    def _error(self, code: str, **params: object) -> ValidationError:
        return ValidationError(self.error_messages[code], code, params)

    def _texts(self, text: str) -> list[str]:
        return [text]

    def _value(self, values: list[str]) -> Any:
        return values[0]


class AutocompleteMultipleField(AutocompleteField, forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    """A `ModelMultipleChoiceField` over a registered model."""

    widget = AutocompleteMultipleInput

    def _texts(self, text: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, text.split(";")))))

    def _value(self, values: list[str]) -> Any:
        return list(dict.fromkeys(values))
