"""What a form field searches: one registered model's titles in one collection."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from django.apps import apps
from django.core import signing
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from ..engine import engine
from ..mirror import Registration, registrations
from ..models import Title
from ..suggest import Forbidden, Suggestion, scopes

# How long a rendered field opens a private collection. Its script then asks the page again.
PRIVATE_SECONDS = 3600
_SALT = "autocomplete.field"


class Found(NamedTuple):
    rows: list[tuple[Suggestion, Model]]
    limited: bool


class Lookup(NamedTuple):
    source: str
    model: str
    # The model's field whose value the form posts.
    value_field: str
    collection: str
    category: str
    tags: list[str]
    private: bool

    @classmethod
    def over(
        cls,
        rows: QuerySet[Any],
        value_field: str,
        collection: str | None,
        category: str,
        tags: str | Iterable[str],
    ) -> Self:
        registration = _registration(rows.model, collection)
        if collection is None:
            # The list knows no queryset, so it would show rows that the form keeps from this user.
            if registration.private and rows.query.has_filters():
                raise _mistake(
                    rows.model,
                    "it is private and the queryset is filtered. Pass the collection, and any "
                    "tags, whose titles this form's user may see",
                )
            collection = str(registration.collection)
        tag_list = [tags] if isinstance(tags, str) else list(tags)
        scopes.issue(collection, tags=tag_list)  # It names a bad collection or tag.
        label, private = rows.model._meta.label, bool(registration.private)
        return cls(registration.source, label, value_field, collection, category, tag_list, private)

    def sign(self) -> str:
        """For the field's own routes. Unlike a scope, it opens no other model's titles."""
        signer = signing.TimestampSigner if self.private else signing.Signer
        return signer(salt=_SALT).sign_object(self, compress=True)

    @classmethod
    def read(cls, signed: str) -> Self:
        try:
            if signed.count(":") == 1:
                lookup = cls(*signing.Signer(salt=_SALT).unsign_object(signed))
            else:
                signer = signing.TimestampSigner(salt=_SALT)
                lookup = cls(*signer.unsign_object(signed, max_age=PRIVATE_SECONDS))
        except signing.SignatureExpired:
            raise Forbidden(_("This scope has expired.")) from None
        except (signing.BadSignature, UnicodeError):
            raise Forbidden(_("This scope is not valid.")) from None
        if lookup.source not in registrations:
            raise Forbidden(_("This scope is not valid."))
        return lookup

    def scope(self) -> str:
        return scopes.issue(self.collection, tags=self.tags) if self.private else ""

    def find(self, text: str, among: QuerySet[Any] | None = None) -> Found:
        """The rows, of a queryset or else the whole table, among the text's best results."""
        registration = registrations[self.source]
        if among is None:
            among = apps.get_model(self.model)._base_manager.all()
        filters = {"collection": self.collection, "category": self.category, "tags": self.tags}
        answer = engine.explain_results(text, scope=self.scope(), **filters)
        # By id alone, or SQLite might walk the index of sources.
        titles = Title.objects.filter(pk__in=[found.id for found in answer.shown])
        sources = dict(titles.values_list("pk", "source"))
        own = [found for found in answer.shown if sources.get(found.id) == self.source]
        rows = registration.rows_with((found.key for found in own), among)
        by_key = {registration.key_of(row): row for row in rows}
        pairs = [(found, by_key[found.key]) for found in own if found.key in by_key]
        return Found(pairs, answer.limited)

    def value_of(self, row: Model) -> str:
        return str(row.serializable_value(self.value_field))


def _registration(model: type[Model], collection: str | None) -> Registration:
    table = model._meta.concrete_model or model
    own = [r for r in registrations.values() if issubclass(table, r.model._meta.concrete_model)]  # type: ignore[arg-type]
    if not own:
        raise _mistake(model, "it is not registered")
    own.sort(key=lambda registration: registration.model is not model)
    named = [r for r in own if r.collection == (collection or "")]
    if collection is not None:
        if fitting := named or [r for r in own if callable(r.collection)]:
            return fitting[0]
        raise _mistake(model, f"it is not registered for the collection {collection!r}")
    if named or (len(own) == 1 and not callable(own[0].collection)):
        return (named or own)[0]
    raise _mistake(model, "it is in several collections, so pass one as collection")


def _mistake(model: type[Model], cause: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"A form field cannot search {model._meta.label}: {cause}.")
