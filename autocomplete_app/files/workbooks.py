"""Excel workbooks, one row at a time.

openpyxl decodes cells, styles and dates. Its own loop is not used, because it keeps every shared
text and a trace of every row in memory.
"""

import sqlite3
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from django.utils.translation import gettext as _
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from .errors import BadFile, quote
from .options import Options
from .streams import too_large, too_long
from .tables import HEAD_LINES, Record, Row, find_table, is_blank, no_header

# The parts that are parsed whole, such as the styles, and the XML elements in one row.
_MAX_PART = 10 * 2**20
_MAX_ELEMENTS = 100_000
_NS = f"{{{SHEET_MAIN_NS}}}"


class _Archive(zipfile.ZipFile):
    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        with self.open(name) as part:
            data = part.read(_MAX_PART)
            if part.read(1):
                raise ValueError(
                    _("%(name)s is past the limit of %(limit)d bytes")
                    % {"name": name, "limit": _MAX_PART}
                )
        return data


class _Texts:
    """The workbook's shared texts, in a scratch database that spills to disk."""

    def __init__(self, store: sqlite3.Connection, items: Iterator[Element]) -> None:
        self.store = store
        store.execute("CREATE TABLE texts (text)")
        store.executemany("INSERT INTO texts VALUES (?)", ((_text(item),) for item in items))

    def __getitem__(self, index: int) -> object:
        return self.store.execute("SELECT * FROM texts WHERE rowid = ?", [index + 1]).fetchone()[0]


def _text(item: Element) -> str:
    """Plain and styled runs, without the readings that Japanese Excel adds."""
    runs = item.findall(f"{_NS}t") or item.findall(f"{_NS}r/{_NS}t")
    return str(unescape("".join(run.text or "" for run in runs)))


def _elements(archive: _Archive, name: str, tag: str) -> Iterator[Element]:
    """Each element with this tag, dropped from the tree when the next is asked for."""
    parents: list[Element] = []
    inside = size = 0
    with archive.open(name) as part:
        for event, element in iterparse(part, ("start", "end")):
            if event == "start":
                parents.append(element)
                inside += element.tag == tag
                if (size := size + 1) > _MAX_ELEMENTS:
                    raise ValueError(_("a row is past the limit of %d elements") % _MAX_ELEMENTS)
                continue
            parents.pop()
            if element.tag == tag:
                inside -= 1
                yield element
            if parents and not inside:
                parents[-1].remove(element)
                size = len(parents)


def _rows(archive: _Archive, name: str, parser: Any, options: Options) -> Iterator[Row]:
    for count, element in enumerate(_elements(archive, name, f"{_NS}row"), 1):
        if count > options.max_lines:
            raise too_long(options)
        line, cells = parser.parse_row(element)
        parser.row_dimensions.clear()
        values = {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
        yield line, [values.get(column) for column in range(1, max(values, default=0) + 1)]


def _sheets(
    file: IO[bytes], store: sqlite3.Connection, options: Options
) -> Iterator[tuple[str, Iterator[Row]]]:
    archive = _Archive(file)
    if sum(part.file_size for part in archive.infolist()) > options.max_bytes:
        raise too_large(options)
    if any(part.compress_type > zipfile.ZIP_DEFLATED for part in archive.infolist()):
        raise ValueError(_("its compression is not Excel's"))
    with warnings.catch_warnings(action="ignore"):  # About styles and features that we do not use.
        reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        reader.archive = archive
        reader.read_manifest()
        reader.read_workbook()
        apply_stylesheet(archive, book := reader.wb)
    shared = reader.package.find(SHARED_STRINGS)
    texts = _Texts(
        store, _elements(archive, shared.PartName[1:], f"{_NS}si") if shared else iter(())
    )
    for sheet, part in reader.parser.find_sheets():
        if sheet.state == "visible":
            parser = WorkSheetParser(
                None, texts, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            yield sheet.name, _rows(archive, part.target, parser, options)


def read_workbook(
    file: IO[bytes], options: Options, columns: dict[str, str], notes: list[str]
) -> Iterator[Record]:
    """The sheet with the best header, or else a workbook's only column as a plain list."""
    try:
        with closing(sqlite3.connect("")) as store:
            yield from _read(_sheets(file, store, options), options, columns, notes)
    except BadFile:
        raise
    except Exception as error:  # A damaged workbook can raise nearly anything in openpyxl.
        raise BadFile(_("This is not a readable xlsx workbook: %s.") % quote(error)) from error


def _read(
    sheets: Iterator[tuple[str, Iterator[Row]]],
    options: Options,
    columns: dict[str, str],
    notes: list[str],
) -> Iterator[Record]:
    filled, tables = [], []
    for name, rows in sheets:
        head = list(islice((row for row in rows if not is_blank(row[1])), HEAD_LINES))
        if head:
            filled.append(chain(head, rows))
        if table := find_table(head, options.columns, likely=True):
            tables.append((table, name, filled[-1]))
    if tables:
        table, name, all_rows = max(tables, key=lambda found: len(found[0].header.claims))
        if len(filled) > 1:
            notes.append(_("Only the sheet %s was read.") % quote(name))
        notes += table.notes
        columns.update(table.columns(options.columns))
        # In a sheet, a cell beside the table is a remark and cannot come from a stray separator.
        width = len(table.header.names)
        yield from table.records((line, cells[:width]) for line, cells in all_rows)
    elif len(filled) > 1 or (filled and options.columns):
        raise no_header(options.columns)
    else:
        for line, cells in chain(*filled):
            if not is_blank(cells[:-1]):
                raise no_header(options.columns)
            if not is_blank(cells):
                yield line, {"title": cells[-1]}
