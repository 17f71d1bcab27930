"""One file, whatever its format, as a stream of records."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from functools import cache
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

from . import extras, formats
from .cells import is_empty
from .columns import Chosen, plain, require
from .delimited import read_text
from .documents import read_json, rows_of
from .layout import Layout, Sample, may_matter
from .options import Options
from .streams import first, pieces, whole_lines
from .summary import Reading
from .tables import MAX_COLUMNS, NamedRow, Record, no_header

# The rows by which columns are judged.
SAMPLE_ROWS = 200
_MAX_LAYOUTS = 256
_JSON_SUFFIXES = {"json": "json", "jsonl": "jsonl", "ndjson": "jsonl"}
# Narrow, because "[REC]" may open a plain list.
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*("|\]\s*$)')


def suffix_of(name: str) -> str:
    """What a file's name says of its format, packed or not."""
    return Path(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


class Reader:
    """Iterate over it once. `reading` is complete when that has ended."""

    def __init__(
        self, path: Path, name: str, options: Options, misjudged: Collection[str] = ()
    ) -> None:
        self.path, self.name, self.options, self.misjudged = path, name, options, misjudged
        self.reading = Reading()
        self._file: BufferedReader | None = None

    def again(self) -> "Reader":
        return Reader(self.path, self.name, self.options, self.misjudged)

    def position(self) -> tuple[int, int]:
        """How many of the file's bytes have been read, and how many it has."""
        size = self.path.stat().st_size
        return (self._file.tell() if self._file and not self._file.closed else size), size

    def __iter__(self) -> Generator[Record, None, None]:
        rows = self.rows()
        head = first(rows, SAMPLE_ROWS, lambda row: len(str(row[2])))
        sample = defaultdict(list)
        for _line, names, cells in head:
            for name, cell in zip(names or (), cells, strict=False):
                if not is_empty(cell):
                    sample[name].append(cell)
        chosen = self.options.chosen
        judge = cache(lambda name: extras.names_collections(name, self._cells_of(name)))
        yield from records_of(
            chain(head, rows), self.reading, chosen, sample, self.misjudged, judge
        )

    def _cells_of(self, column: str) -> Iterator[object]:
        for _line, names, cells in self.again().rows():
            pairs = zip(names or (), cells, strict=False)
            yield from (cell for name, cell in pairs if name == column)

    def rows(self) -> Generator[NamedRow, None, None]:
        """Every cell of each row, with the names of its columns."""
        with self.path.open("rb") as self._file:
            yield from self._rows(self._file)

    def _rows(self, file: BufferedReader) -> Iterator[NamedRow]:
        options, suffix = self.options, suffix_of(self.name)
        formats.refuse_binary(file.peek())
        if options.format == "xlsx" or file.peek().startswith(formats.ZIP):
            from .workbooks import read_workbook  # Importing openpyxl takes every process 0.2 s.

            return read_workbook(file, options, self.reading)
        text = pieces(file, options)
        head = list(islice(text, 5))
        text, start = chain(head, text), "".join(head)[:10_000]
        if options.format != "text":
            formats.refuse_markup(start)
        form = options.format or _JSON_SUFFIXES.get(suffix)
        if form in ("json", "jsonl") or (not form and JSON_START.match(start)):
            return rows_of(read_json(text, one_a_line=form == "jsonl"))
        return read_text(whole_lines(text), options, suffix, self.reading)


def records_of(
    rows: Iterable[NamedRow],
    reading: Reading,
    chosen: Chosen,
    sample: Sample | None = None,
    misjudged: Collection[str] = (),
    names_collections: Callable[[str], bool] = lambda name: True,
) -> Iterator[Record]:
    """Each row's cells by field, with a `digest` of all of them. Objects may differ in names."""
    layouts: dict[tuple[str, ...], Layout] = {}
    line, known = 0, None
    for line, names, cells in rows:
        if names is None:
            reading.columns.setdefault("title", [])
            yield line, {"title": cells[0]}
            continue
        if names is not known and names != known:
            known, reading.header = names, reading.header or list(names)
            if len(reading.names) <= MAX_COLUMNS:
                reading.names |= dict.fromkeys(names)
            places = _places(names, chosen) if isinstance(names, tuple) else None
            if (
                shape := tuple(names if places is None else (names[at] for at in places))
            ) not in layouts:
                if len(layouts) >= _MAX_LAYOUTS:
                    layouts.clear()
                layouts[shape] = Layout(shape, chosen, sample, misjudged, line, names_collections)
                _note(layouts[shape], reading)
            layout = layouts[shape]
        record = layout.record(cells if places is None else [cells[at] for at in places])
        try:
            record["digest"] = hash(tuple(cells))
        except TypeError:  # JSON's cells may be lists and objects.
            record["digest"] = hash(str(cells))
        yield line, record
    if line and "title" not in reading.columns:
        raise no_header(chosen, list(reading.names))
    if line:
        require(chosen, known if isinstance(known, list) else list(reading.names))


def _places(keys: Sequence[str], chosen: Chosen) -> list[int] | None:
    """Those of an object's keys that can matter, so that objects of many shapes share a layout."""
    asked = {plain(column) for columns in chosen.values() for column in columns}
    if any(map(str.isdecimal, asked)):
        return None
    return [at for at, key in enumerate(keys) if may_matter(key) or (asked and plain(key) in asked)]


def _note(layout: Layout, reading: Reading) -> None:
    reading.guessed |= layout.guessed
    for field, positions in layout.positions.items():
        labels = chain(reading.columns.get(field, ()), map(layout.label, positions))
        reading.columns[field] = list(dict.fromkeys(labels))


def read_rows(
    file: str | os.PathLike[str], columns: Sequence[str], *, encoding: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its text in those of these columns that it has.

    For tables that are not titles. The header is found by the first column, which must be there.
    """
    path, wanted = Path(file), {plain(column): column for column in columns}
    options = Options(encoding=encoding, columns={"title": columns[0]})
    known, positions = None, {}
    for line, names, cells in Reader(path, path.name, options).rows():
        if names != known or names is None:
            require(options.chosen, known := names or ())
            positions = {wanted.get(plain(name)): at for at, name in enumerate(known)}
        row = {name: cells[at] for name, at in positions.items() if name and at < len(cells)}
        yield line, {name: "" if cell is None else str(cell) for name, cell in row.items()}
