"""Where in a title, as it is written, the typed text was found."""

import unicodedata

from .folding import LETTERS, literal
from .query import Query
from .ways import SIGNS, UNSPACED

Span = tuple[int, int]


def highlight(title: str, query: Query) -> list[Span]:
    """Half-open ranges of code points: the phrase, or else each typed word that is there."""
    key = query.key
    if not key:
        return []
    end = len(query.head)
    may_end = key[-1] != " " or title[end : end + 1] in " ,"
    if 0 < end <= len(title) and may_end and title[:end].translate(LETTERS) == query.head:
        return [(0, _past_marks(title, end))]  # The common case, made quick.
    if query.kinds == (SIGNS,):
        ends = (end for end in range(len(title) + 1) if literal(title[:end]).startswith(key))
        end = next(ends, 0)
        return [(0, _past_marks(title, end))] if end else []
    folded = _Folded(title)
    if phrase := folded.find(key):
        return [phrase]
    return _merged(sorted(filter(None, map(folded.find, query.words))))


class _Folded:
    """A title's letters with nothing between words, so that every spelling of it looks alike."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.text = ""
        self.origins: list[int] = []
        self.edges = {0}
        for place, char in enumerate(title):
            plain = LETTERS[ord(char)]
            for letter in " and " if plain == "&" else plain:
                if letter in " -'":
                    self.edges.add(len(self.text))
                else:
                    self.text += letter
                    self.origins.append(place)
        self.edges.add(len(self.text))

    def _is_edge(self, at: int) -> bool:
        return at in self.edges or bool(UNSPACED.search(self.text, at - 1, at + 1))

    def find(self, key: str) -> Span | None:
        wanted = key.replace(" ", "")
        start = -1
        while (start := self.text.find(wanted, start + 1)) >= 0:
            end = start + len(wanted)
            if self._is_edge(start) and (key[-1] != " " or self._is_edge(end)):
                return self.origins[start], _past_marks(self.title, self.origins[end - 1] + 1)
        return None


def _past_marks(title: str, end: int) -> int:
    """A highlight never parts a letter from its accents or vowel signs."""
    while end < len(title) and (unicodedata.category(title[end])[0] == "M" or title[end] in "ﾞﾟ"):
        end += 1
    return end


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
