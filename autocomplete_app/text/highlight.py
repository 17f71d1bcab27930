"""Where in a title, as it is written, the typed text was found."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import regex

from .folding import LETTERS, SECOND_LETTERS, literal, spelt_out
from .keys import HIDDEN_START, SIGNS, UNSPACED
from .query import Query

Span = tuple[int, int]

_GAP = re.compile("[ '-]")
# Each call says `concurrent=False`, or it would hand the interpreter to another thread.
_CLUSTER = regex.compile(r"\X")
_JOINING = regex.compile(r"[^\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}]")
# Latin, Greek and Cyrillic without separate marks: none folds to nothing or joins another.
_is_plain = re.compile("[^\xad\u02b0-\u036f\u0483-\u0489\u0500-\U0010ffff]*").fullmatch
# No earlier character belongs to the one before it.
_FIRST_MARK = "\u0300"
# These are the second halves of ä and å.
_SECONDS = SECOND_LETTERS | {"\u0308": "e", "\u030a": "a"}


def highlight(title: str, query: Query, texts: Sequence[str] = ()) -> list[Span]:
    """Half-open ranges of code points: the phrase, or else each word that is there.

    `texts` are what the index matched, where that is not the text as typed.
    """
    key, head = query.keys[0], query.head
    if not key:
        return []
    # The two common cases, made quick: the text begins the title, or words of a plain one.
    end = len(head)
    start, after = title[:end], title[end : end + 1]
    is_start = (
        end and len(start) == end and (start.lower() == head or start.translate(LETTERS) == head)
    )
    if is_start and (key[-1] != " " or after in " ,"):
        return [(0, end) if after < _FIRST_MARK else _whole_clusters(title, 0, end)]
    if end and texts and (spans := _plain_words(title, texts)):
        return spans
    if query.kinds == SIGNS:
        ends = (end for end in range(len(title) + 1) if literal(title[:end]).startswith(key))
        end = next(ends, 0)
        return [_whole_clusters(title, 0, end)] if end else []
    texts = [text.removesuffix("\0") for text in texts]
    readings = [_Folded(title, {})]
    if not title.isascii() and spelt_out(title):
        readings.append(_Folded(title, _SECONDS))

    def find(text: str) -> Span | None:
        return next(filter(None, (reading.find(text) for reading in readings)), None)

    if len(texts) < 2 and (phrase := find(texts[0] if texts else key)):
        return [phrase]
    words = filter(None, texts) if len(texts) > 1 else (texts[0].split() if texts else query.words)
    return _merged(sorted(filter(None, map(find, set(words)))))


def _plain_words(title: str, texts: Sequence[str]) -> list[Span] | None:
    """Where each text first stands, if that begins a word and each letter folds to one."""
    folded = title.translate(LETTERS)
    if len(folded) != len(title) or not (title.isascii() or _is_plain(title)):
        return None
    spans = []
    for text in set(texts):
        start = folded.find(bare := text.rstrip())
        end = start + len(bare)
        is_whole = bare == text or folded[end : end + 1] in " -"
        if start < 0 or not (bare and is_whole) or (start and folded[start - 1] not in " -"):
            return None
        spans.append((start, end))
    return _merged(sorted(spans)) if len(spans) > 1 else spans


class _Folded:
    """A title's letters with nothing between words, so that every spelling of it looks alike."""

    def __init__(self, title: str, seconds: dict[str, str]) -> None:
        pieces = [*map(LETTERS.__getitem__, map(ord, title))]
        if seconds:
            pairs = zip(title, pieces, strict=True)
            pieces = [piece + seconds.get(char, "") for char, piece in pairs]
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

    def _is_word_edge(self, at: int) -> bool:
        return not at or at in self._word_ends

    def _is_edge(self, at: int) -> bool:
        """Also within a word, where a key begins."""
        if self._is_word_edge(at) or self.text[at - 1].isdigit() != self.text[at].isdigit():
            return True
        hidden = (found.end() for found in HIDDEN_START.finditer(self.title))
        return bool(UNSPACED.search(self.text, at - 1, at + 1)) or self._origin(at) in hidden

    def _parts_digits_alike(self, start: int, key: str) -> bool:
        """So that 1/2 is not taken for 12."""
        spaces = set(accumulate(map(len, key.split()), initial=start))
        inner = range(start + 1, max(spaces))
        between_digits = (at for at in inner if self.text[at - 1 : at + 1].isdigit())
        return all((at in spaces) == self._is_word_edge(at) for at in between_digits)

    def find(self, key: str) -> Span | None:
        """Where it begins a word or, failing that, a part of one."""
        wanted, start = key.replace(" ", ""), -1
        best: tuple[bool, bool, int] | None = None
        while (start := self.text.find(wanted, start + 1)) >= 0:
            edges = [start, start + len(wanted)] if key[-1] == " " else [start]
            if all(map(self._is_edge, edges)):
                is_unlike = not (wanted.isalpha() or self._parts_digits_alike(start, key))
                place = is_unlike, not all(map(self._is_word_edge, edges)), start
                best = min(best or place, place)
                if not (place[0] or place[1]):
                    break
        if not best:
            return None
        first, last = self._origin(best[2]), self._origin(best[2] + len(wanted) - 1)
        return _whole_clusters(self.title, first, last + 1)


def _whole_clusters(title: str, start: int, end: int) -> Span:
    """A highlight never parts what is drawn as one: a letter and its marks, or joined emoji."""
    if not _JOINING.search(title, max(start - 1, 0), end + 1, concurrent=False):
        return start, end
    first = start
    for cluster in _CLUSTER.finditer(title, concurrent=False):
        first = cluster.start() if cluster.start() <= start else first
        if cluster.end() >= end:
            break
    return first, cluster.end()


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
