"""What the moderator's pages share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from ..conf import conf
from ..moderation import history

if TYPE_CHECKING:
    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin

DESK_CSS = {"all": ["autocomplete/admin/desk.css"]}


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(f"autocomplete_app.{name}" for name in permissions):
        raise PermissionDenied


def confirm(request: HttpRequest, done: str = "", *, lifts: bool = False) -> None:
    """Report a change, and how long it takes to reach visitors. `lifts`: it may free titles."""
    delay = _("Visitors get the change within 1 second.")
    if conf.BROWSER_CACHE:
        delay += " " + _("A browser may keep a list that it already has for %d seconds more.") % (
            conf.BROWSER_CACHE
        )
    if lifts:
        delay += " " + _("Titles that a rule lets go can take up to a minute to come back.")
    messages.add_message(
        request, messages.SUCCESS if done else messages.INFO, f"{done} {delay}".strip()
    )


def link_to(row: Model) -> str:
    name = f"admin:autocomplete_app_{row._meta.model_name}_change"
    return format_html('<a href="{}"><bdi>{}</bdi></a>', reverse(name, args=[row.pk]), row)


class PagesMixin(ModelAdmin):
    """For a model's admin that has pages of its own."""

    def route(self, name: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
        full_name = f"autocomplete_app_{self.opts.model_name}_{name}"
        return path(f"{name}/", self.admin_site.admin_view(view), name=full_name)

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        request.current_app = self.admin_site.name
        context = {**self.admin_site.each_context(request), "opts": self.opts, **context}
        return TemplateResponse(request, f"admin/autocomplete_app/desk/{template}.html", context)


class HistoryMixin(ModelAdmin):
    """Writes each edit to the history, and says when visitors will see it."""

    def describe(self, row: Any) -> str:
        return str(row)

    def may_lift(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            self._record(request, _("Added %s"), self.describe(obj))
        elif form.changed_data:
            self._record(request, _("Changed %s"), f"{obj}: {_differences(form)}")

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        text = self.describe(obj)
        super().delete_model(request, obj)
        self._record(request, _("Deleted %s"), text)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        text = history.listing(map(self.describe, queryset[:100]), queryset.count())
        super().delete_queryset(request, queryset)
        self._record(request, _("Deleted %s"), text)

    def _record(self, request: HttpRequest, action: str, text: str) -> None:
        history.record(request.user, action % self.opts.verbose_name, text)
        confirm(request, lifts=self.may_lift(request))


def _differences(form: "ModelForm[Any]") -> str:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return _("yes") if value else _("no")
        return "–" if value in (None, "") else str(value)

    return "; ".join(
        f"{form[name].label}: {shown(form.initial.get(name))} → {shown(form.cleaned_data[name])}"
        for name in form.changed_data
    )
