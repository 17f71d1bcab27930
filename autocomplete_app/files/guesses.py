"""Columns that are known by the shape of their name, so long as their values bear that out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .numbers import is_count

_LINK = re.compile(r"(?:https?://|(?![^/?#]*:))\S{1,2000}")
_PATH_SIGN = re.compile(r"[/#]|\.html?$")
_YEAR = re.compile(r"-?\d{1,4}(?:[.,]0+)?")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")  # What a spreadsheet makes of a long number.
_LIST_COMMA = re.compile(r"(?<!\\), ")
_NEXT_ADDRESS = re.compile(r"[,|]\s+|[,|](?=https?://|/)")

# What WooCommerce calls a type says how a product is sold, and is no category.
SHOP_TYPES = re.compile(r"(?:simple|variable|variation|grouped|external)(?:, \w+)*")


def _parts(cell: object) -> list[object]:
    return list(cell) if isinstance(cell, list | tuple) else [cell]


def is_text(cell: object) -> bool:
    return type(cell) is str or all(isinstance(part, str | int | float) for part in _parts(cell))


def last_category(cell: object) -> object:
    """The narrowest of `Phones|Cases` or of `Clothing > Hoodies, Sale`."""
    if isinstance(cell, list | tuple):
        cell = cell[-1] if cell else ""
    elif isinstance(cell, str):
        cell = cell.strip("| ").rpartition("|")[2] if "|" in cell else _LIST_COMMA.split(cell)[0]
    return cell.rpartition(">")[2].replace("\\,", ",") if isinstance(cell, str) else cell


def first_image(cell: object) -> object:
    first = next(iter(_parts(cell)), "")
    if isinstance(first, dict):
        return first.get("src") or first.get("url") or first
    return _NEXT_ADDRESS.split(first)[0] if type(first) is str else first


def _is_link(cell: object) -> bool:
    return isinstance(cell, str) and bool(_LINK.fullmatch(getattr(cell, "link", "") or cell))


def _is_id(cell: object) -> bool:
    text = str(cell)
    return isinstance(cell, str | int | float) and len(text) <= 255 and not _ROUNDED.fullmatch(text)


def _are_counts(cells: Sequence[object]) -> bool:
    """Most, because the importer names the line of each that is not."""
    return 2 * sum(map(is_count, cells)) > len(cells)


def _are_distinct(cells: Sequence[object]) -> bool:
    """Nearly, because a file may repeat a row. The importer checks the whole column."""
    return len(set(cells)) >= 0.6 * len(cells)


def _are_paths(cells: Sequence[object]) -> bool:
    return 2 * sum(bool(_PATH_SIGN.search(str(cell))) for cell in cells) > len(cells)


@dataclass(frozen=True)
class Guess:
    field: str
    # Of a header's words, in lower case and one space apart.
    name: str
    # True of every cell that is not empty.
    fits: Callable[[object], bool] = is_text
    # True of the first cells that are not empty, taken together.
    together: Callable[[Sequence[object]], bool] = lambda cells: True

    def is_named(self, words: str) -> bool:
        return bool(re.fullmatch(self.name, words))


_OF_ANOTHER_THING = (
    r"(?!.*\b(?:author|artist|brand|vendor|supplier|seller|category|parent|group|user|customer"
    r"|owner|order|genre|type|store|shop|site|language|country|image|tax|publisher) ?id$)"
)
_WORDS_IN_ID = r"(?!(?:\w*(?:paid|valid|oid|uid|grid)|hybrid|solid|rapid|acid|[abklm]id)$)"
_NOT_A_TOTAL = r"(?!.*\b(?:prev|previous|difference|change|rate|avg|average|per|rank|id|date)\b)"
_SIZES = r"(?!.*\b(?:page|word|char|stock|inventory|episode|season|track|disc|item|piece)s? count)"
_INTEREST = "click|view|pageview|vote|visit|hit|play|download|like|order|purchase"

# A field's best guess is first. TitleFilter equals, the column furthest left is used.
GUESSES = (
    Guess("key", r"pk|uuid|guid", _is_id, _are_distinct),
    Guess("key", rf"{_OF_ANOTHER_THING}{_WORDS_IN_ID}(?:.+ id|[a-z]+id)", _is_id, _are_distinct),
    Guess(
        "key",
        r"(?:item|product|article|part|catalog|catalogue|stock) (?:no|nr|number|code)"
        r"|artikelnummer|(?:isbn|ean|gtin) ?\d*|asin|upc|slug",
        _is_id,
        _are_distinct,
    ),
    Guess(
        "popularity",
        rf"{_NOT_A_TOTAL}.*\b(?:(?:{_INTEREST})s|sales|sold|popularity"
        rf"|(?:{_INTEREST}|rating|review)s? count"
        r"|(?:n|num|number|no|total) (?:of )?(?:rating|review)s)\b.*",
        together=_are_counts,
    ),
    Guess(
        "popularity",
        rf"{_NOT_A_TOTAL}{_SIZES}(?:.+ count|reviews|.*\bimpressions)",
        together=_are_counts,
    ),
    Guess(
        "detail",
        r"(?:original )?publication year|year (?:published|of publication|of release)",
        lambda cell: bool(_YEAR.fullmatch(str(cell).strip())),
    ),
    Guess(
        "url",
        r"location|loc|path|page|(?:page|product|canonical|html|web) (?:url|link)",
        _is_link,
        _are_paths,
    ),
    Guess("image", r"images|image urls", lambda cell: _is_link(first_image(cell)), _are_paths),
    Guess(
        "category",
        r"categories|product category|category name",
        lambda cell: is_text(cell) and len(str(last_category(cell))) <= 100,
    ),
    Guess(
        "keywords",
        r"keywords?|brands?|vendor|manufacturer|authors?|artists?|categories"
        r"|(?:variant )?sku|mpn|part (?:no|number)",
    ),
)
