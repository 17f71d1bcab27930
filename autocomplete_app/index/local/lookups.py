"""What forms and mends ask about a collection's words, whatever the tags and the category."""

import re
from collections.abc import Iterator, Sequence

from ...text.language import Language
from ...text.spelling import differ_by_typo, without_a_letter
from .hurry import Spend
from .pack import Pack


class WordLookups:
    # Each pack that has the collection, with its own number for that group.
    _packs: Sequence[tuple[Pack, int]]
    spend: Spend

    def words_with_stem(self, language: Language, stem: str) -> list[str]:
        words = []
        for pack, group in self._packs:
            words += pack.vocabulary.with_stem(group, language, stem, self.spend)
        return words

    def words_near(self, word: str, typos: int, *, unfinished: bool) -> Iterator[tuple[str, int]]:
        """`Speller.mends`, among the words that have its first letter."""
        for pack, group in self._packs:
            speller = pack.vocabulary.speller(group, word[0], self.spend)
            self.spend(0)
            yield from speller.mends(word, typos, unfinished=unfinished)

    def common_words_near(self, word: str) -> set[str]:
        """Those one typo away. It takes far less time than `words_near`."""
        found, texts = set[str](), without_a_letter(word)
        for pack, group in self._packs:
            found.update(
                *filter(None, map(pack.vocabulary.common_near(group, self.spend).get, texts))
            )
        return {other for other in found if differ_by_typo(word, other)}

    def words_ending_in(self, ending: str, limit: int) -> list[str]:
        """At least the shortest `limit` of them."""
        return [w for pack, n in self._packs for w in pack.vocabulary.ending_in(n, ending, limit)]

    def transliterated(self, latin: str, limit: int) -> list[str]:
        return [w for p, n in self._packs for w in p.vocabulary.transliterated(n, latin, limit)]

    def phrases_with_initials(self, letters: str) -> set[str]:
        """The letters are from a to z."""
        pattern = re.compile(b"(?<![^\0])" + b"".join(b"%c[^ \0]* " % c for c in letters.encode()))
        found: set[bytes] = set()
        for pack, group in self._packs:
            first, stop = pack.keys.span(group, letters[0].encode())
            self.spend(20 * (stop - first))
            found.update(pack.keys.find_all(pattern, first, stop))
        return {phrase.decode() for phrase in found}

    def letters_after(self, head: str, first: str, limit: int) -> list[str]:
        """The first characters, from `first` on, with which some key goes on from a text."""
        self.spend(0)
        prefix = head.encode()
        found = {
            letter
            for pack, group in self._packs
            for letter in pack.keys.letters_after(group, prefix, first.encode(), limit)
        }
        return sorted(found)[:limit]
