"""The words of one pack, in the orders that find a word's other forms and its mends.

Those of titles that were struck out are among them.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...memo import Memo
from ...text import spelling
from ...text.forms import PART_LETTERS
from ...text.language import Language, beginning_of
from .arrays import Arrays, least
from .hurry import Spend
from .texts import Texts, pack_texts

# So many of a group's words count as common.
COMMON = 3000
# To fold or stem a word takes about as long as to read so many keys.
_KEYS_PER_WORD = 100
_ORDERS = "word", "ending", "latin", "common"


def pack_vocabulary(groups: Sequence[Counter[str]]) -> Arrays:
    """Each group's words are counted by their keys."""
    lists: dict[str, list[list[str]]] = {name: [] for name in _ORDERS}
    long_number = spelling.NUMBER_END + PART_LETTERS
    for counts in groups:
        spelt = [*filter(spelling.is_spelt, counts)]
        numbers = [word for word in counts if len(word) >= long_number and word.isdigit()]
        long = [word for word in spelt if len(word) >= spelling.ONE_TYPO_FROM]
        lists["word"].append(spelt)
        lists["ending"].append([word[::-1] for word in (*spelt, *numbers)])
        lists["latin"].append([f"{spelling.in_latin(w)} {w}" for w in spelt if not w.isascii()])
        lists["common"].append(sorted(long, key=counts.__getitem__, reverse=True)[:COMMON])
    arrays: Arrays = {}
    for name, own in lists.items():
        block = "".join([f"{word}\0" for words in own for word in words]).encode()
        owners = np.arange(len(own)).repeat([*map(len, own)] or 0)
        arrays |= pack_texts(name, block, 0, owners, len(own))[0]
    return arrays


class Vocabulary:
    def __init__(self, arrays: Arrays) -> None:
        self._words, self._endings, self._latin, self._common = (Texts(arrays, n) for n in _ORDERS)
        self._spellers = Memo[tuple[int, str], spelling.Speller](60)
        self._stems = Memo[tuple[int, str, str], list[str]](2)
        self._near_common = Memo[int, dict[str, list[str]]](20)

    def _beginning(self, group: int, prefix: str, spend: Spend) -> list[str]:
        first, stop = self._words.span(group, prefix.encode())
        if stop - first > _KEYS_PER_WORD:
            spend(_KEYS_PER_WORD * (stop - first))
        return self._words.between(first, stop)

    def speller(self, group: int, letter: str, spend: Spend) -> spelling.Speller:
        """For the words that begin with a letter."""
        if not (speller := self._spellers.get((group, letter))):
            speller = spelling.Speller(words := self._beginning(group, letter, spend))
            self._spellers.keep((group, letter), speller, 80 * len(words) + 1000)
        return speller

    def with_stem(self, group: int, language: Language, stem: str, spend: Spend) -> list[str]:
        if (found := self._stems.get(key := (group, language.code, stem))) is None:
            words = self._beginning(group, beginning_of(stem), spend)
            found = language.with_stem(stem, words)
            if len(words) > 4:
                self._stems.keep(key, found, 400 + 80 * len(found))
        return found

    def ending_in(self, group: int, ending: str, limit: int) -> list[str]:
        """The shortest of them. Long numbers are words here."""
        first, stop = self._endings.span(group, ending[::-1].encode())
        if stop - first <= limit:
            return [word[::-1] for word in self._endings.between(first, stop)]
        shortest = least(limit, np.diff(self._endings.starts[first : stop + 1])) + first
        return [self._endings[number][:-1].decode()[::-1] for number in shortest.tolist()]

    def transliterated(self, group: int, latin: str, limit: int) -> list[str]:
        """Words of other scripts that begin so in Latin letters. A closing space ends them."""
        first, stop = self._latin.span(group, latin.encode())
        pairs = self._latin.between(first, min(stop, first + limit))
        return [pair.partition(" ")[2] for pair in pairs]

    def common_near(self, group: int, spend: Spend) -> dict[str, list[str]]:
        """The common words, by each text that `without_a_letter` gives for them."""
        if (near := self._near_common.get(group)) is None:
            words, near = self._common.between(*self._common.span(group, b"")), {}
            spend(10 * _KEYS_PER_WORD * len(words))
            for word in words:
                for text in spelling.without_a_letter(word):
                    near.setdefault(text, []).append(word)
            self._near_common.keep(group, near, 170 * len(near) + 500)
        return near
