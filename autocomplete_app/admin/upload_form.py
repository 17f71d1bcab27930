"""The import's options, as the upload page asks for them."""

import hashlib
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from ..conf import MAX_COLLECTION_LENGTH, MAX_UPLOAD_BYTES
from ..files import BadFile, Options, sources
from ..files.options import (
    COLUMN_FIELDS,
    DEFAULT_SOURCE,
    ENTRY,
    JOINED_FIELDS,
    MAX_SOURCE_LENGTH,
    is_entry,
)
from ..files.summary import Reading
from ..models import Collection, Title, Upload
from . import switcher

# A small packed file can hold far more than a web request should work through.
MAX_UNPACKED_BYTES = 10 * MAX_UPLOAD_BYTES
MAX_LINES = 2_000_000

_ENCODINGS = [
    ("", "UTF-8"),
    ("utf-16", _("UTF-16 (Excel’s “Unicode text”)")),
    ("cp1252", _("Western European (Windows-1252)")),
    ("mac-roman", _("Western European (Mac)")),
    ("cp1250", _("Central European (Windows-1250)")),
    ("cp1257", _("Baltic (Windows-1257)")),
    ("cp1251", _("Cyrillic (Windows-1251)")),
    ("cp1253", _("Greek (Windows-1253)")),
    ("cp1254", _("Turkish (Windows-1254)")),
    ("cp1255", _("Hebrew (Windows-1255)")),
    ("cp1256", _("Arabic (Windows-1256)")),
    ("cp1258", _("Vietnamese (Windows-1258)")),
    ("cp874", _("Thai (Windows-874)")),
    ("cp932", _("Japanese (Shift JIS)")),
    ("cp949", _("Korean (EUC-KR)")),
    ("gb18030", _("Simplified Chinese (GB 18030)")),
    ("cp950", _("Traditional Chinese (Big5)")),
]
_FORMATS = [
    ("", _("As the file shows")),
    ("text", _("Plain list, one title a line")),
    ("csv", _("CSV or TSV")),
    ("json", "JSON"),
    ("jsonl", "JSON Lines"),
    ("xlsx", "Excel (xlsx)"),
]
_DECIMALS = [("", _("As the file shows")), (".", _("Point: 1,234.5")), (",", _("Comma: 1.234,5"))]
# What to do in the field that settles a refusal.
_ADVICE = {
    "access": _("To create the collection, choose Private or Public."),
    "collection": _("Choose a collection. For the default one, set Access to Public."),
    "published": _("If that column does not say who sees a row, choose None."),
    "encoding": _("Choose the encoding in which the file was saved."),
    "format": _("If the file is a plain list, choose that here."),
    "decimal": _("Choose the file’s decimal mark."),
}
_FIELDS = {"access": "private", "published": "column_published"}
# A menu's value that leaves its field out.
_NO_COLUMN = "(none)"
_MAX_MENU = 500
_LABELS = {field.name: field.verbose_name for field in Title._meta.concrete_fields}
_LABELS |= {"published": _("published"), "entries": _("entries of data, such as a price")}
_MENUS = (*COLUMN_FIELDS, "entries")


