"""The ways into a title. A way is one byte for its kind, then folded text from some word on."""

import re
from collections.abc import Sequence

from .folding import KEY_BYTES, SEPARATORS, letters, literal, spellings

START = b"s"  # The title as it begins.
ALTERNATE = b"a"  # After an article, an alias, or another spelling. Counts in full.
LATER = b"l"  # From a later word on. Counts a tenth.
SIGNS = b"p"  # Opening punctuation, for a query that has nothing else.

LATER_BYTES = 48
CUT = {START: KEY_BYTES, ALTERNATE: KEY_BYTES, LATER: LATER_BYTES, SIGNS: KEY_BYTES}

ARTICLES = frozenset(
    ["the", "a", "an", "le", "la", "les", "l", "el", "los", "las", "il", "der", "die", "das"]
)
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
# Marks are not \w, so no word begins at one.
_WORD_START = re.compile(f"(?<= )[^ ]|(?=[{_UNSPACED}])\\w|(?<=[{_UNSPACED}])\\w")


def _later_texts(text: str) -> list[str]:
    """The text from each later word on."""
    if not text.isascii() and UNSPACED.search(text):
        return [text[found.start() :] for found in _WORD_START.finditer(text, 1)]
    texts = []
    while text := text.partition(" ")[2]:
        texts.append(text)
    return texts


def ways(title: str, aliases: Sequence[str] = (), *, whole: bool = False) -> list[bytes]:
    """Every way in. Each text ends with a space, unless it was cut; `whole` cuts none."""
    kinds: dict[str, bytes] = {}
    signs, later = [], []
    for name in (title, *aliases):
        folded = letters(name)
        has_words = bool(folded.strip(SEPARATORS))
        texts = spellings(folded) if has_words else [literal(name)]
        if folded[:1] in SEPARATORS and (opening := literal(name)):
            signs.append((f"{opening} {texts[0]}" if has_words else opening, SIGNS))
        for text in texts:
            kinds.setdefault(text, ALTERNATE if kinds else START)
            first, _, rest = text.partition(" ")
            if rest and first in ARTICLES:
                kinds.setdefault(rest, ALTERNATE)
            if has_words and name is title:
                later += _later_texts(text)
    for text in later:
        kinds.setdefault(text, LATER)
    found: dict[bytes, None] = {}
    for text, kind in (*kinds.items(), *signs):
        found[kind + f"{text} ".encode()[: None if whole else CUT[kind]]] = None
    return list(found)
