"""The list of rules, and a rule's form."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from ..models import BlockRule, Title
from ..moderation import rules
from .base import DESK_CSS, HistoryMixin, confirm
from .rule_files import RuleFilesMixin
from .rule_preview import PreviewMixin
from .try_it import TryItMixin


class RuleForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        values = self.cleaned_data
        same = {name: values.get(name) for name in ("term", "exact", "exception", "accents")}
        is_new = not same.keys().isdisjoint(self.changed_data)
        if is_new and BlockRule.objects.filter(**same).exclude(pk=self.instance.pk).exists():
            self.add_error("term", gettext("This rule exists already. It may be switched off."))
        expires_at = values.get("expires_at")
        if "expires_at" in self.changed_data and expires_at and expires_at <= timezone.now():
            self.add_error("expires_at", gettext("This time has passed."))
        return super().clean()


class InForceFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("on", _("In force")), ("off", _("Switched off")), ("expired", _("Expired"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        expired = Q(expires_at__lte=timezone.now())
        states = {"on": Q(enabled=True) & ~expired, "off": Q(enabled=False), "expired": expired}
        return queryset.filter(states.get(self.value() or "", Q()))


@admin.register(BlockRule)
class BlockRuleAdmin(PreviewMixin, TryItMixin, RuleFilesMixin, HistoryMixin):
    form = RuleForm
    fieldsets = [
        (None, {"fields": ["term", "exact", "exception", "accents"]}),
        (_("Why, and for how long"), {"fields": ["reason", "note", "enabled", "expires_at"]}),
        (_("Origin"), {"fields": ["language", "author", "created_at", "batch"]}),
    ]
    readonly_fields = ["author", "created_at", "batch"]
    list_display = ["term", "kind", "reason", "in_force", "hides", "expires_at", "author"]
    list_filter = [InForceFilter, "exception", "exact", "reason", "language", "batch"]
    list_select_related = ["author"]
    search_fields = ["term", "note"]
    ordering = ["-pk"]
    actions = ["switch_on", "switch_off", "export_selected"]

    class Media:
        css = DESK_CSS
        js = ["autocomplete/admin/desk.js"]

    def get_fieldsets(self, request: HttpRequest, obj: BlockRule | None = None) -> Any:
        return self.fieldsets if obj else self.fieldsets[:-1]

    def get_queryset(self, request: HttpRequest) -> QuerySet[BlockRule]:
        marked = Title.unqueued.filter(blocked_by=OuterRef("pk")).values("blocked_by")
        count = Subquery(marked.annotate(count=Count("pk")).values("count"))
        every: QuerySet[BlockRule] = super().get_queryset(request)
        return every.annotate(hidden_titles=Coalesce(count, 0))

    def describe(self, row: BlockRule) -> str:
        return rules.describe(row)

    def may_lift(self, request: HttpRequest) -> bool:
        """All but adding a plain rule."""
        return not request.path.endswith("/add/") or "exception" in request.POST

    def save_model(self, request: HttpRequest, obj: BlockRule, form: Any, change: bool) -> None:
        if not change:
            obj.author_id = request.user.pk
        super().save_model(request, obj, form, change)

    @admin.display(description=_("kind"))
    def kind(self, rule: BlockRule) -> str:
        if rule.exception:
            return gettext("Allows a title") if rule.exact else gettext("Allows words")
        return gettext("Blocks a title") if rule.exact else gettext("Blocks words")

    @admin.display(description=_("in force"), boolean=True)
    def in_force(self, rule: BlockRule) -> bool:
        return rule.enabled and not (rule.expires_at and rule.expires_at <= timezone.now())

    @admin.display(description=_("hides"), ordering="hidden_titles")
    def hides(self, rule: Any) -> str | None:
        if not rule.hidden_titles:
            return None
        titles = reverse("admin:autocomplete_app_title_changelist")
        label = ngettext("%d title", "%d titles", rule.hidden_titles) % rule.hidden_titles
        return format_html('<a href="{}?rule={}">{}</a>', titles, rule.pk, label)

    @admin.action(description=_("Switch selected rules on"), permissions=["change"])
    def switch_on(self, request: HttpRequest, selected: QuerySet[BlockRule]) -> None:
        count = rules.switch(request.user, selected, on=True)
        confirm(request, gettext("Rules switched on: %d.") % count)

    @admin.action(description=_("Switch selected rules off"), permissions=["change"])
    def switch_off(self, request: HttpRequest, selected: QuerySet[BlockRule]) -> None:
        count = rules.switch(request.user, selected, on=False)
        confirm(request, gettext("Rules switched off: %d.") % count, lifts=True)
