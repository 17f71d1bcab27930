"""The keys by which a title is found. A key is a byte for its kind, then folded text."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from .folding import KEY_BYTES, SEPARATORS, fold, letters, literal, spellings, spelt_out
from .numbers import FRACTION, fractions_in, with_measures_apart, with_plain_fractions

START = b"s"  # The title as it begins.
ALTERNATE = b"a"  # After an article, an alias, or another spelling. Counts in full.
LATER = b"l"  # From a later word on. As a phrase, it counts a tenth.
SIGNS = b"p"  # Opening punctuation, for a query that has nothing else.
# These two hold a word and the one after it, and are no phrase matches.
ALIAS_WORD = b"w"  # A later word of an alias.
MINOR = b"x"  # A word of the detail, category or keywords, or a later part of a fraction.

PHRASE_KINDS = START + ALTERNATE + LATER

LATER_DIVISOR = 10
LATER_BYTES = 48
CUT_BYTES = dict.fromkeys((START, ALTERNATE, SIGNS), KEY_BYTES)

ARTICLES = frozenset(
    ["the", "a", "an", "le", "la", "les", "l", "el", "los", "las", "il", "der", "die", "das"]
)
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
_DIGIT_OR_UNSPACED = re.compile(f"[0-9{_UNSPACED}]")
# Marks are not \w, so no word begins at one. One does begin at the "580" of "kx580" and the "gb" of
# "32gb", but not at the "7" of "s7" or the "th" of "13th".
_WORD_START = re.compile(
    rf"(?<= )[^ ]|(?=[{_UNSPACED}])\w|(?<=[{_UNSPACED}])\w"
    r"|(?<=[^\W0-9])[0-9](?=[0-9]{2})|(?<=[0-9])(?!(?:st|nd|rd|th)\b)[^\W0-9](?=[^\W0-9])"
)
# Where a word begins in "getUser" or "HTTPResponse", but not in "iPhone" or "McDonald".
_CAMEL_CASE = "(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
# The starts that folding hides: those, and the end of a number's leading zeros.
HIDDEN_START = re.compile(rf"{_CAMEL_CASE}|(?<![0-9.,/:])0+(?=[1-9])")
# A text without any of these has no fraction, no measure and no such start.
_UNUSUAL = re.compile("[0-9¼-¾⅐-⅞]|[A-Z](?<=[a-zA-Z]{2}.)")


def _later_texts(text: str) -> list[str]:
    """The text from each later word on."""
    if _DIGIT_OR_UNSPACED.search(text):
        return [text[found.start() :] for found in _WORD_START.finditer(text, 1)]
    texts = []
    while text := text.partition(" ")[2]:
        texts.append(text)
    return texts


def later_pieces(text: str) -> list[bytes]:
    """Beginnings of keys that a title has if it holds this text. They overlap, to cover it."""
    starts = [later.encode() for later in _later_texts(text)]
    longest = {len(start) // (LATER_BYTES // 2): start for start in reversed(starts)}
    return [start[:LATER_BYTES] for start in longest.values()]


def _spellings(name: str, folded: str) -> list[str]:
    other = None if name.isascii() else spelt_out(name)
    return spellings(folded) + spellings(letters(other)) if other else spellings(folded)


def _texts_of(name: str, folded: str) -> tuple[list[str], list[str], list[str]]:
    """A name's spellings; those from each later word on; and from each later part of a fraction."""
    if not _UNUSUAL.search(name):
        texts = _spellings(name, folded)
        return texts, [later for text in texts for later in _later_texts(text)], []
    # With a space for its sign, no spelling joins 1.5 into 15.
    name = FRACTION.sub(lambda found: fold(found[0]), with_plain_fractions(written := name))
    texts = _spellings(name, letters(name))
    texts = [*dict.fromkeys([*texts, with_measures_apart(texts[0])])]
    parts = [
        text[found.start() + at :]
        for fraction in set(fractions_in(written))
        for text in texts
        for found in re.finditer(f"(?<![0-9]){fraction}(?![0-9])", text)
        for at in range(len(fraction))
        if fraction[at - 1] == " "
    ]
    laters = [later for text in texts for later in _later_texts(text) if later not in parts]
    laters += [fold(written[found.end() :]) for found in HIDDEN_START.finditer(written)]
    return texts, laters, parts


def _two_words(text: str) -> str:
    """Or three, as a fraction can have so many parts."""
    return " ".join(text[:KEY_BYTES].split(" ", 3)[: 2 + text[:1].isdigit()])


def search_keys(
    title: str,
    aliases: Sequence[str] = (),
    minor: Iterable[str] | None = (),
    *,
    whole: bool = False,
) -> list[bytes]:
    """Every key, sorted. Each text ends with a space, unless it was cut; `whole` cuts none.

    With None for `minor`, it gives only the keys that a phrase can match.
    """
    kinds: dict[str, bytes] = {}
    signs, lesser, least = [], [], []
    for name in (title, *aliases):
        folded = letters(name)
        has_words = bool(folded.strip(SEPARATORS))
        texts, laters, parts = _texts_of(name, folded) if has_words else ([literal(name)], [], [])
        if folded[:1] in SEPARATORS and (opening := literal(name)):
            signs.append((f"{opening} {texts[0]}" if has_words else opening, SIGNS))
        for text in texts:
            kinds.setdefault(text, ALTERNATE if kinds else START)
            first, _, rest = text.partition(" ")
            if rest and first in ARTICLES:
                kinds.setdefault(rest, ALTERNATE)
        if name is title:
            lesser += [(later, LATER) for later in laters]
        elif minor is not None:
            lesser += [(_two_words(later), ALIAS_WORD) for later in laters]
        if minor is not None:
            least += parts
    for name in minor or ():
        if (folded := letters(name)).strip(SEPARATORS):
            least += chain(*_texts_of(name, folded))
    lesser += [(_two_words(text), MINOR) for text in least]
    for text, kind in lesser:
        kinds.setdefault(text, kind)
    return sorted(
        {
            kind + f"{text} ".encode()[: None if whole else CUT_BYTES.get(kind, LATER_BYTES)]
            for text, kind in (*kinds.items(), *signs)
        }
    )
