"""Titles in and out of files."""

from .errors import BadFile
from .export import export_titles
from .importer import import_titles, store_rows
from .options import Options
from .summary import Summary

__all__ = ["BadFile", "Options", "Summary", "export_titles", "import_titles", "store_rows"]
