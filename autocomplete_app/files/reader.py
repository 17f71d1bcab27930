"""One file, whatever its format, as a stream of records."""

import re
from collections.abc import Generator, Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

from django.utils.translation import gettext as _

from .delimited import read_text
from .documents import read_json, records_of
from .errors import BadFile
from .options import Options
from .streams import pieces, whole_lines
from .tables import Record

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON_SUFFIXES = {"json": "json", "jsonl": "jsonl", "ndjson": "jsonl"}
# Narrow, because "[REC]" may open a plain list.
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*("|\]\s*$)')


def suffix_of(name: str) -> str:
    """What a file's name says of its format, packed or not."""
    return Path(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


class Reader:
    """Iterate over it once. `columns` and `notes` are complete when that has ended."""

    def __init__(self, path: Path, name: str, options: Options) -> None:
        self.path, self.name, self.options = path, name, options
        self.columns: dict[str, str] = {}
        self.notes: list[str] = []
        self._file: BufferedReader | None = None

    def again(self) -> "Reader":
        return Reader(self.path, self.name, self.options)

    def position(self) -> tuple[int, int]:
        """How many of the file's bytes have been read, and how many it has."""
        size = self.path.stat().st_size
        return (self._file.tell() if self._file and not self._file.closed else size), size

    def __iter__(self) -> Generator[Record, None, None]:
        with self.path.open("rb") as self._file:
            yield from self._records(self._file)

    def _records(self, file: BufferedReader) -> Iterator[Record]:
        options, suffix = self.options, suffix_of(self.name)
        if file.peek().startswith(_OLD_EXCEL):
            raise BadFile(_("This workbook is old or has a password. Save it as xlsx or CSV."))
        if options.format == "xlsx" or file.peek().startswith(_ZIP):
            from .workbooks import read_workbook  # Importing openpyxl takes every process 0.2 s.

            return read_workbook(file, options, self.columns, self.notes)
        text = pieces(file, options)
        head = list(islice(text, 3))
        text = chain(head, text)
        form = options.format or _JSON_SUFFIXES.get(suffix)
        if form in ("json", "jsonl") or (not form and _JSON.match("".join(head))):
            values = read_json(text, one_a_line=form == "jsonl")
            return records_of(values, options.columns, self.columns)
        self.columns, records = read_text(whole_lines(text), options, suffix, self.notes)
        return records
