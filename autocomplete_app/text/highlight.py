"""Where in a title, as it is written, the typed text was found."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from .folding import LETTERS, literal, spelt_with_e
from .keys import SIGNS, UNSPACED
from .query import Query

Span = tuple[int, int]

_GAP = re.compile("[ '-]")


def highlight(title: str, query: Query, texts: Sequence[str] = ()) -> list[Span]:
    """Half-open ranges of code points: the phrase, or else each word that is there.

    `texts` are what the index matched, where that is not the text as typed.
    """
    key, head = query.keys[0], query.head
    if not key:
        return []
    # The two common cases, made quick: the text begins the title, or a word of a plain one.
    end = len(head)
    start, after = title[:end], title[end : end + 1]
    is_start = (
        end and len(start) == end and (start.lower() == head or start.translate(LETTERS) == head)
    )
    if is_start and (key[-1] != " " or after in " ,"):
        return [(0, end if after < "\u0300" else _past_marks(title, end))]
    if (
        end
        and title.isascii()
        and (span := _plain_word(title, texts[0] if len(texts) == 1 else ""))
    ):
        return [span]
    if query.kinds == SIGNS:
        ends = (end for end in range(len(title) + 1) if literal(title[:end]).startswith(key))
        end = next(ends, 0)
        return [(0, _past_marks(title, end))] if end else []
    texts = [text.removesuffix("\0") for text in texts]
    readings = [_Folded(title, with_e=False)]
    if not title.isascii() and spelt_with_e(title):
        readings.append(_Folded(title, with_e=True))

    def find(text: str) -> Span | None:
        return next(filter(None, (reading.find(text) for reading in readings)), None)

    if len(texts) < 2 and (phrase := find(texts[0] if texts else key)):
        return [phrase]
    words = filter(None, texts) if len(texts) > 1 else (texts[0].split() if texts else query.words)
    return _merged(sorted(filter(None, map(find, words))))


def _plain_word(title: str, text: str) -> Span | None:
    """Where a text first stands in an ASCII title, if that is after a space."""
    bare = text.rstrip()
    start = title.lower().find(bare)
    end = start + len(bare)
    is_whole = bare == text or title[end : end + 1] in " ,"
    return (start, end) if start > 0 and title[start - 1] == " " and is_whole else None


class _Folded:
    """A title's letters with nothing between words, so that every spelling of it looks alike."""

    def __init__(self, title: str, *, with_e: bool) -> None:
        pieces = [*map(LETTERS.__getitem__, map(ord, title))]
        if with_e:
            pairs = zip(title, pieces, strict=True)
            pieces = [piece + "e" * (char in "äöüÄÖÜ\u0308") for char, piece in pairs]
        if "&" in pieces:
            pieces = [" and " if piece == "&" else piece for piece in pieces]
        words = _GAP.split("".join(pieces))
        self.title, self.text = title, "".join(words)
        # Where each word ends in `text`, and each character in the folded title with its gaps.
        self._word_ends = [*accumulate(map(len, words))]
        self._piece_ends = [*accumulate(map(len, pieces))]

    def _origin(self, at: int) -> int:
        """The place in the title of one of `text`'s letters."""
        return bisect(self._piece_ends, at + bisect(self._word_ends, at))

    def _is_edge(self, at: int) -> bool:
        if (
            not at
            or at in self._word_ends
            or self.text[at - 1].isdigit() != self.text[at].isdigit()
        ):
            return True
        return bool(UNSPACED.search(self.text, at - 1, at + 1))

    def find(self, key: str) -> Span | None:
        wanted = key.replace(" ", "")
        start = -1
        while (start := self.text.find(wanted, start + 1)) >= 0:
            end = start + len(wanted)
            if self._is_edge(start) and (key[-1] != " " or self._is_edge(end)):
                return self._origin(start), _past_marks(self.title, self._origin(end - 1) + 1)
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
