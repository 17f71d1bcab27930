"""The answer to a keystroke."""

from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

import orjson
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import exceptions

from ..access import NO_STORE, SignedOut, is_public, require_login
from ..conf import (
    DEFAULT_LIMIT,
    MATCH_MODES,
    MAX_CATEGORY_LENGTH,
    MAX_COLLECTION_LENGTH,
    MAX_GROUPS,
    MAX_LIMIT,
    MAX_QUERY_LENGTH,
    MAX_SCOPE_LENGTH,
    conf,
)
from ..engine import engine
from ..index.local.hurry import Hurry
from ..models.validators import UNSTORABLE
from ..search import scopes
from ..search.suggestions import reply_json
from .base import OUTAGES, PublicView, allow_origin

# What `Asked.look_up` may raise.
REFUSALS = (*OUTAGES, scopes.Forbidden, scopes.NoSuchCollection)
_LIMITS = {"": DEFAULT_LIMIT} | {str(limit): limit for limit in range(1, MAX_LIMIT + 1)}
_FILTERS = frozenset(["collection", "tag", "groups", "scope"])
_TYPES = {"json": "application/json", "opensearch": "application/x-suggestions+json"}


class Asked(NamedTuple):
    """The parameters that decide a reply."""

    typed: str
    limit: int
    category: str
    match: str | None
    format: str
    collection: str = ""
    tags: tuple[str, ...] = ()
    groups: str = ""
    scope: str = ""

    @classmethod
    def parse(cls, query: str) -> "Asked":
        # Bytes that are not UTF-8 become lone surrogates, which `_text` refuses.
        pairs = _pairs_of(query)
        given = dict(pairs)
        typed = _text(given, "q", MAX_QUERY_LENGTH)
        category = _text(given, "category", MAX_CATEGORY_LENGTH)
        match = _choice(given, "match", MATCH_MODES)
        format = _choice(given, "format", tuple(_TYPES)) or "json"
        if not (limit := _LIMITS.get(given.get("limit", ""))):
            raise _invalid("limit", _("Enter a whole number from 1 to %d.") % MAX_LIMIT)
        asked = cls(typed, limit, category, match, format)
        return asked if _FILTERS.isdisjoint(given) else asked._filtered(given, pairs)

    def _filtered(self, given: dict[str, str], pairs: list[tuple[str, str]]) -> "Asked":
        groups = _text(given, "groups", MAX_GROUPS * (MAX_CATEGORY_LENGTH + 1))
        try:
            tags = scopes.parse_tags(value for name, value in pairs if name == "tag")
        except ValueError as error:
            raise _invalid("tag", str(error)) from None
        try:
            groups = groups and "|".join(scopes.parse_groups(groups, self.category))
        except ValueError as error:
            raise _invalid("groups", str(error)) from None
        scope = _text(given, "scope", MAX_SCOPE_LENGTH)
        return self._replace(
            collection=_text(given, "collection", MAX_COLLECTION_LENGTH),
            tags=tuple(map("|".join, tags)),
            groups=groups,
            scope=scope,
        )

    def headers(self, browser_cache: int) -> tuple[tuple[str, str], ...]:
        return _headers(self.format, 0 if self.scope else browser_cache)

    def look_up(self, hurry: Hurry | None = None) -> bytes:
        """The reply's body."""
        answer = engine.answer(
            self.typed,
            self.limit,
            self.category,
            self.match,
            collection=self.collection,
            tags=self.tags,
            groups=self.groups,
            scope=self.scope,
            hurry=hurry,
        )
        if self.format == "json":
            return reply_json(self.typed, answer)
        titles = dict.fromkeys(hit.record.title for hit in answer.hits)
        return orjson.dumps([self.typed, list(titles)])


class SuggestionsView(PublicView):
    error: Exception | None = None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """DRF costs more than an answer, so it only handles other methods and reports errors."""
        if request.method != "GET":
            return super().dispatch(request, *args, **kwargs)
        try:
            return allow_origin(request, self.get(request))
        except (exceptions.APIException, SignedOut, *REFUSALS) as error:
            self.error = error
            return super().dispatch(request, *args, **kwargs)

    def get(self, request: HttpRequest) -> HttpResponse:
        if self.error:
            raise self.error
        is_wsgi = not hasattr(request, "scope")
        asked = Asked.parse(wsgi_query(request.META) if is_wsgi else request.META["QUERY_STRING"])
        require_login(request, asked.scope)
        seconds = conf.BROWSER_CACHE if is_public() else 0
        return HttpResponse(asked.look_up(), headers=dict(asked.headers(seconds)))


def _pairs_of(query: str) -> list[tuple[str, str]]:
    """As `parse_qsl` gives them, in a third of its time."""
    pairs = [pair.partition("=")[::2] for pair in query.replace("+", " ").split("&")]
    return [(_unquote(name), _unquote(value)) for name, value in pairs] if "%" in query else pairs


def _unquote(text: str) -> str:
    if "%" not in text:
        return text
    return unquote_to_bytes(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")


def wsgi_query(environ: dict[str, Any]) -> str:
    """WSGI hands over raw bytes as Latin-1, where Django has decoded ASGI's as UTF-8."""
    return str(environ.get("QUERY_STRING", "").encode("latin-1"), errors="surrogateescape")


@cache
def _headers(form: str, seconds: int) -> tuple[tuple[str, str], ...]:
    return (
        ("Content-Type", _TYPES[form]),
        ("Cache-Control", f"private, max-age={seconds}" if seconds else NO_STORE),
        ("X-Content-Type-Options", "nosniff"),
    )


def _invalid(name: str, message: str) -> exceptions.ValidationError:
    return exceptions.ValidationError({name: [message]})


def _text(given: dict[str, str], name: str, limit: int) -> str:
    text = given.get(name, "")
    if len(text) > limit:
        raise _invalid(name, _("Enter at most %d characters.") % limit)
    if not text.isprintable() and UNSTORABLE.search(text):
        raise _invalid(name, _("Enter UTF-8 text without NUL characters."))
    return text


def _choice(given: dict[str, str], name: str, choices: tuple[str, ...]) -> str | None:
    choice = given.get(name)
    if choice and choice not in choices:
        raise _invalid(name, _("Enter one of: %s.") % ", ".join(choices))
    return choice or None


urlpatterns = [path("api/v1/suggestions/", SuggestionsView.as_view(), name="suggestions")]
