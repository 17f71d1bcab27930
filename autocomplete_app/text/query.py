"""What a visitor typed, parsed once for the index, the filter and the highlights."""

from collections.abc import Sequence
from typing import NamedTuple

from .folding import SEPARATORS, fold, letters, literal, spell, spellings, spelt_with_e
from .forms import Form, equal_forms
from .keys import PHRASE_KINDS, SIGNS, START, UNSPACED
from .synonyms import Synonyms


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
    forms: tuple[Form, ...] = ()

    @classmethod
    def parse(cls, typed: str, match: str = "words", synonyms: Synonyms | None = None) -> "Query":
        folded = letters(typed)
        if not folded.strip(SEPARATORS):
            signs = literal(typed)
            return cls(typed, match, (signs,), SIGNS if signs and match != "start" else START)
        is_one_word = folded.isalnum()
        texts = [folded] if is_one_word else spellings(folded)
        end = " " if folded[-1] in " -" and not UNSPACED.match(texts[0][-1]) else ""
        keys = tuple([text + end for text in texts] if end else texts)
        head = folded.rstrip(" -'")
        if match == "start":
            return cls(typed, match, keys[:1], START, head)
        words = keys if is_one_word else _words(texts[0], end)
        forms = equal_forms(words, synonyms)
        if not typed.isascii() and (other := spelt_with_e(typed)):
            pairs = enumerate(zip(words, _words(spell(letters(other)), end), strict=False))
            forms += [Form(text, at, at + 1) for at, (word, text) in pairs if text != word]
        return tuple.__new__(cls, (typed, match, keys, PHRASE_KINDS, head, words, tuple(forms)))

    @property
    def key(self) -> str:
        return self.keys[0]

    def choices(self, mends: Sequence[Form] = ()) -> list[list[Form]]:
        """For each word, all that can stand for it: itself first, and the cheaper before others."""
        choices = [[Form(word, at, at + 1, "typed")] for at, word in enumerate(self.words)]
        for form in (*self.forms, *mends):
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
