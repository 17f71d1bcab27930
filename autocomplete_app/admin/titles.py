"""The list of titles, which may be a million long."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from .. import learning, mirror
from ..blocking.filter import rule_for_title
from ..models import BlockRule, Title
from ..models.title import OWNER_FIELDS
from ..moderation import finding, history, rules
from .base import DESK_CSS, HistoryMixin, confirm, link_to
from .title_filters import CategoryFilter, RuleFilter, SourceFilter, StatusFilter
from .upload import UploadMixin

# One action is one transaction, and visitors' picks wait behind it.
MAX_BULK = 50_000


class TitleForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_key(self) -> str:
        # Django skips the constraint, because its other field is not in the form.
        key: str = self.cleaned_data["key"]
        others = Title.objects.filter(source=self.instance.source).exclude(pk=self.instance.pk)
        if key and others.filter(key=key, key__gt="").exists():
            raise forms.ValidationError(gettext("Another title of this source has this key."))
        return key


@admin.register(Title)
class TitleAdmin(UploadMixin, HistoryMixin):
    form = TitleForm
    fieldsets = [
        (None, {"fields": ["title", "detail", "category", "aliases", "url", "image", "key"]}),
        (_("Ranking"), {"fields": ["popularity", "picked"]}),
        (_("Moderation"), {"fields": ["hidden", "status", "source"]}),
    ]
    readonly_fields = ["picked", "status", "source"]
    list_display = ["name", "detail", "category", "status", "total", "picked", "source"]
    list_filter = [StatusFilter, RuleFilter, CategoryFilter, SourceFilter]
    list_select_related = ["blocked_by"]
    list_per_page = 50
    search_fields = ["title"]
    search_help_text = _("Words of a title or of an alias, or a key.")
    ordering = ["-score", "-pk"]
    sortable_by = ["name", "total"]
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = ["hide", "unhide", "reset_picks", "export_selected"]

    class Media:
        css = DESK_CSS

    def get_readonly_fields(self, request: HttpRequest, obj: Title | None = None) -> list[str]:
        if not obj or not obj.source.startswith(Title.MODEL_PREFIX):
            return [*self.readonly_fields]
        # Where the model is not registered, nothing says which fields are its own.
        return [*self.readonly_fields, *(mirror.mirrored_fields(obj) or OWNER_FIELDS)]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Title], search_term: str
    ) -> tuple[QuerySet[Title], bool]:
        return finding.search(queryset, search_term), False

    @admin.display(description=_("title"), ordering="folded")
    def name(self, title: Title) -> str:
        return format_html("<bdi>{}</bdi>", title.title)

    @admin.display(description=_("score"), ordering="score")
    def total(self, title: Title) -> str:
        return _number(title.score)

    @admin.display(description=_("picks"))
    def picked(self, title: Title) -> str:
        return _number(title.picks)

    @admin.display(description=_("status"))
    def status(self, title: Title) -> str:
        if not title.pk:
            return self.get_empty_value_display()
        # The worker may not have marked it yet.
        rule = title.blocked_by or BlockRule.objects.find(rule_for_title(title))
        if rule:
            return format_html(gettext("Blocked by {rule}"), rule=link_to(rule))
        if title.hidden:
            return gettext("Hidden by a moderator")
        return gettext("Gone from its source") if title.absent else gettext("Shown")

    @admin.action(description=_("Hide selected titles"), permissions=["change"])
    def hide(self, request: HttpRequest, titles: QuerySet[Title]) -> None:
        if _within_limit(request, titles):
            count = rules.set_hidden(request.user, titles, hidden=True)
            confirm(request, gettext("Titles hidden: %d.") % count)

    @admin.action(description=_("Unhide selected titles"), permissions=["change"])
    def unhide(self, request: HttpRequest, titles: QuerySet[Title]) -> None:
        if _within_limit(request, titles):
            if titles.filter(blocked_by__isnull=False).exists():
                advice = gettext("A rule still blocks some. Switch it off, or add an exception.")
                messages.warning(request, advice)
            count = rules.set_hidden(request.user, titles, hidden=False)
            confirm(request, gettext("Titles unhidden: %d.") % count)

    @admin.action(description=_("Reset the picks of selected titles"), permissions=["change"])
    def reset_picks(self, request: HttpRequest, titles: QuerySet[Title]) -> None:
        picked = titles.exclude(picks_kept=0, picks_fading=0)
        if _within_limit(request, picked):
            with transaction.atomic():
                text = history.listing(picked[:100], picked.count())
                if count := learning.reset_picks(picked):
                    history.record(request.user, gettext("Reset picks"), text)
            confirm(request, gettext("Titles whose picks were reset: %d.") % count)


def _within_limit(request: HttpRequest, titles: QuerySet[Any]) -> bool:
    if too_many := titles.count() > MAX_BULK:
        refusal = gettext("Nothing was changed: one action takes at most %s titles.")
        messages.error(request, refusal % f"{MAX_BULK:,}")
    return not too_many


def _number(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")
