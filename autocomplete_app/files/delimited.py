"""Text files: a table if there is a header, else a plain list."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.utils.translation import gettext as _

from .errors import BadFile
from .options import Options
from .streams import MAX_LINE
from .tables import HEAD_LINES, Record, Row, Table, find_table, no_header

_SEPARATORS = ",;\t|"
# Stands in as the separator of a table with one column, whose commas belong to its titles.
_NONE = "\x1f"


def read_text(
    lines: Iterator[str], options: Options, suffix: str, notes: list[str]
) -> tuple[dict[str, str], Iterator[Record]]:
    """The columns that are used, none for a plain list, and the records."""
    if options.format == "text":
        return {}, _plain_list(lines)
    # The limit is the process's, and a shop's descriptions pass its default.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    head = list(islice(lines, HEAD_LINES))
    likely = bool(options.format or options.columns) or suffix in ("csv", "tsv")
    found: list[tuple[Table, str]] = []
    for separator in _NONE + _SEPARATORS:
        if table := find_table(_glance(head, separator), options.columns, likely=likely):
            found.append((table, separator))
    if found:
        table, separator = max(found, key=lambda pair: pair[0].merit)
        notes += table.notes
        start = max(table.line, 1)  # A heading above need not be well-formed.
        rows = _rows(chain(head[start - 1 :], lines), separator, start)
        return table.columns(options.columns), table.records(rows)
    if any(map(str.strip, head)) and (
        options.format or options.columns or (suffix != "txt" and _looks_like_a_table(head))
    ):
        raise no_header(options.columns, "format")
    return {}, _plain_list(chain(head, lines))


def _plain_list(lines: Iterable[str]) -> Iterator[Record]:
    return ((number, {"title": line}) for number, line in enumerate(lines, 1) if line.strip())


def _glance(head: list[str], separator: str) -> list[Row]:
    """The first rows as this separator would have them, as far as they make sense."""
    rows: list[Row] = []
    try:
        for row in _rows(head, separator, 1):
            rows.append(row)
    except BadFile:
        pass
    return rows


def _looks_like_a_table(head: list[str]) -> bool:
    """Whether the rows have cells, equally many. A comma and a space, though, is prose."""
    for separator in _SEPARATORS:
        widths = [len(cells) for _line, cells in _glance(head, separator) if cells][-20:]
        tight = re.search(f"{re.escape(separator)}[^ ]", "".join(head))
        if tight and len(widths) > 1 and min(widths) == max(widths) > 1:
            return True
    return False


def _rows(lines: Iterable[str], separator: str, start: int) -> Iterator[Row]:
    latest = ""
    source = (latest := line for line in lines)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = start + reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if start + reader.line_num > line + 1 or latest.count('"') % 2:
                raise BadFile(_("A quote opens a cell here, and none closes it."), line) from None
            cells = _split_loosely(latest, separator)
        yield line, cells


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split a line with text after a closing quote: spaces, or the rest of `"Weird Al" Live`."""
    mark = re.escape(separator)
    cell = rf' *"((?:[^"]|"")*+)" *{mark}|([^{mark}]*){mark}'
    found = re.findall(cell, line.rstrip("\r\n") + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in found]
