"""The named collections: add one, make it private or public, or delete it."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from .. import mirror
from ..db import non_atomic_requests
from ..models import Collection, Pair, Title
from ..moderation import collections
from . import switcher
from .base import HistoryMixin, PagesMixin, confirm, may, require

_LIST = "admin:autocomplete_app_collection_changelist"


@admin.register(Collection)
class CollectionAdmin(PagesMixin, HistoryMixin):
    fields = ["name", "private", "language"]
    list_display = ["name", "access", "language", "titles"]
    list_filter = ["private"]
    search_fields = ["name"]
    show_facets = admin.ShowFacets.NEVER
    actions = None

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        is_useful = self.has_add_permission(request) or switcher.has_several()
        return super().get_model_perms(request) if is_useful else {}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj and obj.private and mirror.must_stay_private(obj.name):
            return ["name", "private"]
        return ["name"] if obj else []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Collection]:
        own = Title.unqueued.filter(collection=OuterRef("name"), collection__gt="")
        count = Subquery(own.values("collection").annotate(count=Count("pk")).values("count"))
        every: QuerySet[Collection] = super().get_queryset(request)
        return every.annotate(title_count=Coalesce(count, 0))

    def describe(self, row: Collection) -> str:
        return _("%s (private)") % row if row.private else str(row)

    @admin.display(description=gettext_lazy("access"), ordering="private")
    def access(self, row: Collection) -> str:
        return _("Private") if row.private else _("Public")

    @admin.display(description=gettext_lazy("titles"), ordering="title_count")
    def titles(self, row: Any) -> str:
        titles = reverse("admin:autocomplete_app_title_changelist")
        link = '<a href="{}?collection={}">{}</a>'
        return format_html(link, titles, row.name, f"{row.title_count:,}")

    @method_decorator(non_atomic_requests)
    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        """Django's own page would not know of its contents, and lists rows one by one."""
        require(request, "delete_collection")
        if not (collection := self.get_object(request, object_id)):
            messages.info(request, _("That collection has been deleted."))
            return redirect(_LIST)
        counts = {rows.model._meta: rows.count() for rows in collections.contents(collection)}
        lacking = [
            str(opts.verbose_name_plural)
            for opts, count in counts.items()
            if count and opts.model is not Pair and not may(request, f"delete_{opts.model_name}")
        ]
        if request.method == "POST" and not lacking:
            if request.POST.get("count") == str(counts[Title._meta]):
                collections.delete(request.user, collection)
                confirm(request, _("The collection “%s” was deleted.") % collection)
                return redirect(_LIST)
            messages.warning(request, _("The number of its titles has changed. Check it again."))
        mirrored = collections.titles_of(collection).filter(source__startswith=Title.MODEL_PREFIX)
        return self.page(
            request,
            "delete_collection",
            title=_("Delete the collection “%s”?") % collection,
            counts={opts.verbose_name_plural: count for opts, count in counts.items()},
            titles=counts[Title._meta],
            lacking=lacking,
            is_mirrored=mirrored.exists(),
        )
