"""One request's reads of the local index."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from ...text.folding import KEY_BYTES
from ...text.keys import LATER, LATER_BYTES, PHRASE_KINDS, START, later_pieces
from ..records import Match, Record, TitleFilter, each_once, record_of
from .hurry import KEYS, Spend
from .index import TOP_BYTES, TOP_KEYS, LocalIndex, TopList
from .lookups import WordLookups
from .pack import Pack, Span, Subset, group_name
from .values import KIND_SHIFT, WHOLE_WORD, allowed_codes, category_text, tag_text, without_length
from .words import Titles, Weighed, WordSpans, best_of, having

# Filtering a larger record takes milliseconds.
_HEAVY_BYTES = 16_000
# A shorter text is seldom meant as a whole word.
_WORD_BYTES = 3
# A pack, a group in it, the places of some keys, the kinds that count, and whether a word ends.
_KeySpan = tuple[Pack, int, Span, bytes, bool]
# Some titles of each pack that has any, by the pack's place among the group's.
Candidates = dict[int, Titles]


class Word(NamedTuple):
    """What a title is weighed by."""

    # The texts that can stand for it, each with its cost.
    texts: Mapping[str, float]
    # The cost of lacking it.
    missing: float = math.inf
    # If so, `missing` is the cost of having it.
    is_unwanted: bool = False


class LocalReader(WordLookups):
    is_limited, _tries = False, 0

    def __init__(self, index: LocalIndex, among: TitleFilter, spend: Spend) -> None:
        self._index, self._among, self.spend, self._version = index, among, spend, index.version
        collection, category, tags, withheld = among
        self._is_filtered, self._may_keep = category or tags, True
        self._group = group_name(collection, withheld)
        self._packs = index.by_group.get(self._group, ())
        # What `_word_spans` has found, by text.
        self._spans: dict[str, list[Span]] = {}

    def has_met_change(self) -> bool:
        return self._version != self._index.version or self._version % 2 == 1

    def _record(self, pack: Pack, title: int) -> Record:
        if len(json := pack.json(title)) > _HEAVY_BYTES:
            self.spend(KEYS + 1)
            self._may_keep = False  # Or a hurried reader would find it in a top list.
        return record_of(json)

    # Phrases

    def best(self, texts: Sequence[str], kinds: bytes, limit: int) -> Sequence[Match]:
        """Ties go to a whole word, the better kind, the earlier text and the shorter title.

        Where a text only begins a title's word, or with other kinds than PHRASE_KINDS, titles that
        begin with it are in alphabetical order.
        """
        lists, top_lists = [], self._index.top_lists
        for number, text in enumerate(texts, 1):
            if not number % 16:
                self.spend(0)
            prefix, own = text.encode(), START if text[-1:] == "\0" else kinds
            kept = top_lists.get((self._group, prefix))
            if kept and (found := kept.get((own, limit, self._among))):
                lists.append(found.matches)
            elif spans := self._key_spans(prefix, own):
                lists.append(self._top_list(text, own, limit, spans))
        if len(lists) < 2:
            return lists[0] if lists else ()
        matches = [match for one in lists for match in one]
        return each_once(sorted(matches, key=itemgetter(0), reverse=True))[:limit]

    def _key_spans(self, prefix: bytes, kinds: bytes) -> list[_KeySpan]:
        """The keys in which the prefix ends a word come first, and are a span of their own."""
        spans = []
        for cut, some in ((prefix, kinds),) if len(prefix) <= LATER_BYTES else _cuts(prefix, kinds):
            for pack, group in self._packs:
                first, stop = pack.keys.span(group, cut)
                if first == stop:
                    continue
                places = pack.first_keys
                if kinds != PHRASE_KINDS or len(cut) < _WORD_BYTES:
                    middle = first
                elif cut[-1:] == b" ":
                    middle = stop
                else:
                    middle = pack.keys.first_without_space(len(cut), first, stop)
                if first < middle:
                    spans.append((pack, group, (places[first], places[middle]), some, True))
                if middle < stop:
                    spans.append((pack, group, (places[middle], places[stop]), some, False))
        return spans

    def _top_list(
        self, text: str, kinds: bytes, limit: int, spans: Sequence[_KeySpan]
    ) -> list[Match]:
        best: list[tuple[int, Pack, int]] = []
        keys = 0
        for pack, group, span, own, is_whole in spans:
            # A cut key vouches for a text's beginning, and the title's other keys for the rest.
            rest = later_pieces(text) if own == LATER else ()
            subset = self._subset(pack, group, rest) if self._is_filtered or rest else None
            values = pack.values
            for at in pack.best(span, allowed_codes(own), subset, limit, is_whole, self.spend):
                best.append((values[at] | WHOLE_WORD * is_whole, pack, at))
            keys += span[1] - span[0]
        matches, texts, size = [], (text,), 800
        for value, pack, place in _merged(best, limit) if len(spans) > 1 else best:
            title = pack.owners[place]
            fields = value >> KIND_SHIFT, pack.scores[title], self._record(pack, title), texts, 0
            matches.append(tuple.__new__(Match, fields))
        index, prefix = self._index, text.encode()
        if keys >= TOP_KEYS and len(prefix) <= TOP_BYTES and index.lock.acquire(blocking=False):
            if self._may_keep and not self.has_met_change():
                size += sum([400 + len(pack.json(pack.owners[at])) for _, pack, at in best[:limit]])
                key = self._group, prefix
                index.top_lists.make_room(key, size + 200 * sum(map(len, self._among.tags)))
                kept = index.top_lists.setdefault(key, {})
                kept[kinds, limit, self._among] = TopList(matches, limit)
            index.lock.release()
        return matches

    def _subset(self, pack: Pack, group: int, prefixes: Sequence[bytes] = ()) -> Subset:
        """The titles that pass the filter, and have a key that begins with each prefix."""
        _, category, tags, _ = self._among
        labels = [[*map(tag_text, some)] for some in tags]
        labels += [[category_text(category)]] if category else []
        needed = [tuple(pack.span(group, label + b"\0") for label in some) for some in labels]
        needed += [(pack.span(group, prefix),) for prefix in prefixes]
        needed.sort(key=lambda spans: sum(high - low for low, high in spans))
        return pack.subset(tuple(needed), self.spend)

    def by_id(self, ids: Sequence[int]) -> dict[int, Match]:
        matches = {}
        for pack, title in filter(None, map(self._index.find, ids)):
            record = self._record(pack, title)
            if pack.group_of(title) == group_name(record.collection, withheld=False):
                matches[record.id] = Match(0, pack.scores[title], record)
        return matches

    # Words. All but `having` read the whole collection, whatever the tags and the category.

    def may_have_word_only_key(self, texts: Iterable[str]) -> bool:
        """Whether a text may begin a word that no phrase finds, as in the detail."""
        firsts = self._index.word_only_bytes
        return bool(firsts) and any(text.encode()[0] in firsts for text in texts)

    def title_count(self) -> int:
        return sum(pack.title_count(group) for pack, group in self._packs)

    def _word_spans(self, text: str) -> list[Span]:
        """One for each pack."""
        if (spans := self._spans.get(text)) is None:
            if len(self._spans) % 32 == 31:
                self.spend(0)
            prefix = text.encode()[:LATER_BYTES]
            self._spans[text] = spans = []
            for pack, group in self._packs:
                spans.append(pack.span(group, prefix))
        return spans

    def count(self, text: str) -> int:
        """How many keys begin with a text."""
        total = 0
        for (pack, _), span in zip(self._packs, self._word_spans(text), strict=True):
            total += pack.count(span)
        return total

    def has(self, text: str) -> bool:
        """Whether a key begins with a text, or one that was struck out did."""
        self._tries += 1
        if not self._tries % 64:
            self.spend(0)
        prefix = text.encode()
        for pack, group in self._packs:  # noqa: SIM110 (a loop is twice as quick)
            if pack.keys.has(group, prefix):
                return True
        return False

    def having(
        self, words: Collection[Collection[str]], skipped: Collection[int] = ()
    ) -> Candidates:
        """The titles in which, for each word, one of its texts begins a key, but for some ids."""
        found = {}
        for number, (pack, group) in enumerate(self._packs):
            own = []
            for texts in words:
                spans, size = [], 0
                for text in texts if len(texts) == 1 else outermost(texts):
                    low, high = span = self._word_spans(text)[number]
                    if low < high:
                        spans.append(span)
                        size += high - low
                if not size or (size == 1 and pack.ids[pack.owners[spans[0][0]]] in skipped):
                    break
                own.append((size, spans))
            else:
                subset = self._subset(pack, group) if self._is_filtered else None
                if len(titles := having(pack, own, subset, skipped, self.spend)):
                    found[number] = titles
        return found

    def narrowed(self, titles: Candidates, texts: dict[str, float]) -> dict[str, float]:
        """Without the texts that none of the titles has, if those are few."""
        kept = set()
        for number, some in titles.items():
            if not isinstance(some, list):
                return texts
            pack = self._packs[number][0]
            starts = pack.first_places
            places = sorted([at for t in some for at in pack.places[starts[t] : starts[t + 1]]])
            for text in texts:
                low, high = self._word_spans(text)[number]
                if bisect_left(places, low) < bisect_left(places, high):
                    kept.add(text)
        return {text: cost for text, cost in texts.items() if text in kept}

    def best_of(self, titles: Candidates, words: Sequence[Word], limit: int) -> list[Match]:
        """By their weights, as `words.best_of` has them, and then by id."""
        found: list[tuple[Weighed, Pack]] = []
        for number, some in titles.items():
            own, pack = [], self._packs[number][0]
            for texts, missing, is_unwanted in words:
                spans = []
                for text, cost in texts.items():
                    low, high = self._word_spans(text)[number]
                    if low < high:
                        spans.append((low, high, cost, text))
                spans.sort(key=itemgetter(2))
                own.append(tuple.__new__(WordSpans, (spans, missing, is_unwanted)))
            found += [(one, pack) for one in best_of(pack, some, own, limit, self.spend)]
        found.sort(key=itemgetter(0))
        return [
            Match(-negative, pack.scores[title], self._record(pack, title), texts, cost)
            for (negative, _, title, cost, texts), pack in found[:limit]
        ]


def _cuts(prefix: bytes, kinds: bytes) -> list[tuple[bytes, bytes]]:
    """A long prefix, cut as the keys of each kind are."""
    whole = prefix[:KEY_BYTES], kinds.replace(LATER, b"")
    return [whole, (prefix[:LATER_BYTES], LATER)] if LATER in kinds else [whole]


def outermost(texts: Iterable[str]) -> list[str]:
    """Those that do not begin with another, so that no key begins with two of them."""
    kept, last = [], "\U0010ffff"
    for text in sorted(texts):
        if not text.startswith(last):
            kept.append(last := text)
    return kept


def _merged(keys: list[tuple[int, Pack, int]], limit: int) -> list[tuple[int, Pack, int]]:
    """The best of several spans' keys, in the order that one span would give them."""
    keys = [key if key[0] & WHOLE_WORD else (without_length(key[0]), *key[1:]) for key in keys]
    if len({pack for _, pack, _ in keys}) == 1:
        keys.sort(key=lambda key: (-key[0], key[2]))
    else:
        keys.sort(key=lambda k: (-k[0], k[1].text_at(k[2]), k[1].ids[k[1].owners[k[2]]]))
    firsts: dict[int, tuple[int, Pack, int]] = {}
    for key in keys:
        firsts.setdefault(key[1].ids[key[1].owners[key[2]]], key)
    return [*firsts.values()][:limit]
