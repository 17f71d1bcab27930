"""The one importer behind the command, the admin page and programs."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.db import transaction
from django.utils.translation import gettext as _

from ..models import Title
from ..moderation import history
from . import merging, staging
from .documents import records_of
from .errors import BadFile
from .matching import Staged
from .options import Options
from .reader import Reader
from .rows import Checker
from .summary import Summary


def import_titles(
    file: str | os.PathLike[str] | IO[bytes],
    options: Options | None = None,
    *,
    name: str = "",
    user: Any = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Summary:
    """Add or update a file's titles: all of them or, raising `BadFile`, none.

    `name` stands in for the file's own. `progress` is told how many bytes have been read.
    After a large import the index is rebuilt by the worker, or by `sync.catch_up`.
    """
    options = options or Options()
    summary = Summary(Title.IMPORT_PREFIX + options.source_name)
    name = name or (Path(file).name if isinstance(file, str | os.PathLike) else "-")
    with _on_disk(file) as path:
        reader = Reader(path, name, options)
        rows = Checker(options, summary, reader.again).rows(reader)
        _store(rows, options, summary, name, user, lambda: progress(*reader.position()))
    summary.columns, summary.notes = reader.columns, reader.notes
    return summary


def store_rows(
    rows: Iterable[Mapping[str, object]],
    *,
    source: str = "",
    replace: bool = False,
    log_scale: bool = False,
) -> Summary:
    """Import dicts with a file's column names. An error's line is the row's number."""
    options = Options(source=source, replace=replace, log_scale=log_scale, decimal=".")
    summary = Summary(Title.IMPORT_PREFIX + options.source_name)
    records = records_of(enumerate(rows, 1), {}, summary.columns)
    checked = Checker(options, summary, list).rows(records)
    _store(checked, options, summary, _("a program's rows"), None, lambda: None)
    return summary


@contextmanager
def _on_disk(file: str | os.PathLike[str] | IO[bytes]) -> Iterator[Path]:
    """A file that can be read twice. A pipe is copied first."""
    if not isinstance(file, str | os.PathLike):
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            yield Path(copy.name)
    elif Path(file).is_file():
        yield Path(file)
    else:
        with Path(file).open("rb") as pipe, _on_disk(pipe) as path:
            yield path


def _store(
    rows: Iterable[dict[str, Any]],
    options: Options,
    summary: Summary,
    name: str,
    user: Any,
    report: Callable[[], object],
) -> None:
    with staging.stage() as cursor:
        staged = Staged(cursor, set(), summary.source)
        for fields in staging.fill(cursor, rows):
            staged.fields.update(fields)
            report()
        report()
        if not staged.fields:
            if options.replace:
                raise BadFile(_("The file has no titles, so replacing would remove them all."))
            return
        summary.duplicates = staged.drop_duplicates()
        if staged.is_export and options.source:
            raise BadFile(_("An export names its titles' sources. Import it without a source."))
        if options.replace:
            staged = merging.only_source(staged)
        summary.source = "" if staged.is_export and not options.replace else staged.source
        if options.dry_run:
            return merging.plan(staged, summary, replacing=options.replace)
        with transaction.atomic():
            merging.lock()
            merging.plan(staged, summary, replacing=options.replace)
            if summary.changed:
                merging.apply(staged, summary)
                history.record(user, _("Imported titles"), f"{name}: {summary.outcome()}")
