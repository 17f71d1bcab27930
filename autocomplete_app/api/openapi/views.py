"""The schema, and Swagger UI from the installed package, so that no other host is involved."""

from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from ...access import require_login
from ...db import non_atomic_requests
from ...pages.base import public_page
from .routes import document

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_SWAGGER = files("drf_spectacular_sidecar") / "static/drf_spectacular_sidecar/swagger-ui-dist"
_ASSETS = {
    "swagger-ui-bundle.js": (_SWAGGER, "text/javascript"),
    "swagger-ui.css": (_SWAGGER, "text/css"),
    "start.js": (files(__package__), "text/javascript"),
}


@public_page
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    require_login(request)  # No scope opens the reference.
    return JsonResponse(document(reverse("autocomplete:home")))


@public_page
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    require_login(request)
    response = render(request, "autocomplete/api_docs.html")
    response["Content-Security-Policy"] = _POLICY
    return response


@login_not_required
@non_atomic_requests
@require_safe
@gzip_page
@cache_control(public=True, max_age=3600)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    """Not static files: those need another entry in INSTALLED_APPS, and may be on another host."""
    folder, media_type = _ASSETS[name]
    return HttpResponse((folder / name).read_bytes(), f"{media_type}; charset=utf-8")


urlpatterns = [
    path("api/v1/schema/", schema, name="schema"),
    path("api/v1/docs/", docs, name="docs"),
    *(path(f"api/v1/docs/{name}", asset, {"name": name}, "docs-asset") for name in _ASSETS),
]
