from datetime import datetime

import pytest
from django.utils.timezone import get_default_timezone

from autocomplete_app import clock
from autocomplete_app.learning import upkeep


class Calendar:
    """Learning's clock, which stands at noon until a test moves it."""

    def __init__(self):
        self.now = datetime(2030, 6, 1, 12, tzinfo=get_default_timezone()).timestamp()

    def wait(self, *, days=0, seconds=0):
        self.now += days * 86400 + seconds

    def work(self, **wait):
        """Let time pass, and then do every chore."""
        self.wait(**wait)
        while upkeep.chores():
            pass


@pytest.fixture
def calendar(app, monkeypatch):
    calendar = Calendar()
    monkeypatch.setattr(clock, "now", lambda: calendar.now)
    monkeypatch.setattr(upkeep, "EXPIRY_SECONDS", 0)
    return calendar
