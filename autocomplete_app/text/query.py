"""What a visitor typed, parsed once for the index, the filter and the highlights."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .folding import SEPARATORS, fold, letters, literal, spell, spellings, spelt_out
from .forms import Form
from .keys import PHRASE_KINDS, SIGNS, START, UNSPACED
from .language import Language
from .numbers import fractions_in, with_measures_apart

_DIGIT = re.compile("[0-9]")


class WordMatch(NamedTuple):
    """What one typed word found in a title."""

    typed: str
    # The folded text that stood for it, or "" if the title has none.
    found: str
    # "typed", "form" (a plural, a numeral, ...), "synonym", "mended" or "missing".
    how: str
    # "title", "alias", "detail", "category" or "keywords"; "" for a missing word.
    field: str


class Query(NamedTuple):
    typed: str
    match: str
    # Folded spellings of the text, the usual one first. A closing space ends the last word.
    keys: tuple[str, ...]
    # The kinds of search key that a phrase can match.
    kinds: bytes
    # The folded text with its punctuation, up to its last letter.
    head: str = ""
    # The words of the usual spelling. There are none where only phrases are looked for.
    words: tuple[str, ...] = ()
    forms: Sequence[Form] = ()
    # None where the text is looked up as it stands.
    language: Language | None = None

    @classmethod
    def parse(cls, typed: str, match: str = "words") -> "Query":
        """Its only forms are those of `spelt_out`."""
        folded = letters(typed)
        if not folded.strip(SEPARATORS):
            signs = literal(typed)
            return cls(typed, match, (signs,), SIGNS if signs and match != "start" else START)
        words: tuple[str, ...]
        keys: tuple[str, ...]
        if folded.isalpha():
            words = keys = (folded,)
            head, end = folded, ""
        else:
            texts = spellings(folded)
            end = " " if folded[-1] in " -" and not UNSPACED.match(texts[0][-1]) else ""
            words, head = _words(texts[0], end), folded.rstrip(" -'")
            if _DIGIT.search(folded):
                fractions = fractions_in(typed)
                words = _with_whole(fractions, _words(with_measures_apart(texts[0]), end))
                texts = texts[:1] if fractions else texts  # 1.5 is not 15.
            keys = tuple([text + end for text in texts] if end else texts)
        if match == "start":
            return cls(typed, match, keys[:1], START, head)
        forms = []
        if not typed.isascii() and (other := spelt_out(typed)):
            others = _words(spell(letters(other)), end)
            pairs = enumerate(zip(words, others, strict=True) if len(others) == len(words) else ())
            forms = [Form(text, at, at + 1) for at, (word, text) in pairs if text != word]
        return tuple.__new__(cls, (typed, match, keys, PHRASE_KINDS, head, words, forms, None))

    @property
    def key(self) -> str:
        return self.keys[0]

    def choices(self) -> list[list[Form]]:
        """For each word, all that can stand for it, itself first."""
        choices = [[Form(word, at, at + 1, "typed")] for at, word in enumerate(self.words)]
        for form in self.forms:
            for at in range(form.first, form.stop):
                choices[at].append(form)
        return choices

    def names(self, title: str) -> bool:
        """Whether this is the title, typed in full."""
        return fold(title) == self.key.rstrip()

    def finds(self, texts: Sequence[str]) -> bool:
        """Whether a title whose search keys have these texts has the phrase, or every word."""
        wanted = [tuple(form.text for form in forms) for forms in self.choices()]
        has_words = bool(wanted) and all(any(t.startswith(w) for t in texts) for w in wanted)
        return has_words or any(text.startswith(self.keys) for text in texts)


def _words(text: str, end: str) -> tuple[str, ...]:
    words = text.split()
    words[-1] += end
    return tuple(words)


def _with_whole(fractions: list[str], words: tuple[str, ...]) -> tuple[str, ...]:
    """The words, with the parts of each fraction as one."""
    text = "\0".join(words)
    for fraction in fractions:
        text = re.sub(f"(?<![^\0]){fraction.replace(' ', chr(0))}(?![0-9])", fraction, text)
    return tuple(text.split("\0"))
