"""Try it: type as a visitor would, and block or pin what comes up."""

from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from .. import suggest
from ..conf import MAX_QUERY_LENGTH
from ..models import Pin, Title
from ..moderation import history, rules
from ..moderation.trial import try_text
from ..text.folding import fold
from .base import PagesMixin, confirm, require


class TrialForm(forms.Form):
    q = forms.CharField(label=gettext_lazy("Text"), required=False, strip=False, max_length=2000)
    category = forms.CharField(label=gettext_lazy("Category"), required=False, max_length=100)
    block = forms.ModelChoiceField(Title.objects.all(), required=False)
    pin = forms.ModelChoiceField(Title.objects.all(), required=False)

    def can_pin(self) -> bool:
        text = self.cleaned_data["q"]
        return len(text) <= MAX_QUERY_LENGTH and bool(fold(text))


class TryItMixin(PagesMixin):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("try", self.try_view), *super().get_urls()]

    def try_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        require(request, "view_title")
        form = TrialForm(request.POST if request.method == "POST" else request.GET)
        trial = None
        if form.is_valid():
            asked = {name: form.cleaned_data[name] for name in ("q", "category")}
            if request.method == "POST":
                _decide(request, form)
                return redirect(f"{request.path}?{urlencode(asked)}")
            try:
                trial = try_text(asked["q"], asked["category"])
            except suggest.Unavailable:
                form.add_error(None, _("Suggestions are unavailable just now, to visitors too."))
        elif request.method == "POST":
            messages.error(request, _("Nothing was changed. That title may have been deleted."))
            return redirect(request.path)
        template = "trial" if "fragment" in request.GET else "try"
        return self.page(request, template, title=_("Try it"), form=form, trial=trial)


@transaction.atomic
def _decide(request: HttpRequest, form: TrialForm) -> None:
    if title := form.cleaned_data["block"]:
        require(request, "add_blockrule")
        rules.block_title(request.user, title)
        confirm(request, _("Every title called “%s” is blocked.") % title.title)
    elif (title := form.cleaned_data["pin"]) and form.can_pin():
        require(request, "add_pin")
        always = {"text": form.cleaned_data["q"].strip(), "starts_at": None, "ends_at": None}
        if not title.pins.filter(**always).exists():
            pin = Pin.objects.create(title=title, **always)
            history.record(request.user, _("Added pin"), f"{pin} → {title}")
        confirm(request, _("“%s” is pinned for this text.") % title)
