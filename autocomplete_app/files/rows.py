"""From a file's records to checked values that can be stored."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from ..models import Title, validators
from ..models.title import check_fields
from ..text.folding import sort_key
from .errors import BadFile, quote
from .numbers import NumberColumn
from .options import Options
from .streams import too_long
from .summary import SAMPLE_ROWS, Summary
from .tables import Record

_NUMBERS = ("popularity", "picks_kept", "picks_fading")
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "tổng", "итого", "合計"}
_YEAR_AS_FRACTION = re.compile(r"[12]\d{3}[.,]0+")
_FLAGS = {"": False, "0": False, "false": False, "1": True, "true": True}


def _tidy(text: str) -> str:
    """One spelling for texts that look the same, so that a re-saved file finds its titles."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b")
    return " ".join(text.split())


def _text(field: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list | tuple) and field == "aliases":
        return "|".join(_text("alias", alias) for alias in value)
    if isinstance(value, list | tuple | dict):
        raise ValidationError({field: _("This is a list or an object, where text belongs.")})
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # A spreadsheet holds the title 1917 as 1917.0.
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _column(again: Callable[[], Iterable[Record]], field: str) -> Iterator[object]:
    return (record.get(field) for _line, record in again())


class Checker:
    """Checks records and counts them in the summary. `again` reads them anew from the start."""

    def __init__(
        self, options: Options, summary: Summary, again: Callable[[], Iterable[Record]]
    ) -> None:
        self.options, self.summary = options, summary
        self.numbers = {
            field: NumberColumn(field, options.decimal, partial(_column, again, field))
            for field in _NUMBERS
        }

    def rows(self, records: Iterable[Record]) -> Iterator[dict[str, Any]]:
        summary, total, count = self.summary, 0.0, 0
        for seen, (line, record) in enumerate(records):
            if seen >= self.options.max_lines:  # JSON can hold any number of titles on one line.
                raise too_long(self.options)
            try:
                row = self._row(record, line)
            except ValidationError as error:
                field, messages = next(iter(error.message_dict.items()))
                facts = {"field": field, "title": quote(record["title"]), "reason": messages[0]}
                raise BadFile(_("The %(field)s of %(title)s: %(reason)s") % facts, line) from None
            if not row:
                summary.untitled += 1
                continue
            if popularity := row.get("popularity"):
                if count > 1 and math.isclose(popularity, total, rel_tol=1e-6) and _is_total(row):
                    summary.totals += 1
                    continue
                total += popularity
                if self.options.log_scale:
                    row["popularity"] = math.log1p(popularity)
                elif popularity > summary.largest_popularity:
                    summary.largest_popularity = popularity
            if (count := count + 1) <= SAMPLE_ROWS:
                summary.sample.append(row)
            yield row

    def _row(self, record: dict[str, object], line: int) -> dict[str, Any] | None:
        # An export's text is taken as it stands, so that it comes back unchanged.
        exported = "source" in record
        row: dict[str, Any] = {}
        for field, value in record.items():
            if field not in _NUMBERS:
                text = value if type(value) is str else _text(field, value)
                row[field] = text if exported else _tidy(text)
        if not row.get("title", "").strip():
            return None
        if "popularity" in record:
            row["popularity"] = self.numbers["popularity"].read(record["popularity"], line)
        if exported:
            learned = self._learned(record, row, line)
        else:
            if row.get("aliases"):
                names = dict.fromkeys(validators.split_aliases(row["aliases"]))
                row["aliases"] = "|".join(name for name in names if name != row["title"])
            if "detail" in row and _YEAR_AS_FRACTION.fullmatch(row["detail"]):
                row["detail"] = row["detail"][:4]
        check_fields(row)
        row["line"], row["folded"] = line, sort_key(row["title"])
        return row | learned if exported else row

    def _learned(self, record: dict[str, object], row: dict[str, Any], line: int) -> dict[str, Any]:
        """Take an export's own fields out of the row, and check them."""
        values: dict[str, Any] = {}
        field = "source"
        try:
            values[field] = row.pop(field) or self.summary.source
            validators.validate_text(values[field])
            Title._meta.get_field(field).run_validators(values[field])
            for field in ("picks_kept", "picks_fading"):
                values[field] = self.numbers[field].read(record.get(field), line)
                validators.validate_popularity(values[field])
            for field in ("hidden", "absent"):
                values[field] = _FLAGS[row.pop(field, "").strip().lower()]
            field = "faded_on"
            if day := row.pop(field, "").strip():
                values[field] = date.fromisoformat(day)
            elif values["picks_fading"]:
                values[field] = timezone.now().date()
        except BadFile:
            raise
        except (KeyError, ValueError, ValidationError):
            reason = _("%s is not what an export writes.") % quote(record.get(field))
            raise ValidationError({field: reason}) from None
        return values


def _is_total(row: dict[str, Any]) -> bool:
    return row["title"].casefold().rstrip(": ") in _TOTALS
