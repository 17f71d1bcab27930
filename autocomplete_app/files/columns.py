"""Which column fills which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ..text.folding import fold
from .errors import BadFile, quote

# What an export adds to the owner's fields. Only a file that has them all is taken for one.
EXPORT_FIELDS = ("source", "picks_kept", "picks_fading", "faded_on", "hidden", "absent")

# Where a file has several spellings of one field, the earliest here is used.
_SPELLINGS = {
    "title": "title, titles, primary title, product title, movie title, film title, book title,"
    " page title, product name, item name, name, names, top queries, query, queries,"
    " search query, search term, keyword, keywords, suggestion, movie, film, titel, titre, título,"
    " titolo, tytuł, tiêu đề, tên, название, タイトル, 标题, 標題, 제목, शीर्षक, العنوان",
    "detail": "detail, details, subtitle, year, release year, start year, jahr, année, año, ano,"
    " anno, rok, năm, год, 年, 年份, 연도",
    "url": "url, link, uri, letterboxd uri, permalink, href",
    "image": "image, image url, image src, product image url, image link, thumbnail, poster",
    "category": "category, title type, product type, type, kategorie, catégorie, categoría",
    "popularity": "popularity, popularity score, num votes, vote count, votes, clicks, page views,"
    " views, searches, search volume, count, frequency, population, popularität, beliebtheit,"
    " popularité, popularidad",
    "aliases": "aliases, alias, also known as, aka, synonyms, original title",
    "key": "key, const, tconst, handle, url handle, id, product id, sku",
}
_REMARK = re.compile(r"\s*[(\[].*")


def _plain(name: str) -> str:
    return fold(name[:200]).replace(" ", "")


_KNOWN = {
    _plain(spelling): (field, rank)
    for field, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split(","))
}


@dataclass(frozen=True)
class Header:
    """A row of column names, or an object's keys, and what they stand for."""

    names: Sequence[str]
    # A field's columns, from 0. More than one have an equal claim.
    claims: dict[str, list[int]]

    @classmethod
    def of(cls, names: Sequence[str], chosen: Mapping[str, str]) -> "Header":
        plain = [_plain(name) for name in names]
        claims = {field: _find(column, names, plain) for field, column in chosen.items() if column}
        taken = {index for indexes in claims.values() for index in indexes}
        ranked: dict[str, dict[tuple[bool, int], list[int]]] = {}
        for index, name in enumerate(names):
            # "Popularity (views)" is a popularity, unless there is a better one.
            bare = _plain(_REMARK.sub("", unicodedata.normalize("NFKC", name[:200])))
            field, rank = _KNOWN.get(plain[index]) or _KNOWN.get(bare) or ("", 0)
            if field and field not in chosen and index not in taken:
                order = (plain[index] not in _KNOWN, rank)
                ranked.setdefault(field, {}).setdefault(order, []).append(index)
        claims |= {field: ranks[min(ranks)] for field, ranks in ranked.items()}
        if "pickskept" in plain:
            extra = {field: _find(field, names, plain) for field in EXPORT_FIELDS}
            claims |= extra if all(extra.values()) else {}
        return cls(names, {field: indexes for field, indexes in claims.items() if indexes})

    def positions(self, line: int) -> dict[str, int]:
        for field, indexes in self.claims.items():
            if len(indexes) > 1:
                raise BadFile(
                    _("Columns %(first)d and %(second)d could both be the %(field)s.")
                    % {"first": indexes[0] + 1, "second": indexes[1] + 1, "field": field},
                    line,
                    "columns",
                )
        return {field: indexes[0] for field, indexes in self.claims.items()}


def _find(column: str, names: Sequence[str], plain: list[str]) -> list[int]:
    """The columns with this name, or nearly this name, or else this number."""
    wanted = _plain(column)
    return (
        [index for index, name in enumerate(names) if name.strip() == column]
        or [index for index, name in enumerate(plain) if name == wanted]
        or [index for index in range(len(names)) if str(index + 1) == column]
    )


def require(chosen: Mapping[str, str], found: Mapping[str, object]) -> None:
    """Refuse a file that lacks a column which was asked for by name."""
    for field, column in chosen.items():
        if column and field not in found:
            raise BadFile(_("The file has no column %s.") % quote(column), None, "columns")
