"""The collection, tags and scope that every page takes, and hands on in its links and its box."""

from dataclasses import dataclass
from typing import Any, Self

from django.http import HttpRequest
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from ..conf import MAX_COLLECTION_LENGTH, MAX_SCOPE_LENGTH
from ..engine import engine
from ..index.records import TitleFilter
from ..search import scopes


@dataclass(frozen=True)
class Filters:
    collection: str = ""
    # Each must hold, and `a|b` holds for either tag.
    tags: tuple[str, ...] = ()
    scope: str = ""

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        """Raises `ValueError` past a limit."""
        collection, scope = request.GET.get("collection", ""), request.GET.get("scope", "")
        if len(collection) > MAX_COLLECTION_LENGTH:
            problem = _("A collection's name has at most %d characters.")
            raise ValueError(problem % MAX_COLLECTION_LENGTH)
        if len(scope) > MAX_SCOPE_LENGTH:
            raise ValueError(_("A scope has at most %d characters.") % MAX_SCOPE_LENGTH)
        tags = scopes.parse_tags(request.GET.getlist("tag"))
        return cls(collection, tuple(map("|".join, tags)), scope)

    def admit(self) -> TitleFilter:
        """What they open. Raises `NoSuchCollection` or `Forbidden`."""
        asked = TitleFilter(self.collection, tags=scopes.parse_tags(self.tags))
        if not (self.collection or self.scope):
            return asked
        return scopes.admit(engine.snapshot(), asked, self.scope)

    def as_arguments(self) -> dict[str, Any]:
        """For the engine."""
        return {"collection": self.collection, "tags": self.tags, "scope": self.scope}

    def as_parameters(self) -> dict[str, Any]:
        values = {"collection": self.collection, "tag": self.tags, "scope": self.scope}
        return {name: value for name, value in values.items() if value}

    @property
    def query_string(self) -> str:
        return urlencode(self.as_parameters(), doseq=True)
