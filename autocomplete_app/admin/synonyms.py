"""The list of synonyms, with import and export."""

import io
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ..engine import engine
from ..files import BadFile, Options, streams
from ..files.synonyms import Outcome, as_text, import_synonyms
from ..models import Synonym
from ..models.synonyms import split_terms
from . import switcher
from .base import HistoryMixin, PagesMixin, confirm, require

MAX_BYTES = 2 * 2**20
_NAMED_LINES = 5
_LIST = "admin:autocomplete_app_synonym_changelist"


class SynonymFileForm(forms.Form):
    file = forms.FileField(label=_("File"), required=False, help_text=_("UTF-8, up to 2 MB."))
    text = forms.CharField(
        label=_("Or paste"), required=False, strip=False, widget=forms.Textarea({"rows": 10})
    )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and bool(values["file"]) == bool(values["text"].strip()):
            raise ValidationError(gettext("Either choose a file or paste some lines."))
        if values.get("file") and values["file"].size > MAX_BYTES:
            raise ValidationError({"file": gettext("The file is past the limit of 2 MB.")})
        return values

    def store(self, request: HttpRequest) -> Outcome:
        options = {"user": request.user, "collection": self.cleaned_data.get("collection", "")}
        if not (upload := self.cleaned_data["file"]):
            pasted = io.StringIO(self.cleaned_data["text"], newline="")
            return import_synonyms(pasted, gettext("Pasted text"), **options)
        binary: io.BufferedReader = io.BufferedReader(io.BytesIO(upload.read()))
        lines = streams.whole_lines(streams.pieces(binary, Options(max_bytes=MAX_BYTES)))
        return import_synonyms(lines, upload.name, **options)


@admin.register(Synonym)
class SynonymAdmin(switcher.SwitcherMixin, switcher.MenuMixin, PagesMixin, HistoryMixin):
    fields = ["words", "finds", "collection", "language"]
    list_display = ["words", "also_finds", "language"]
    search_fields = ["words", "finds"]
    ordering = ["-pk"]
    actions = ["export_selected"]

    def get_urls(self) -> list[URLPattern]:
        export = switcher.switched(self.export_view)
        ours = self.route("import", self.import_view), self.route("export", export)
        return [*ours, *super().get_urls()]

    def caveat(self, row: Synonym) -> str:
        terms = split_terms(f"{row.words},{row.finds}")
        if blocked := [term for term in terms if engine.rule_for_text(term, row.collection)]:
            return gettext("A rule blocks “%s”, and no synonym leads round a rule.") % blocked[0]
        return ""

    @admin.display(description=_("find"), ordering="finds")
    def also_finds(self, synonym: Synonym) -> str:
        return f"→ {synonym.finds}" if synonym.finds else gettext("Each other")

    def import_view(self, request: HttpRequest) -> HttpResponse:
        require(request, "add_synonym")
        posted = request.method == "POST"
        form = SynonymFileForm(request.POST, request.FILES) if posted else SynonymFileForm()
        if switcher.needs_menu(request):
            form.fields["collection"] = switcher.menu(initial=switcher.preferred(request))
        problems = []
        if form.is_valid():
            try:
                _report(request, form.store(request))
                home = form.cleaned_data.get("collection")
                return redirect(reverse(_LIST) + ("" if home is None else f"?collection={home}"))
            except BadFile as error:
                # Without the advice on flags, which is for the command.
                problems = str(BadFile(error.cause, error.line)).splitlines()
        title = gettext("Import synonyms")
        return self.page(request, "import_synonyms", title=title, form=form, problems=problems)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return self.export_selected(request, switcher.narrowed(request, Synonym.objects.all()))

    @admin.action(description=_("Export selected synonyms"), permissions=["view"])
    def export_selected(self, request: HttpRequest, selected: QuerySet[Synonym]) -> HttpResponse:
        if selected.order_by().values("collection").distinct().count() > 1:
            messages.error(request, gettext("A file holds one collection's synonyms. Choose one."))
            return redirect(_LIST)
        return HttpResponse(
            as_text(selected.order_by("pk")),
            content_type="text/plain; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="synonyms.txt"'},
        )


def _report(request: HttpRequest, outcome: Outcome) -> None:
    counts = {"added": len(outcome.added), "known": outcome.known}
    if outcome.added:
        confirm(request, gettext("Synonyms added: %(added)d. Known already: %(known)d.") % counts)
    else:
        messages.info(request, gettext("All of these synonyms are here: %(known)d.") % counts)
    if outcome.skipped:
        count = gettext("Lines skipped: %d.") % len(outcome.skipped)
        messages.warning(request, " ".join([count, *outcome.skipped[:_NAMED_LINES]]))
