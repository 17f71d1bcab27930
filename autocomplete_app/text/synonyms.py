"""Synonyms: for a folded text, the folded texts that it also finds."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from .folding import fold
from .language import Language, beginning_of


class Synonyms:
    """Each row is a pair of lists with commas: what is typed, and what that finds if it is not
    the same. A row's terms share one tuple, so memory follows the length of the rows."""

    def __init__(self, rows: Iterable[Sequence[str]] = ()) -> None:
        self.rows = [tuple(row) for row in rows]
        self._found: dict[str, tuple[tuple[str, ...], ...]] = {}
        more: dict[str, list[tuple[str, ...]]] = {}
        for words, finds in self.rows:
            typed = _folded(words)
            found = (_folded(finds) if finds else typed,)
            for text in typed:
                if self._found.setdefault(text, found) is not found:
                    more.setdefault(text, []).extend(found)
        for text, others in more.items():
            self._found[text] += tuple(others)
        self.beginnings = frozenset(text.partition(" ")[0][:3] for text in self._found)
        self._last_words = sorted([text.rpartition(" ")[2] for text in self._found])

    def of(self, text: str) -> Sequence[str]:
        if not (lists := self._found.get(text)):
            return ()
        return [*dict.fromkeys(other for some in lists for other in some if other != text)]

    def words_with_stem(self, language: Language, stem: str) -> list[str]:
        """Among the last words of the typed texts."""
        words, beginning = self._last_words, beginning_of(stem)
        first, stop = bisect_left(words, beginning), bisect_left(words, f"{beginning}\U0010ffff")
        return language.with_stem(stem, dict.fromkeys(words[first:stop]))

    def finding_more_than(self, count: int) -> str:
        """A text that finds more than so many others, if there is one."""
        lengthy = (text for text, lists in self._found.items() if sum(map(len, lists)) > count)
        return next((text for text in lengthy if len(self.of(text)) > count), "")


def _folded(terms: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(fold, terms.split(",")))))
