"""Whether signed-out visitors may search, and which replies no cache may keep."""

from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from .conf import conf

# Django 5.2.0's cache middleware looks only for "private".
NO_STORE = "private, no-store"


class SignedOut(PermissionDenied):
    """The site is behind a login, and the visitor has neither signed in nor sent a scope."""


@lru_cache(1)
def _login_middleware(paths: tuple[str, ...]) -> type[LoginRequiredMiddleware] | None:
    classes = (found for found in map(import_string, paths) if isinstance(found, type))
    return next((found for found in classes if issubclass(found, LoginRequiredMiddleware)), None)


def is_public() -> bool:
    if (public := conf.PUBLIC) is not None:
        return public
    return _login_middleware(tuple(settings.MIDDLEWARE)) is None


def require_login(request: HttpRequest, scope: str = "") -> None:
    """A scope stands in for a login. The caller must check it, and show only what it opens."""
    if scope or is_public():
        return
    user = getattr(getattr(request, "_request", request), "user", None)  # The site's, not DRF's.
    if not (user and user.is_authenticated):
        raise SignedOut(_("Sign in, or send a scope."))


def login_redirect(request: HttpRequest, view: Any) -> HttpResponse:
    """What the site's own pages answer to a signed-out visitor."""
    middleware = _login_middleware(tuple(settings.MIDDLEWARE)) or LoginRequiredMiddleware
    return middleware(view).handle_no_permission(request, view)
