"""Search folding: the forgiving form in which titles and typed text are compared."""

import re
import unicodedata

import regex
from anyascii import anyascii

# `letters` leaves only word characters and these, with "-" standing for all other punctuation.
SEPARATORS = " -'&+#"
KEY_BYTES = 400

_APOSTROPHES = "'’‘‛`´ʻʼʹʾʿ′"
# Marks that people leave out when typing. Those of Hindi, Thai and their kin spell the word.
_OPTIONAL = regex.compile(
    r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f\u093c\u0640"
    r"[\p{Mn}&&[\u0590-\u06ff]]\p{Default_Ignorable_Code_Point}\p{Cf}]",
    regex.V1,
)
_LATIN = regex.compile(r"\p{Latin}")
_ARABIC_VARIANTS = dict(zip("ٱةىیک", "اهييك", strict=True))
_HANGUL_VOWELS = dict(zip("ᅪᅫᅬᅯᅰᅱᅴ", ["ᅩᅡ", "ᅩᅢ", "ᅩᅵ", "ᅮᅥ", "ᅮᅦ", "ᅮᅵ", "ᅳᅵ"], strict=True))
# The letters that people also spell with two, each with the second of those.
SECOND_LETTERS = dict(zip("äöüøåÄÖÜØÅ", "eeeea" * 2, strict=True))
_SPELT_OUT = str.maketrans({char: char + second for char, second in SECOND_LETTERS.items()})
_LOOSE_SIGNS = regex.compile(r"(?<![^ \-'&])[+#]++|[+#]++(?=[^ \-'&])")
_INNER_PUNCTUATION = re.compile(r"[-'&](?<=[^ ].)[^ ]")


def _plain(char: str) -> str:
    """Fold one character that is already decomposed and in lower case."""
    if char in _APOSTROPHES:
        return "'"
    if _OPTIONAL.match(char):
        return ""
    category = unicodedata.category(char)
    if char.isspace() or category == "Cc":
        return " "
    if category[0] not in "LMN":
        return char if char in SEPARATORS else "-"
    if category == "Nd":
        return str(unicodedata.digit(char))
    if _LATIN.match(char):
        return "".join(filter(str.isalnum, anyascii(char).lower())) or char
    if "ァ" <= char <= "ヶ":
        return chr(ord(char) - 0x60)
    if "\u11a8" <= char <= "\u11c2":
        # While a syllable is being typed, its last consonant may yet begin the next one.
        names = unicodedata.name(char).removeprefix("HANGUL JONGSEONG ").split("-")
        return "".join(unicodedata.lookup(f"HANGUL CHOSEONG {name}") for name in names)
    return _ARABIC_VARIANTS.get(char) or _HANGUL_VOWELS.get(char, char)


class _Letters(dict[int, str]):
    """A `str.translate` table that fills itself."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        category = unicodedata.category(char)
        if char in _APOSTROPHES:
            folded = "'"
        elif category in ("So", "Sk", "Cn", "Co", "Cs"):
            folded = "-"  # Decomposing ™ would glue "tm" to the word before it.
        else:
            lower = unicodedata.normalize("NFKD", char).casefold()
            folded = "".join(map(_plain, unicodedata.normalize("NFKD", lower)))
            folded = " " * ("⁄" in lower[1:]) + folded  # 1½ is not 11/2.
        if len(self) < 50_000:
            self[code] = folded
        return folded


LETTERS = _Letters()
_SIGN = ord("&")
_ASCII_SPELLING = bytes(ord(LETTERS[code]) if code < 128 else code for code in range(256))
_ASCII_SPELLING = _ASCII_SPELLING.translate(bytes.maketrans(b"-+#", b" &&"))


def letters(text: str) -> str:
    """Fold case, accents, width and kana. `+` and `#` stay only at the end of a word."""
    folded = unicodedata.normalize("NFD", text.translate(LETTERS))
    return _LOOSE_SIGNS.sub("-", folded) if "+" in folded or "#" in folded else folded


def spell(folded: str) -> str:
    """The usual spelling of `letters`: apostrophes join, other punctuation splits."""
    return " ".join(folded.replace("'", "").replace("&", " and ").replace("-", " ").split())


def spellings(folded: str) -> list[str]:
    """The usual spelling, then those with punctuation inside words all split and all joined."""
    usual = spell(folded)
    if not _INNER_PUNCTUATION.search(folded):
        return [usual]
    split = spell(folded.replace("'", " "))
    joined = " ".join(_join(word) for word in folded.split())
    return list(dict.fromkeys([usual, split, spell(joined)]))


def _join(word: str) -> str:
    word = word.replace("-", "")
    inner = word.strip("&")
    return word.replace(inner, inner.replace("&", "")) if inner else word


def spelt_out(text: str) -> str | None:
    """A text that folds to ae, oe, ue and aa where this one has ä, ö or ø, ü and å, if it has."""
    composed = unicodedata.normalize("NFC", text)
    return other if (other := composed.translate(_SPELT_OUT)) != composed else None


def literal(text: str) -> str:
    """The punctuation and symbols that open a text, as typed."""
    end = next((i for i, char in enumerate(text) if LETTERS[ord(char)].strip(SEPARATORS)), None)
    signs = _OPTIONAL.sub("", unicodedata.normalize("NFKC", text[:end]))
    return " ".join("".join(char if char.isprintable() else " " for char in signs).split())


def fold(text: str) -> str:
    """The text's words, one space apart; or its punctuation, if it has no words."""
    folded = letters(text)
    return spell(folded) if folded.strip(SEPARATORS) else literal(text)


def sort_key(title: str) -> bytes:
    """What titles are ordered by. The closing space lets "star " find the title "Star"."""
    # Most titles have words and none of `&+#`, and for those this is twice as quick as `fold`.
    text = title if title.isascii() else letters(title)
    spelt = text.encode().translate(_ASCII_SPELLING, b"'`")
    if (words := spelt.split()) and _SIGN not in spelt:
        return (b" ".join(words) + b" ")[:KEY_BYTES]
    return f"{fold(title)} ".encode()[:KEY_BYTES]
