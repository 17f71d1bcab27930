"""Which words of the catalogue a mistyped word could be."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator

from anyascii import anyascii

from .forms import PART_LETTERS
from .keys import LATER_BYTES, UNSPACED
from .numbers import ROMAN

ONE_TYPO_FROM, TWO_TYPOS_FROM = 4, 7
MAX_LETTERS = 30
# A shorter word is a typo away from too many real ones to be doubted where a title has it.
DOUBTED_FROM = 5
# So many digits find a number that has at least PART_LETTERS more before them.
NUMBER_END = 4
# What a mend costs. One that leaves a part of the word untyped costs a little more.
TYPO, UNTYPED_PART = 2, 1

_NOT_SPELT = re.compile(f"[0-9]|{UNSPACED.pattern}")
# A lone digit among letters is a slip of the finger. Other digits are numbers.
_DIGITS = re.compile(r"[0-9]{2,}|(?<![a-z])[0-9]|[0-9](?![a-z])")
_ONLY_ONES = bytes(48 + (byte == 49) for byte in range(256))
_LATIN_KEYS, _RUSSIAN_KEYS = (
    "`qwertyuiop[]asdfghjkl;'zxcvbnm,.",
    "ёйцукенгшщзхъфывапролджэячсмитьбю",
)
_TO_RUSSIAN = str.maketrans(_LATIN_KEYS, _RUSSIAN_KEYS)
_TO_LATIN = str.maketrans(_RUSSIAN_KEYS, _LATIN_KEYS)


def is_spelt(word: str) -> bool:
    """Whether a word can be misspelt, or be what a misspelt word meant."""
    return (
        PART_LETTERS <= len(word) <= MAX_LETTERS
        and word not in ROMAN
        and not _NOT_SPELT.search(word)
        and len(word.encode()) < LATER_BYTES
    )


def may_be_mended(word: str) -> bool:
    return is_spelt(word) or (word.isdigit() and len(word) >= NUMBER_END)


def typos_allowed(word: str) -> int:
    return 0 if word.isdigit() else (len(word) >= ONE_TYPO_FROM) + (len(word) >= TWO_TYPOS_FROM)


def keeps_numbers(typed: str, mended: str) -> bool:
    """Whether two folded texts have the same digits, and no Roman numeral was changed."""
    romans = {word for word in typed.split() if len(word) > 1} & ROMAN
    same_digits = "".join(_DIGITS.findall(typed)) == "".join(_DIGITS.findall(mended))
    return same_digits and (romans <= set(mended.split()) or ROMAN.isdisjoint(mended.split()))


def in_other_layout(typed: str) -> str:
    """What the same keys give on a Russian keyboard or, for Russian letters, on a Latin one."""
    lower = typed.lower()
    latin = lower.translate(_TO_LATIN)
    return lower.translate(_TO_RUSSIAN) if latin == lower else latin


def in_latin(word: str) -> str:
    return "".join(filter(str.isalpha, anyascii(word).lower()))


def without_a_letter(word: str) -> list[str]:
    """The word, and each way to leave out one letter. Two words a typo apart share one of these."""
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]


def differ_by_typo(word: str, other: str) -> bool:
    """For two words that share a text of `without_a_letter`."""
    if len(word) != len(other):
        return True
    wrong = [at for at in range(len(word)) if word[at] != other[at]]
    is_swap = len(wrong) == 2 and wrong[0] + 1 == wrong[1] and sorted(word) == sorted(other)
    return is_swap or len(wrong) == 1


def mends_by_ending(word: str, words: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Those that differ from a word in the first letter, or end with it, each with its cost."""
    ending, has_typo = word[1:], typos_allowed(word) > 0
    for other in words:
        if other.endswith(ending):
            if has_typo and (other == ending or other[1:] in (word, ending)):
                yield f"{other} " if other == ending else other, TYPO
            elif other.endswith(word) and len(other) >= len(word) + PART_LETTERS:
                yield other, TYPO + UNTYPED_PART


class Speller:
    """Finds the words near a typed one, and those that begin near it.

    It fills one table of edit distances for all its words together. Each cell is an integer with
    a bit for each word, so 70,000 words take less than a millisecond.
    """

    def __init__(self, words: Iterable[str]) -> None:
        ordered = sorted(words)
        self._count = len(ordered)
        self._width = max(map(len, ordered), default=0) + 1
        self._rows = "".join([word.ljust(self._width) for word in ordered])
        self._letters = frozenset(self._rows)
        self._having: dict[tuple[int, str], int] = {}

    def mends(self, word: str, typos: int, *, unfinished: bool) -> Iterator[tuple[str, int]]:
        """Texts within so many typos, each with its cost. A text can repeat at a higher cost."""
        table = self._table(word, typos)
        for used in range(1, typos + 1):
            for length in range(len(word) - used, len(word) + used + 1):
                near = table[used][len(word)].get(length, 0) & ~self._with(length - 1, " ")
                whole = near & self._with(length, " ")
                # A shorter word would begin too many others, so it gets a closing space.
                for text in self._starts(whole, length + (length < len(word))):
                    yield text, used * TYPO
                if unfinished:
                    cost = used * TYPO + UNTYPED_PART
                    yield from ((text, cost) for text in self._starts(near, length))

    def _table(self, word: str, typos: int) -> list[list[dict[int, int]]]:
        """`table[t][i][j]` has the words whose first j letters are within t typos of `word[:i]`."""
        table: list[list[dict[int, int]]] = []
        having = self._with
        for used in range(typos + 1):
            rows = [dict.fromkeys(range(used + 1), (1 << self._count) - 1)]
            for i, letter in enumerate(word, 1):
                row, above = {}, rows[-1]
                for j in range(max(0, i - used), i + used + 1):
                    bits = above.get(j - 1, 0)
                    bits = bits and bits & having(j - 1, letter)
                    if used:
                        fewer = table[-1]
                        wrong, extra = fewer[i - 1].get(j - 1, 0), fewer[i - 1].get(j, 0)
                        bits |= wrong | extra | fewer[i].get(j - 1, 0)
                        if i > 1 and (swapped := fewer[i - 2].get(j - 2)):
                            bits |= swapped & having(j - 2, letter) & having(j - 1, word[i - 2])
                    row[j] = bits
                rows.append(row)
            table.append(rows)
        return table

    def _with(self, place: int, letter: str) -> int:
        """The words that have this letter in this place. The first word has the highest bit."""
        if (bits := self._having.get((place, letter))) is None:
            # Not kept, or visitors could fill the memory with letters that no word has.
            if place >= self._width or letter not in self._letters:
                return (1 << self._count) - 1 if letter == " " else 0
            column = self._rows[place :: self._width].replace(letter, "1")
            bits = int(b"0" + column.encode("ascii", "replace").translate(_ONLY_ONES), 2)
            self._having[place, letter] = bits
        return bits

    def _starts(self, bits: int, length: int) -> Iterator[str]:
        """The distinct starts of these words."""

        def start(number: int) -> str:
            return self._rows[number * self._width : number * self._width + length]

        while bits:
            number = self._count - bits.bit_length()
            yield (text := start(number))
            following = number + 1
            if start(following) == text:
                following = bisect(range(self._count), text, following, key=start)
            bits &= (1 << self._count - following) - 1
