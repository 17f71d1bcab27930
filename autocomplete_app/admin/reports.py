"""Visitors' reports, each with its two buttons."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ..models import Report
from ..moderation import reports
from .base import DESK_CSS, PagesMixin, confirm, link_to, require


class DecisionForm(forms.Form):
    block = forms.ModelMultipleChoiceField(Report.objects.all(), required=False)
    dismiss = forms.ModelMultipleChoiceField(Report.objects.all(), required=False)


@admin.register(Report)
class ReportAdmin(PagesMixin):
    list_display = ["reported", "count", "reported_at"]
    list_display_links = None
    list_select_related = ["title"]
    ordering = ["-count", "-reported_at"]
    actions = ["block", "dismiss"]

    class Media:
        css = DESK_CSS

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission

    def has_block_permission(self, request: HttpRequest) -> bool:
        may_add_rules = request.user.has_perm("autocomplete_app.add_blockrule")
        return may_add_rules and self.has_delete_permission(request)

    def get_urls(self) -> list[URLPattern]:
        return [self.route("decide", self.decide_view), *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)
        return actions

    def get_list_display(self, request: HttpRequest) -> Any:
        choices = [(name, label) for name, label in _BUTTONS if name in self.get_actions(request)]

        @admin.display(description=_("decision"))
        def decision(report: Report) -> str:
            button = '<button class="button" form="decide" name="{}" value="{}">{}</button>'
            return format_html_join(" ", button, ((n, report.pk, label) for n, label in choices))

        return [*self.list_display, decision] if choices else self.list_display

    def delete_model(self, request: HttpRequest, obj: Report) -> None:
        reports.dismiss(request.user, Report.objects.filter(pk=obj.pk))

    @admin.display(description=_("title"))
    def reported(self, report: Report) -> str:
        return link_to(report.title)

    def decide_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "delete_report")
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        form = DecisionForm(request.POST)
        if not form.is_valid():
            messages.info(request, gettext("Someone has already decided on that report."))
        elif form.cleaned_data["block"]:
            require(request, "add_blockrule")
            self.block(request, form.cleaned_data["block"])
        else:
            self.dismiss(request, form.cleaned_data["dismiss"])
        return redirect("admin:autocomplete_app_report_changelist")

    @admin.action(description=_("Block the titles of selected reports"), permissions=["block"])
    def block(self, request: HttpRequest, selected: QuerySet[Report]) -> None:
        done = gettext("Titles blocked, with any others of the same name: %d.")
        confirm(request, done % reports.block(request.user, selected))

    @admin.action(description=_("Dismiss selected reports"), permissions=["delete"])
    def dismiss(self, request: HttpRequest, selected: QuerySet[Report]) -> None:
        count = reports.dismiss(request.user, selected)
        messages.success(request, gettext("Reports dismissed: %d.") % count)


_BUTTONS = [("block", _("Block")), ("dismiss", _("Dismiss"))]
