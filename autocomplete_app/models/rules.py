"""Block rules and pins: what moderators decide, and every process keeps in memory."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from ..conf import MAX_QUERY_LENGTH, MAX_TITLE_LENGTH

__all__ = ["BlockRule", "Pin"]


class BlockRule(models.Model):
    term = models.CharField(_("term"), max_length=MAX_TITLE_LENGTH)

    def __str__(self) -> str:
        return self.term


class Pin(models.Model):
    text = models.CharField(_("typed text"), max_length=MAX_QUERY_LENGTH)
    title = models.ForeignKey("Title", on_delete=models.CASCADE, related_name="pins")
    starts_at = models.DateTimeField(_("starts at"), null=True, blank=True)
    ends_at = models.DateTimeField(_("ends at"), null=True, blank=True)

    def __str__(self) -> str:
        return self.text
