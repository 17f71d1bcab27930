"""What an import did, or would do."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from .errors import quote

SAMPLE_ROWS = 10
# From here up, a day's clicks on a small site no longer change the order.
LARGE_POPULARITY = 1000


@dataclass
class Summary:
    # Blank for an export, whose rows name their own.
    source: str
    # Each field that the file fills, and the name of its column. A plain list has none.
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sample: list[dict[str, Any]] = field(default_factory=list)
    largest_popularity: float = 0

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    untitled: int = 0
    duplicates: int = 0
    totals: int = 0

    @property
    def skipped(self) -> int:
        return self.untitled + self.duplicates + self.totals

    @property
    def changed(self) -> int:
        return self.added + self.updated + self.removed

    @property
    def wants_log_scale(self) -> bool:
        return self.largest_popularity >= LARGE_POPULARITY

    def scale_warning(self) -> str:
        text = _("Popularity reaches %s and a click adds 1, so clicks will hardly move the order.")
        return text % f"{self.largest_popularity:,.0f}"

    def outcome(self) -> str:
        names = ("added", "updated", "unchanged", "skipped", "removed")
        counts = {name: f"{getattr(self, name):,}" for name in names}
        text = _(
            "%(added)s added, %(updated)s updated, %(unchanged)s unchanged, %(skipped)s skipped"
        )
        text += _(", %(removed)s removed") if self.removed else ""
        return text % counts + (f" ({self.source})." if self.source else ".")

    def remarks(self) -> list[str]:
        """How the file was understood, and why rows were skipped."""
        reasons = [
            (self.untitled, _("Rows without a title: %s.")),
            (self.duplicates, _("Rows that a later duplicate replaces: %s.")),
            (self.totals, _("Rows that only add up the others: %s.")),
        ]
        skipped = (reason % f"{count:,}" for count, reason in reasons if count)
        return [self._reading(), *self.notes, *skipped]

    def _reading(self) -> str:
        if not self.sample:
            return _("The file has no titles.")
        if "source" in self.columns:
            return _("Read as an export, with sources, picks and hiding.")
        used = [
            _("%(field)s from %(column)s") % {"field": name, "column": quote(column)}
            for name, column in self.columns.items()
            if column
        ]
        return _("Columns: %s.") % ", ".join(used) if used else _("Read as a plain list of titles.")
