"""Time as learning sees it. A day begins at midnight in the site's `TIME_ZONE`."""

import time
from datetime import date, datetime, timedelta

from django.utils.timezone import get_default_timezone


def now() -> float:
    return time.time()


def today() -> date:
    return datetime.fromtimestamp(now(), get_default_timezone()).date()


def days_ago(days: int) -> date:
    return today() - timedelta(days)
