"""From rows of cells, in a text file or a sheet, to records."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from .cells import unescape
from .columns import Header, require
from .errors import BadFile

# How far down a header is looked for, and how wide it may be.
HEAD_LINES = 50
MAX_COLUMNS = 16_384
# What programs put above a header: comments, Excel's hint and Markdown's fence.
_PREAMBLE = re.compile(r"#|sep=|```")

# Each comes with the line on which it begins.
Row = tuple[int, Sequence[object]]
Record = tuple[int, dict[str, object]]


def is_blank(cells: Sequence[object]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in cells)


def _names(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells[:MAX_COLUMNS]]


@dataclass(frozen=True)
class Table:
    header: Header
    # The header's line, or 0 where there is none.
    line: int
    # The cells in the header, or without one in the shortest row.
    width: int

    @property
    def merit(self) -> tuple[int, ...]:
        """What is known of it. A heading may look like a header too, but knows less."""
        return len(self.header.claims), sum(map(bool, self.header.names)), -self.line, self.width

    @property
    def notes(self) -> list[str]:
        note = _("The header is on line %d. What is above it was not read.")
        return [note % self.line] if self.line > 1 else []

    def columns(self, chosen: Mapping[str, str]) -> dict[str, str]:
        """Each field that the table fills, and the name of its column."""
        require(chosen, self.header.claims)
        return {
            field: self.header.names[index] or str(index + 1)
            for field, index in self.header.positions(self.line).items()
        }

    def records(self, rows: Iterable[Row]) -> Iterator[Record]:
        positions = self.header.positions(self.line)
        names, width = self.header.names, len(self.header.names)
        places, title_name = tuple(positions.items()), names[positions["title"]]
        for line, cells in rows:
            if line <= self.line:
                continue
            if len(cells) != width:
                cells = _fit(cells, width, line)
            record = {}
            for field, index in places:
                cell = cells[index]
                record[field] = unescape(cell) if type(cell) is str and "'" in cell else cell
            title = record["title"]
            if title == title_name and width > 1 and _names(cells) == names:
                continue  # The header again, where two files were joined.
            if (type(title) is str and title.strip()) or not is_blank(cells):
                yield line, record


def _fit(cells: Sequence[object], width: int, line: int) -> Sequence[object]:
    """Programs differ in whether they write the empty cells at the end of a row."""
    if not is_blank(cells[width:]):
        cause = _(
            "This row has %(cells)d cells, but the table has %(columns)d columns."
            " A cell that holds the separator needs quotes around it."
        )
        raise BadFile(cause % {"cells": len(cells), "columns": width}, line)
    return [*cells[:width], *[None] * (width - len(cells))]


def find_table(head: Sequence[Row], chosen: Mapping[str, str], *, likely: bool) -> Table | None:
    """The table that begins in these first rows, if one of them is a header.

    A plain list may well hold the title "Name, Rank and Serial Number", so one known name needs
    support from the rows around it: less so in a file that is `likely` to be a table.
    """
    filled = [(line, _names(cells)) for line, cells in head if not is_blank(cells)]
    named = {field: column for field, column in chosen.items() if not column.isdecimal()}
    tables = []
    for at, (line, names) in enumerate(filled):
        header = Header.of(names, chosen)
        # Every row has a first column, so a number says nothing about which is the header.
        known = Header.of(names, named).claims if named != chosen else header.claims
        if "title" not in header.claims or not known:
            continue
        below = [len(cells) for _line, cells in filled[at + 1 : at + 4]]
        first = all(_PREAMBLE.match(above[0]) for _line, above in filled[:at])
        set_apart = first or (likely and at < 5 and filled[at - 1][0] < line - 1)
        if (
            len(known) > 1
            or (named.get("title") and len(names) >= max(below, default=0))
            or (set_apart and (likely or len(names) == 1))
            or (len(names) > 1 and below and set(below) == {len(names)} and (likely or first))
        ):
            tables.append(Table(header, line, len(names)))
    if not tables and filled and chosen.get("title", "").isdecimal():
        widths = [len(names) for _line, names in filled]
        header = Header.of([""] * max(widths), chosen)
        return Table(header, 0, min(widths)) if "title" in header.claims else None
    return max(tables, key=lambda table: table.merit, default=None)


def no_header(chosen: Mapping[str, str], *options: str) -> BadFile:
    require({"title": chosen.get("title", "")}, {})
    return BadFile(_("No column of this table is known to hold titles."), None, "columns", *options)
