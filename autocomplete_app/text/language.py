"""What depends on a collection's language: inflections, and whether it makes compound words."""

import threading
from collections.abc import Callable, Iterable
from functools import lru_cache

from Stemmer import Stemmer

_COMPOUNDING = frozenset(["af", "da", "de", "et", "fi", "hu", "is", "lb", "nl", "no", "sv"])
_MIN_STEM = 3

# The stemmer knows no plural that is irregular.
_IRREGULAR_PLURALS = """
    man men, woman women, child children, mouse mice, foot feet, tooth teeth, goose geese,
    knife knives, wife wives, life lives, leaf leaves, loaf loaves, thief thieves, elf elves,
    shelf shelves, wolf wolves, half halves, calf calves, scarf scarves, dwarf dwarves,
    bus buses, gas gases, lens lenses, menu menus
"""
_IRREGULAR = dict(pair.split() for pair in _IRREGULAR_PLURALS.split(","))
_IRREGULAR |= {plural: singular for singular, plural in _IRREGULAR.items()}
_VOWELS = frozenset("aeiouy")

# Gives those of some folded words that have a stem.
Vocabulary = Callable[["Language", str], Iterable[str]]


class Language(threading.local):
    """Each thread has its own, as a stemmer must not be shared."""

    def __init__(self, code: str) -> None:
        self.code, self.makes_compounds = code, code in _COMPOUNDING
        try:
            self._stem: Callable[[str], str] | None = Stemmer(code, 0).stemWord
        except KeyError:
            self._stem = None

    def stem(self, word: str) -> str:
        if not self._stem:
            return word
        if self.code == "en":
            return word.removesuffix("s") if _VOWELS.isdisjoint(word) else self._stem(word)  # DVDs
        # Folding has changed some endings, so that the first round takes only a part of them.
        return self._stem(self._stem(word))

    def with_stem(self, stem: str, words: Iterable[str]) -> list[str]:
        return [word for word in words if self.stem(word) == stem]

    def inflections(self, word: str, vocabulary: Vocabulary, *, unfinished: bool) -> list[str]:
        """In English, only the singular or the plural: more would take Running for Run.

        An unfinished word needs none that begins with it.
        """
        is_english = self.code == "en"
        if is_english and word in _IRREGULAR:
            return [_IRREGULAR[word]]
        if not self._stem or (is_english and unfinished and word[-1] not in "sy"):
            return []
        stem = self.stem(word)
        if len(stem) < _MIN_STEM or (unfinished and stem == word):
            return []
        return [
            other
            for other in vocabulary(self, stem)
            if other != word and (not is_english or _differ_in_number(word, other))
        ]


def beginning_of(stem: str) -> str:
    """What the words with a stem begin with. Its last letter may be the stemmer's own."""
    return stem[:-1] if len(stem) > _MIN_STEM or stem[-1] == "i" else stem


def _differ_in_number(one: str, other: str) -> bool:
    singular, plural = sorted((one, other), key=len)
    extra = len(plural) - len(singular)
    return plural == f"{singular}s" or (extra == 2 and plural.endswith("es"))


def base_code(code: str) -> str:
    """Without its region: "pt" for "pt-BR"."""
    base = code.lower().replace("_", "-").partition("-")[0]
    return "no" if base in ("nb", "nn") else base


@lru_cache(256)
def language_of(code: str) -> Language:
    return Language(base_code(code))
