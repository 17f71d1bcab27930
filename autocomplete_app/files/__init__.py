"""Titles in and out of files."""

from .changes import Change
from .errors import BadFile
from .export import export_titles
from .importer import finish_import, import_titles, store_rows
from .options import Options
from .summary import Summary

__all__ = [
    "BadFile",
    "Change",
    "Options",
    "Summary",
    "export_titles",
    "finish_import",
    "import_titles",
    "store_rows",
]
