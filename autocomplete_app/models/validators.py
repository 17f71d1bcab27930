"""What a title's fields may hold."""

import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from ..conf import MAX_ALIASES, MAX_POPULARITY, MAX_TITLE_LENGTH

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SCHEME = re.compile(r"[^/?#]*:")
_WEB_ADDRESS = re.compile(r"https?://[^/\s]", re.IGNORECASE)


def split_aliases(aliases: str) -> list[str]:
    return [alias for part in aliases.split("|") if (alias := part.strip())]


def validate_text(text: str) -> None:
    if UNSTORABLE.search(text):
        raise ValidationError(_("NUL characters and lone surrogates are not allowed."))


def validate_link(link: str) -> None:
    """Allow http, https and relative addresses: any other scheme could run a script."""
    validate_text(link)
    if _SCHEME.match(link) and not _WEB_ADDRESS.match(link):
        raise ValidationError(_("Enter an address that begins with http://, https:// or /."))


def validate_aliases(aliases: str) -> None:
    validate_text(aliases)
    names = split_aliases(aliases)
    if len(names) > MAX_ALIASES:
        raise ValidationError(_("A title has at most %d aliases.") % MAX_ALIASES)
    if any(len(name) > MAX_TITLE_LENGTH for name in names):
        raise ValidationError(_("An alias has at most %d characters.") % MAX_TITLE_LENGTH)


def validate_popularity(popularity: float) -> None:
    if not 0 <= popularity <= MAX_POPULARITY:  # Also true of NaN.
        raise ValidationError(_("Enter a number from 0 to %d.") % MAX_POPULARITY)
