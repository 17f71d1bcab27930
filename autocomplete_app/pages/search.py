"""The search page, the results page, and their description for a browser's address bar."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.http import require_safe

from .. import learning, suggest
from ..conf import MAX_RESULTS
from .base import public_page
from .query import PAGE_SIZE, Query, number
from .rows import Row, rows

POPULAR = 8


def _popular() -> list[Row]:
    try:
        return rows(suggest.suggest("", limit=POPULAR), Query())
    except suggest.Unavailable:
        return []


def _is_new_search(request: HttpRequest) -> bool:
    """Not so for a pick that opens the page, one of the page's own links, or a reload."""
    reloaded = request.headers.get("Cache-Control") in ("max-age=0", "no-cache")
    return not (reloaded or "picked" in request.GET or "page" in request.GET)


@public_page
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "autocomplete/home.html", {"popular": _popular()})


@public_page
@require_safe
def results(request: HttpRequest) -> HttpResponse:
    query = Query.of(request)
    found = suggest.results(query.text, category=query.category)
    if _is_new_search(request):
        # Finding nothing in one category does not mean that the catalogue lacks it.
        known = None if query.category and not found else bool(found)
        learning.record_visit_search(request, query.text, found=known)
    page = Paginator(found, PAGE_SIZE).get_page(query.page)
    context = {
        "query": query.text,
        "category": query.category,
        "page": page,
        "rows": rows(page, query),
        "previous": query.link(page=page.number - 1),
        "next": query.link(page=page.number + 1),
        "all_categories": query.link(category="", page=1),
        "depth": MAX_RESULTS,
        "at_depth": len(found) >= MAX_RESULTS,
        "picked": number(request, "picked"),
        "reported": number(request, "reported"),
        "popular": [] if found else _popular(),
    }
    return render(request, "autocomplete/results.html", context)


@public_page
@require_safe
def opensearch(request: HttpRequest) -> HttpResponse:
    context = {
        "host": request.get_host(),
        "icon": request.build_absolute_uri(static("autocomplete/icon.svg")),
        "results": request.build_absolute_uri(reverse("autocomplete:results")),
        "suggestions": request.build_absolute_uri(reverse("autocomplete:suggestions")),
    }
    kind = "application/opensearchdescription+xml"
    return render(request, "autocomplete/opensearch.xml", context, content_type=kind)
