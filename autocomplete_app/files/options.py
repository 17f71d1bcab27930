"""How a file is to be read and stored."""

import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from ..models import Title
from ..models.title import OWNER_FIELDS
from .errors import BadFile, quote

FORMATS = ("text", "csv", "tsv", "json", "jsonl", "xlsx")
DEFAULT_SOURCE = "default"
MAX_SOURCE_LENGTH = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `autocomplete_import`. A blank one is worked out from the file."""

    source: str = ""
    replace: bool = False
    log_scale: bool = False
    dry_run: bool = False
    format: str = ""
    encoding: str = ""
    decimal: str = ""
    # A field, and its column's name or number. A blank name leaves the field out.
    columns: Mapping[str, str] = field(default_factory=dict)
    # For files from a browser. The bytes are counted after unpacking.
    max_bytes: float = math.inf
    max_lines: float = math.inf

    def __post_init__(self) -> None:
        if len(self.source_name) > MAX_SOURCE_LENGTH or not self.source.isprintable():
            raise BadFile(
                _("A source's name has at most %d printable characters.") % MAX_SOURCE_LENGTH
            )
        if self.format not in ("", *FORMATS):
            raise BadFile(_("The format is one of: %s.") % ", ".join(FORMATS))
        if self.decimal not in ("", ".", ","):
            raise BadFile(_("The decimal mark is a point or a comma."))
        if unknown := self.columns.keys() - set(OWNER_FIELDS):
            raise BadFile(
                _("%(name)s is not a field. The fields are: %(fields)s.")
                % {"name": quote(min(unknown)), "fields": ", ".join(OWNER_FIELDS)}
            )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise BadFile(_("%s is not a known encoding.") % quote(self.encoding)) from None

    @property
    def source_name(self) -> str:
        return self.source.strip().removeprefix(Title.IMPORT_PREFIX) or DEFAULT_SOURCE


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    """Turn texts such as `title=Name` into `Options.columns`."""
    columns = {}
    for pair in pairs:
        name, equals, column = pair.partition("=")
        if not equals:
            raise BadFile(_("Write a column as field=Name, not as %s.") % quote(pair))
        columns[name.strip().lower()] = column.strip()
    return columns
