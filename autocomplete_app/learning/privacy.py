"""The form in which a search is stored, and the searches that never are."""

import unicodedata

import regex

from ..conf import MAX_QUERY_LENGTH

_GAPS = regex.compile(r"[\s\p{Cc}\p{Cs}]+")
# The two joiners stay: they spell Persian and Indic words.
_INVISIBLE = regex.compile(r"(?![\u200c\u200d])\p{Default_Ignorable_Code_Point}")
_EMAIL = regex.compile(r"\S(?:@|%40)\w|\w ?(?:@|\(at\)|\[at\]) ?[\w-]+(?:\.| dot )\w")
# The shortest phone numbers have seven digits. Cards, accounts and ids have more.
_LONG_NUMBER = regex.compile(r"\d(?:[\p{Pd}\p{Cf} .,/()_*·−ー]{0,3}\d){6}")


def normalize(query: str) -> str:
    """Lower case, single spaces. Empty if there is nothing to store.

    Accents and punctuation stay: were "café" and "cafe!!!" one row, its first visitor alone
    would choose the text that the others' searches publish.
    """
    text = _GAPS.sub(" ", _INVISIBLE.sub("", query)).lower()
    text = unicodedata.normalize("NFC", text).strip(" \u200c\u200d")
    return text if len(text) <= MAX_QUERY_LENGTH else ""


def looks_personal(text: str) -> bool:
    """Whether the text seems to hold an email address, or a phone or card number."""
    plain = unicodedata.normalize("NFKC", text)
    return bool(_EMAIL.search(plain) or _LONG_NUMBER.search(plain))
