"""Visitors' reports. One waits for a moderator, and never hides anything by itself."""

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ..blocking.filter import rule_for_title
from ..conf import MAX_ID
from ..learning import votes
from ..models import Report, Title
from . import history, rules


def report_title(title_id: int, visitor: str | None = None) -> None:
    """Raises `Title.DoesNotExist` for a title that a visitor cannot have been shown."""
    title = Title.objects.live().filter(pk=title_id).first() if 0 < title_id <= MAX_ID else None
    if not title or rule_for_title(title):
        raise Title.DoesNotExist(f"No title has the id {title_id}.")
    with transaction.atomic(), connection.cursor() as cursor:
        is_first = votes.cast(cursor, visitor, "report", title_id)
        if is_first and not Report.objects.get_or_create(title=title)[1]:
            again = Report.objects.filter(title=title)
            again.update(count=F("count") + 1, reported_at=timezone.now())


@transaction.atomic
def dismiss(user: history.User, reports: QuerySet[Report]) -> int:
    found = list(reports.select_related("title"))
    if found:
        history.record(user, _("Dismissed reports"), history.listing(found, len(found)))
        reports.delete()
    return len(found)


@transaction.atomic
def block(user: history.User, reports: QuerySet[Report]) -> int:
    """Give each reported title a rule, and close its report."""
    found = list(reports.select_related("title"))
    for report in found:
        rules.block_title(user, report.title, note=_("Reported by visitors."))
    reports.delete()
    return len(found)
