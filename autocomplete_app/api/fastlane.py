"""A WSGI wrapper that takes keystrokes and selections straight to their views.

They need no session, user or CSRF token, and Django's middleware costs more than their answers.
"""

import time
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.handlers.wsgi import WSGIRequest
from django.db import Error, close_old_connections
from django.urls import get_resolver, get_script_prefix, reverse
from rest_framework.exceptions import APIException

from .. import sync
from ..blocking.watch import Unavailable, watcher
from ..conf import conf
from ..suggest.answers import FROM_SQL
from ..suggest.cache import AnswerCache
from .suggestions import Headers, SuggestionsView

# Each is called with a route's name, the status and the seconds taken.
observers: list[Callable[[str, int, float], object]] = []
MAX_KEY_LENGTH = 300


def _path(route: str) -> str:
    return "/" + reverse(f"autocomplete:{route}").removeprefix(get_script_prefix())


class FastLane:
    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        self.suggestions, self.selections = _path("suggestions"), _path("selections")
        self.views = {
            path: get_resolver().resolve(path).func for path in (self.suggestions, self.selections)
        }
        self.origins = frozenset(conf.ALLOWED_ORIGINS)
        self.is_caching = conf.ANSWER_CACHE > 0
        self.cache: AnswerCache[tuple[bytes, Headers]] = AnswerCache(conf.ANSWER_CACHE)
        sync.rush.is_expected = True
        watcher.listeners.append(self.cache.follow if self.is_caching else lambda view: None)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path not in self.views:
            return self.application(environ, start_response)
        began = time.perf_counter()
        if path == self.suggestions and (found := self._suggest(environ)):
            status, line, body, headers = 200, "200 OK", found[0], list(found[1])
            if self.origins:
                headers.append(("Vary", "Origin"))
                if (origin := environ.get("HTTP_ORIGIN")) in self.origins:
                    headers.append(("Access-Control-Allow-Origin", origin))
        else:
            response = self._dispatch(path, environ)
            status, headers, body = response.status_code, list(response.items()), response.content
            line = f"{status} {response.reason_phrase}"
        start_response(line, headers)
        for observe in observers:
            route = "suggestions" if path == self.suggestions else "selections"
            observe(route, status, time.perf_counter() - began)
        return [b"" if environ["REQUEST_METHOD"] == "HEAD" else body]

    def _suggest(self, environ: WSGIEnvironment) -> tuple[bytes, Headers] | None:
        """None where DRF has an error to report."""
        if environ["REQUEST_METHOD"] != "GET":
            return None
        key = environ.get("QUERY_STRING", "")
        if found := self.cache.get(key):
            return found
        try:
            body, headers, answer, limit = SuggestionsView.reply(key)
        except (APIException, Unavailable, Error):
            return None
        if answer.position == FROM_SQL:
            close_old_connections()
        # After a pick the widget adds `_`, so that the visitor sees the new order at once.
        elif self.is_caching and len(key) <= MAX_KEY_LENGTH and "&_=" not in f"&{key}":
            self.cache.put(key, (body, headers), answer, limit)
        return body, headers

    def _dispatch(self, path: str, environ: WSGIEnvironment) -> Any:
        close_old_connections()
        try:
            response = self.views[path](WSGIRequest(environ))
            return response.render() if hasattr(response, "render") else response
        finally:
            close_old_connections()


def fast_lane(application: WSGIApplication) -> WSGIApplication:
    """Wrap the site's WSGI application, after `get_wsgi_application()`."""
    return FastLane(application)
