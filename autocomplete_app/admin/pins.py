from django.contrib import admin
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ..blocking.filter import rule_for_title
from ..models import Pin
from .base import HistoryMixin


@admin.register(Pin)
class PinAdmin(HistoryMixin):
    list_display = ["text", "title", "status", "starts_at", "ends_at"]
    list_select_related = ["title"]
    search_fields = ["text", "title__title"]
    autocomplete_fields = ["title"]
    ordering = ["-pk"]

    def describe(self, row: Pin) -> str:
        return f"{row} → {row.title}"

    @admin.display(description=_("status"))
    def status(self, pin: Pin) -> str:
        now = timezone.now()
        if pin.ends_at and pin.ends_at <= now:
            return gettext("Ended")
        if not pin.title.live or rule_for_title(pin.title):
            return gettext("Its title is blocked or hidden")
        return gettext("Not started") if pin.starts_at and now < pin.starts_at else gettext("Shown")
