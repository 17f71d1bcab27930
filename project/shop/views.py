from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache

from autocomplete_app import public as autocomplete
from autocomplete_app.engine import engine

from .apps import COLLECTION, IN_STOCK
from .forms import Lines, OrderForm
from .models import COLOURS, SHAPES, Category, Line, Order, Product

GROUPS = {"search": "Searches", "category": "Categories", "product": "Products"}


def _page(request: HttpRequest, name: str, in_stock: bool = False, **context: Any) -> HttpResponse:
    box = {
        "action": reverse("shop:in_stock" if in_stock else "shop:all"),
        "collection": COLLECTION,
        "tags": [IN_STOCK] if in_stock else [],
        "groups": GROUPS,
        "rows": {group: f"shop/rows/{group}.html" for group in GROUPS},
    }
    return render(request, f"shop/{name}.html", {"box": box, "in_stock": in_stock, **context})


def browse(request: HttpRequest, in_stock: bool = False) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    categories = {str(category.pk): category for category in Category.objects.all()}
    category = None if query else categories.get(request.GET.get("category", ""))
    rows = Product.objects.select_related("category")
    rows = rows.filter(in_stock=True) if in_stock else rows
    products = list(rows.filter(category=category) if category else rows)
    results = _search(request, query, products, in_stock) if query else {"products": products}
    context = {"query": query, "category": category, "categories": categories.values()}
    return _page(request, "browse", in_stock, **results, **context)


def _search(
    request: HttpRequest, query: str, products: list[Product], in_stock: bool
) -> dict[str, Any]:
    """The best matches, and what to say about them."""
    tags = [IN_STOCK] if in_stock else []
    try:
        # Unlike `public.suggest`, this also says whether the search was limited.
        answer = engine.explain_results(query, collection=COLLECTION, category="product", tags=tags)
    except (ValueError, autocomplete.Unavailable) as error:
        return {"products": [], "note": str(error)}
    found, note = answer.shown, ""
    is_partial = any(one.matched == "partial" for one in found)
    if "picked" not in request.GET:
        known = None if in_stock or answer.limited else bool(found) and not is_partial
        autocomplete.record_search(query, request=request, found=known, collection=COLLECTION)
    mended = next((one.mended for one in found if one.mended), "")
    if answer.limited:
        note = "Search is limited just now: some products may be missing."
    elif is_partial:
        note = "No exact match."
    elif mended:
        note = f"Nothing matched “{query}” as typed."
    by_key = {str(product.pk): product for product in products}
    ranked = [by_key[one.key] for one in found if one.key in by_key]
    return {"products": ranked, "note": note, "mended": mended}


def product(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, "product", product=get_object_or_404(Product, pk=pk))


@cache_control(public=True, max_age=86400)
def picture(request: HttpRequest, colour: str, shape: str) -> HttpResponse:
    if colour not in COLOURS or shape not in SHAPES:
        raise Http404
    context = {"colour": COLOURS[colour], "shape": shape}
    return render(request, "shop/picture.svg", context, content_type="image/svg+xml")


@never_cache
def order(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        lines = Lines(initial=[{"product": request.GET.get("product")}])
        return _page(request, "order", form=OrderForm(), lines=lines)
    form, lines = OrderForm(request.POST), Lines(request.POST)
    if not all([form.is_valid(), lines.is_valid()]):
        return _page(request, "order", form=form, lines=lines)
    with transaction.atomic():
        values = form.cleaned_data
        placed, is_new = Order.objects.get_or_create(id=values["id"], defaults=values)
        if is_new:
            filled = filter(None, lines.cleaned_data)
            Line.objects.bulk_create(Line(order=placed, **line) for line in filled)
    return redirect(placed)


def receipt(request: HttpRequest, pk: UUID) -> HttpResponse:
    placed = get_object_or_404(Order, pk=pk)
    lines = Line.objects.filter(order=placed).select_related("product").order_by("pk")
    total = sum(line.total() for line in lines)
    return _page(request, "receipt", order=placed, lines=lines, total=total)