def too_large() -> str:
    text = _("An upload has at most %d MB. Import a larger file with autocomplete_import.")
    return text % (MAX_UPLOAD_BYTES // 2**20)


class _Menu(forms.MultipleChoiceField):
    """The file's columns are known only once it is read, so the importer checks the choice."""

    def valid_value(self, value: str) -> bool:
        return len(value) <= 2000 and "\0" not in value


class _OneColumn(forms.Select):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [*filter(None, [data.get(name)])]


class UploadForm(forms.Form):
    """Once checked, `upload` is the file, new or held over; once valid, `options` are set."""

    file = forms.FileField(label=_("File"), required=False, max_length=255)
    held = forms.IntegerField(required=False, widget=forms.HiddenInput)
    source = forms.CharField(
        label=_("Source"),
        required=False,
        max_length=MAX_SOURCE_LENGTH,
        widget=forms.TextInput({"placeholder": DEFAULT_SOURCE, "list": "upload-sources"}),
        help_text=_("A name for this set of titles. A later file with the same name updates them."),
    )
    # The importer checks the name, so that a page from before a deletion gets its message too.
    collection = forms.CharField(label=_("Collection"), required=False, widget=forms.Select)
    new_collection = forms.CharField(
        label=_("Or a new collection"), required=False, max_length=MAX_COLLECTION_LENGTH
    )
    private = forms.TypedChoiceField(
        label=_("Access"),
        required=False,
        choices=[("", _("As the collection has it")), ("on", _("Private")), ("off", _("Public"))],
        coerce="on".__eq__,
        empty_value=None,
        help_text=_("A new collection is created so. Private also refuses a public one."),
    )
    replace = forms.BooleanField(
        label=_("Remove this source’s titles that the file lacks"), required=False
    )
    log_scale = forms.BooleanField(
        label=_("Put popularity on a log scale"),
        required=False,
        help_text=_("For large numbers such as page views, which clicks could not catch up with."),
    )
    encoding = forms.ChoiceField(label=_("Encoding"), required=False, choices=_ENCODINGS)
    format = forms.ChoiceField(label=_("Format"), required=False, choices=_FORMATS)
    decimal = forms.ChoiceField(label=_("Decimal mark"), required=False, choices=_DECIMALS)

    def __init__(
        self, *data: Any, owner: object, may_replace: bool, may_create: bool, collection: str = ""
    ) -> None:
        super().__init__(*data)
        if not (may_create or self["new_collection"].data):
            del self.fields["new_collection"]
        self.initial["collection"] = collection
        self.owner = str(owner)
        self.upload: Upload | None = None
        for name in _MENUS:
            takes_many = name in (*JOINED_FIELDS, "entries")
            widget = forms.SelectMultiple({"size": 4}) if takes_many else _OneColumn
            self.fields[f"column_{name}"] = _Menu(
                label=_LABELS[name], required=False, widget=widget
            )
        self.needs_columns = False
        self.menus: list[forms.BoundField] = []
        offered = dict(switcher.choices(_("(default), or where the file or its source says")))
        collection = self["collection"].value() or ""
        self.sources = sources.log_scales(collection if collection in offered else "")
        # A choice stays in the menu, or the next preview would be for the default collection.
        offered.setdefault(collection, collection)
        self.fields["collection"].widget.choices = [*offered.items()]
        self.initial["log_scale"] = self.sources.get(DEFAULT_SOURCE)
        self.fields["replace"].disabled = not may_replace
        self.fields["file"].widget.attrs |= {
            "data-max-bytes": MAX_UPLOAD_BYTES,
            "data-too-large": too_large(),
        }

    def clean(self) -> None:
        if new := self.cleaned_data.pop("new_collection", ""):
            self.cleaned_data["collection"] = new
            if self.cleaned_data.get("private") is None and Collection.objects.missing([new]):
                unsaid = _("Nothing says whether the new collection is public or private.")
                self.add_error(None, Collection.objects.refusal(new, None) or unsaid)
                self.add_error("private", _ADVICE["access"])
        values = dict(self.cleaned_data)
        file, held = values.pop("file", None), values.pop("held", None)
        if file and file.size > MAX_UPLOAD_BYTES:
            self.add_error("file", too_large())
        elif file:
            self.upload = Upload.hold(self.owner, file.name, file.read())
        elif "file" not in self.errors:
            self.upload = Upload.objects.filter(pk=held or 0, owner=self.owner).first()
            if not self.upload:
                gone = _("That file is no longer held. Choose it again.")
                self.add_error("file", gone if held else _("Choose a file."))
        try:
            chosen = {name: values.pop(f"column_{name}", None) for name in COLUMN_FIELDS}
            columns = {
                name: [column for column in columns if column != _NO_COLUMN]
                for name, columns in chosen.items()
                if columns and any(columns)
            }
            self.options = Options(
                columns=columns | self._entries(values.pop("column_entries", None) or []),
                max_bytes=MAX_UNPACKED_BYTES,
                max_lines=MAX_LINES,
                **values,
            )
        except BadFile as error:
            self.refuse(error)

    def _entries(self, columns: list[str]) -> dict[str, list[str]]:
        """`Sale price` fills `data.sale_price`. A choice replaces the remembered one."""
        if not any(columns):
            return {}
        source = Options(source=self.cleaned_data.get("source", "")).source_name
        memory = sources.remembered(
            Title.IMPORT_PREFIX + source, self.cleaned_data.get("collection", "")
        )
        entries: dict[str, list[str]] = {
            name: [] for name in memory.options.get("columns", ()) if is_entry(name)
        }
        for column in columns:
            if column and column != _NO_COLUMN:
                entries[ENTRY + "_".join(column.removeprefix(ENTRY).lower().split())] = [column]
        return entries

    def drop_remembered_scale(self) -> bool:
        """For an export, whose numbers are as stored. Returns whether an option changed.

        The page ticks the log scale for a source that had it, before it knows the file.
        """
        is_remembered = self.sources.get(self.options.source_name)
        if not (self.options.log_scale and is_remembered and "file" in self.files):
            return False
        self.data = copy(self.data)
        self.data["log_scale"] = ""  # type: ignore[index]
        self.options = replace(self.options, log_scale=False)
        return True

    @property
    def fingerprint(self) -> str:
        """Names this file with these options."""
        return hashlib.sha256(
            repr((self.upload and self.upload.pk, self.options)).encode()
        ).hexdigest()

    def refuse(self, error: BadFile) -> None:
        self.add_error(None, error.cause)
        for option in error.options:
            if option in _ADVICE:
                self.add_error(_FIELDS.get(option, option), _ADVICE[option])
        self.needs_columns = "columns" in error.options
        self.offer(Reading(names=dict.fromkeys(error.names)))

    @property
    def options_shown(self) -> Iterable[forms.BoundField]:
        return (field for field in self.visible_fields() if not field.name.startswith("column_"))

    def offer(self, reading: Reading) -> None:
        """Fill each field's menu with the file's columns, and say which one is used."""
        names = [name for name in reading.names if name and name.isprintable()][:_MAX_MENU]
        is_chosen = any(any(self[f"column_{name}"].data) for name in _MENUS)
        filled = {
            **reading.columns,
            "entries": [c[0] for f, c in reading.columns.items() if is_entry(f)],
        }
        for name in _MENUS if reading.names or self.needs_columns or is_chosen else ():
            menu = self[f"column_{name}"]
            used = " + ".join(filled.get(name, ())) if not any(menu.data) else ""
            choices = {
                "": _("Automatic: %s") % used if used else _("Automatic"),
                _NO_COLUMN: _("None"),
            }
            choices |= {column: column[:60] for column in names}
            if self.needs_columns or not names or len(names) < len(reading.names):
                # For a table without a header.
                count = min(max(len(reading.names), 1), 20)
                choices |= {
                    str(n): _("Column %d") % n for n in range(1, count + 1) if str(n) not in choices
                }
            # A choice stays in its menu, even one that this file lacks.
            choices |= {column: column for column in menu.data if column not in choices}
            menu.field.choices = choices  # type: ignore[attr-defined]
            self.menus.append(menu)
