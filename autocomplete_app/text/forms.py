"""Equal forms: other texts that count as the typed words themselves."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from .keys import ARTICLES
from .synonyms import Synonyms

# Only a text's first words get forms, and only words up to this long.
MAX_WORDS, MAX_LETTERS = 12, 40
# Shorter parts of a split or joined word would too often be the start of something else.
PART_LETTERS = 3

_PREPOSITIONS = "about and at by for from in into of on or to with da de del des di du en van von"
FILLER_WORDS = ARTICLES | frozenset(_PREPOSITIONS.split())
ARABIC_ARTICLE = "ال"
DIGIT_EDGE = re.compile(r"(?<=[0-9])(?=[^\W0-9])|(?<=[^\W0-9])(?=[0-9])")


class Form(NamedTuple):
    """Stands for the typed words from `first` up to, but without, `stop`."""

    # With a closing space, it matches only whole words.
    text: str
    first: int
    stop: int
    # "typed", "form", "synonym" or "mended".
    how: str = "form"
    cost: int = 0


def _numerals() -> list[list[str]]:
    """Each number up to 99: in digits, in English and, up to 39, in Roman letters."""
    small = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    small += " fifteen sixteen seventeen eighteen nineteen"
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    names = small.split()
    for ten in tens.split():
        names += [ten, *(f"{ten} {unit}" for unit in names[1:10])]
    units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
    romans = ["x" * ten + unit for ten in range(4) for unit in units]
    return [[str(n), name, *filter(None, romans[n : n + 1])] for n, name in enumerate(names)]


_NUMERALS = {text: group for group in _numerals() for text in group}
ROMAN = frozenset(text for text in _NUMERALS if not text.strip("ivx"))
_IRREGULAR = {"men": "man", "women": "woman", "children": "child", "mice": "mouse"}
_IRREGULAR |= {"feet": "foot", "teeth": "tooth", "geese": "goose"}
_IRREGULAR |= {singular: plural for plural, singular in _IRREGULAR.items()}
# The last letters that a rule is for, the ending that it takes off, and the one that it puts on.
_NUMBER_RULES = [
    ("s", "(?<=[^aeiou])ies$", "y"),
    ("s", "(?<=[lar])ves$", "f"),
    ("s", "(?<=i)ves$", "fe"),
    ("s", "(?:(?<=[sxzo])|(?<=[cs]h))es$", ""),
    ("s", "(?<!s)(?<!^new)s$", ""),
    ("y", "(?<=[^aeiou])y$", "ies"),
    ("ef", "(?<=[lar])f$|(?<=i)fe$", "ves"),
    ("hosxz", "(?:(?<=[xzo])|(?<=[cs]h)|(?<=[su]s))$", "es"),
    (ascii_lowercase.replace("s", ""), "(?<!^new)$", "s"),
]
_ENDINGS = {
    last: [(re.compile(old), new) for letters, old, new in _NUMBER_RULES if last in letters]
    for last in ascii_lowercase
}
# The letters after which only the last rule applies, and always does.
_PLAIN_ENDINGS = frozenset(last for last, rules in _ENDINGS.items() if len(rules) == 1) - {"w"}


def _other_numbers(text: str) -> tuple[str, ...]:
    """What an English text may be in the singular if it is plural, and the other way round."""
    if len(text) < PART_LETTERS or text[-1] not in _ENDINGS or text in FILLER_WORDS:
        return ()
    if text in _IRREGULAR:
        return (_IRREGULAR[text],)
    if text[-1] in _PLAIN_ENDINGS:
        return (f"{text}s",)
    others = []
    for pattern, ending in _ENDINGS[text[-1]]:
        if old := pattern.search(text, len(text) - 3):
            other = text[: old.start()] + ending
            if len(other) >= PART_LETTERS and other not in FILLER_WORDS:
                others.append(other)
    return tuple(others)


def _variants(typed: str, numbers: Sequence[str]) -> list[str]:
    """The forms of one word, which has its closing space if it was ended."""
    word = typed.rstrip()
    if len(word) > MAX_LETTERS:
        return []
    texts = []
    for other in numbers:
        texts.append(f"{other} ")
    if word.isalpha():
        for at in range(PART_LETTERS, len(word) - PART_LETTERS + 1):
            texts.append(f"{word[:at]} {word[at:]} ")
    else:
        places_of_digits = (edge.start() for edge in DIGIT_EDGE.finditer(word))
        texts += [f"{word[:at]} {typed[at:]}" for at in places_of_digits]
    if "\u0621" <= word[0] <= "\u064a":
        bare = typed.removeprefix(ARABIC_ARTICLE)
        if len(bare.rstrip()) >= PART_LETTERS:
            texts.append(ARABIC_ARTICLE + typed if bare == typed else bare)
    return texts


def _joined(word: str, following: str, *, is_unfinished: bool) -> str | None:
    """Two words as one. The second has its closing space if it was ended."""
    digits = word[-1].isdigit() + following[0].isdigit()
    if digits:
        return word + following if digits == 1 else None
    if is_unfinished and (word in FILLER_WORDS or len(following) == 1):
        return None  # "the m" is no search for Them.
    is_long = min(len(word), len(following)) >= PART_LETTERS
    return word + following if is_long else f"{word}{following.rstrip()} "


def _numeral_forms(text: str, words: Sequence[str], first: int) -> Iterator[str]:
    """Alone or after an article, "vi" begins a word, and "1" is no search for I, Robot."""
    is_counting = len(words) > 1 and (first == 0 or words[first - 1] not in ARTICLES)
    if text not in ROMAN or (is_counting and (first or len(text) > 1)):
        others = (other for other in _NUMERALS[text] if other != text)
        yield from (other for other in others if is_counting or len(other) > 1 or other.isdigit())


def equal_forms(words: Sequence[str], synonyms: Synonyms | None) -> list[Form]:
    """The last word has a closing space if it was ended."""
    forms = []
    count, last = min(len(words), MAX_WORDS), len(words) - 1
    for first in range(count):
        word = words[first]
        numbers = _other_numbers(bare := word.rstrip())
        for text in _variants(word, numbers):
            # An unfinished word finds by itself all that begins with it.
            if first < last or not text.startswith(word):
                forms.append(tuple.__new__(Form, (text, first, first + 1, "form", 0)))
        if first + 1 < count:
            following = words[first + 1]
            is_unfinished = first + 1 == last and following[-1] != " "
            if joined := _joined(word, following, is_unfinished=is_unfinished):
                forms.append(Form(joined, first, first + 2))
        if bare in _NUMERALS or (
            synonyms and not synonyms.first_words.isdisjoint((bare, *numbers))
        ):
            named = _other_names(words, first, count, synonyms)
            forms += [form for form in named if first < last or not form.text.startswith(word)]
    return forms


def _other_names(
    words: Sequence[str], first: int, count: int, synonyms: Synonyms | None
) -> Iterator[Form]:
    """The numerals and synonyms for each run of words that begins with one of them."""
    for stop in range(first + 1, count + 1):
        text = " ".join(words[first:stop]).rstrip()
        if text in _NUMERALS:
            yield from (Form(f"{n} ", first, stop) for n in _numeral_forms(text, words, first))
        if not synonyms:
            continue
        for typed in (text, *_other_numbers(text)):
            for synonym in synonyms.of(typed):
                for other in (synonym, *_other_numbers(synonym)):
                    yield Form(f"{other} ", first, stop, "synonym")
