"""The schema, and Swagger UI from the installed package, so that no other host is involved."""

from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from ...pages.base import View
from .routes import document

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_SWAGGER = files("drf_spectacular_sidecar") / "static/drf_spectacular_sidecar/swagger-ui-dist"
_ASSETS = {
    "swagger-ui-bundle.js": (_SWAGGER, "text/javascript"),
    "swagger-ui.css": (_SWAGGER, "text/css"),
    "start.js": (files(__package__), "text/javascript"),
}


def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document(reverse("autocomplete:home")))


def docs(request: HttpRequest) -> HttpResponse:
    response = render(request, "autocomplete/api_docs.html")
    response["Content-Security-Policy"] = _POLICY
    return response


@gzip_page
@cache_control(public=True, max_age=3600)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    """Not static files: those need another entry in INSTALLED_APPS, and may be on another host."""
    folder, media_type = _ASSETS[name]
    return HttpResponse((folder / name).read_bytes(), f"{media_type}; charset=utf-8")


def _open(route: str, view: View, label: str, **arguments: str) -> URLPattern:
    return path(
        route, login_not_required(non_atomic_requests(require_safe(view))), arguments, label
    )


urlpatterns = [
    _open("api/v1/schema/", schema, "schema"),
    _open("api/v1/docs/", docs, "docs"),
    *(_open(f"api/v1/docs/{name}", asset, "docs-asset", name=name) for name in _ASSETS),
]
