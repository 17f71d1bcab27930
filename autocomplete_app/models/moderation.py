"""Visitors' reports, the history of changes, and how far the purge has come."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

__all__ = ["HistoryEntry", "Purge", "Report"]


class Report(models.Model):
    """A title that visitors object to. The row lasts until a moderator decides."""

    title = models.OneToOneField(
        "Title", verbose_name=_("title"), on_delete=models.CASCADE, related_name="report"
    )
    count = models.PositiveIntegerField(_("reports"), default=1)
    reported_at = models.DateTimeField(_("last reported"), default=timezone.now)

    class Meta:
        verbose_name = _("report")
        verbose_name_plural = _("reports")
        default_permissions = ("view", "delete")

    def __str__(self) -> str:
        return str(self.title)


class HistoryEntry(models.Model):
    at = models.DateTimeField(_("when"), default=timezone.now)
    # A name, so that the entry outlives the account. Empty for a command or the worker.
    user = models.CharField(_("who"), max_length=255, blank=True)
    action = models.CharField(_("action"), max_length=100)
    text = models.TextField(_("what"))

    class Meta:
        verbose_name = _("history entry")
        verbose_name_plural = _("history")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.action}: {self.text}"


class Purge(models.Model):
    """One row: what the titles have been held against, and what is left to do."""

    # A digest of the rules in force, and `State`'s counters, when the last scan began.
    rules = models.CharField(max_length=64, default="")
    bulk_version = models.BigIntegerField(default=0)
    batch = models.BigIntegerField(default=0)
    # The scan goes round the ids. It has passed `cursor`, and ends on reaching `goal` in lap 0.
    cursor = models.BigIntegerField(default=0)
    goal = models.BigIntegerField(default=0)
    laps = models.SmallIntegerField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"after title {self.cursor}"
