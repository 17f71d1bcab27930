"""One request's reads of the local index."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from ...text.folding import KEY_BYTES
from ...text.keys import LATER, LATER_BYTES, START, later_pieces
from ..records import Match, Record, TitleFilter, record_of
from .hurry import KEYS, Spend
from .index import TOP_BYTES, TOP_KEYS, LocalIndex, TopList
from .pack import Pack, Subset, group_name
from .values import KIND_BITS, LATER_CODE, allowed_codes, category_text, tag_text
from .words import Ranked, WordSpans, best_with_words

# Filtering a larger record takes milliseconds.
_HEAVY_BYTES = 16_000
# A pack, a group in it, the places of some keys, and the kinds that count among those.
_KeySpan = tuple[Pack, int, int, int, bytes]


class Word(NamedTuple):
    """What a title is searched for."""

    # The texts that can stand for it, each with its cost, the cheaper first.
    texts: Mapping[str, int]
    # The cost of lacking it, or None if it is needed.
    missing: int | None = None


class LocalReader:
    is_limited, _tries = False, 0

    def __init__(self, index: LocalIndex, among: TitleFilter, spend: Spend) -> None:
        self._index, self._among, self.spend, self._version = index, among, spend, index.version
        collection, category, tags, withheld = among
        self._is_filtered, self._may_keep = category or tags, True
        self._group = group_name(collection, withheld)
        self._packs = index.by_group.get(self._group, ())
        # What `_word_spans` has found, by text.
        self._spans: dict[str, list[tuple[int, int]]] = {}

    def has_met_change(self) -> bool:
        return self._version != self._index.version or self._version % 2 == 1

    def _record(self, pack: Pack, title: int) -> Record:
        if len(json := pack.json(title)) > _HEAVY_BYTES:
            self.spend(KEYS + 1)
            self._may_keep = False  # Or a hurried reader would find it in a top list.
        return record_of(json)

    # Phrases

    def best(self, texts: Sequence[str], kinds: bytes, limit: int) -> Sequence[Match]:
        lists, top_lists = [], self._index.top_lists
        for number, text in enumerate(texts, 1):
            if not number % 16:
                self.spend(0)
            prefix, own = text.encode(), START if text[-1:] == "\0" else kinds
            kept = top_lists.get((self._group, prefix))
            if kept and (found := kept.get((own, limit, self._among))):
                lists.append(found)
                continue
            spans = []
            for cut, some in ((prefix, own),) if len(prefix) <= LATER_BYTES else _cuts(prefix, own):
                for pack, group in self._packs:
                    first, stop = pack.keys.span(group, cut)
                    if first < stop:
                        spans.append(
                            (pack, group, pack.first_keys[first], pack.first_keys[stop], some)
                        )
            if spans:
                lists.append(self._top_list(text, own, limit, spans))
        if len(lists) < 2:
            return lists[0].matches if lists else ()
        # The sort is stable, so among equal values the earlier text stays first.
        pairs = [pair for one in lists for pair in zip(one.values, one.matches, strict=True)]
        firsts: dict[int, Match] = {}
        for _, match in sorted(pairs, key=itemgetter(0), reverse=True):
            firsts.setdefault(match.record.id, match)
        return [*firsts.values()][:limit]

    def _top_list(self, text: str, kinds: bytes, limit: int, spans: Sequence[_KeySpan]) -> TopList:
        best: list[tuple[Pack, int]] = []
        keys = 0
        for pack, group, low, high, own in spans:
            # A cut key vouches for a text's beginning, and the title's other keys for the rest.
            rest = later_pieces(text) if own == LATER else ()
            subset = self._subset(pack, group, rest) if self._is_filtered or rest else None
            places = pack.best((low, high), allowed_codes(own), subset, limit, self.spend)
            best += zip(repeat(pack), places)
            keys += high - low
        matches, values, texts = [], [], (text,)
        for pack, place in _merged(best, limit) if len(spans) > 1 else best:
            title, value = pack.owners[place], pack.values[place]
            divisor = 10 if value & KIND_BITS == LATER_CODE else 1
            fields = divisor, pack.scores[title], self._record(pack, title), texts, 0
            matches.append(tuple.__new__(Match, fields))
            values.append(value)
        found = tuple.__new__(TopList, (matches, values, limit))
        index, prefix = self._index, text.encode()
        if keys >= TOP_KEYS and len(prefix) <= TOP_BYTES and index.lock.acquire(blocking=False):
            if self._may_keep and not self.has_met_change():
                size = 800 + sum(400 + len(pack.json(pack.owners[at])) for pack, at in best[:limit])
                index.top_lists.make_room(
                    key := (self._group, prefix), size + 200 * sum(map(len, self._among.tags))
                )
                index.top_lists.setdefault(key, {})[kinds, limit, self._among] = found
            index.lock.release()
        return found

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
                matches[record.id] = Match(1, pack.scores[title], record)
        return matches

    # Words. All but `with_words` read the whole collection, whatever the tags and the category.

    @property
    def has_word_only_keys(self) -> bool:
        return self._index.has_word_only_keys

    def title_count(self) -> int:
        return sum(pack.title_count(group) for pack, group in self._packs)

    def _word_spans(self, text: str) -> list[tuple[int, int]]:
        """One for each pack."""
        if (spans := self._spans.get(text)) is None:
            if len(self._spans) % 32 == 31:
                self.spend(0)
            prefix = text.encode()[:LATER_BYTES]
            self._spans[text] = spans = []
            for pack, group in self._packs:
                first, stop = pack.keys.span(group, prefix)
                spans.append((pack.first_keys[first], pack.first_keys[stop]))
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

    def with_words(
        self, words: Sequence[Word], limit: int, skipped: Collection[int] = ()
    ) -> list[Match]:
        """The best titles with every needed word, but for those with the `skipped` ids.

        They rank by cost and then by weight. Ties go to the shorter title, and then by id.
        """
        names = [(*word.texts.items(), word.missing) for word in words]
        # A word that was typed twice is looked for once.
        once = dict(zip(names, words, strict=True))
        found: list[tuple[Ranked, Pack]] = []
        for number, (pack, group) in enumerate(self._packs):
            own = []
            for word in once.values():
                spans, size = [], 0
                for text, cost in word.texts.items():
                    low, high = self._word_spans(text)[number]
                    if low < high:
                        spans.append((low, high, cost, text))
                        size += high - low
                if not spans and word.missing is None:
                    break
                own.append(tuple.__new__(WordSpans, (spans, size, word.missing)))
            else:
                subset = self._subset(pack, group) if self._is_filtered else None
                ranked = best_with_words(pack, own, subset, skipped, limit, self.spend)
                found += [(one, pack) for one in ranked]
        found.sort(key=itemgetter(0))
        matches = []
        for one, pack in found[:limit]:
            texts = one.texts
            if len(once) < len(names):
                texts = tuple(map(dict(zip(once, texts, strict=True)).__getitem__, names))
            score, record = pack.scores[one.title], self._record(pack, one.title)
            matches.append(Match(one.divisor, score, record, texts, one.cost))
        return matches

    def words_near(self, word: str, typos: int, *, unfinished: bool) -> Iterator[tuple[str, int]]:
        """`Speller.mends`, among the words that have its first letter."""
        for pack, group in self._packs:
            speller = pack.speller(group, word[0], self.spend)
            self.spend(0)
            yield from speller.mends(word, typos, unfinished=unfinished)

    def words_ending_in(self, ending: str, limit: int) -> list[str]:
        """At least the shortest `limit` of them."""
        return [w for pack, n in self._packs for w in pack.shortest_ending_in(n, ending, limit)]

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


def _cuts(prefix: bytes, kinds: bytes) -> list[tuple[bytes, bytes]]:
    """A long prefix, cut as the keys of each kind are."""
    whole = prefix[:KEY_BYTES], kinds.replace(LATER, b"")
    return [whole, (prefix[:LATER_BYTES], LATER)] if LATER in kinds else [whole]


def _merged(keys: Sequence[tuple[Pack, int]], limit: int) -> list[tuple[Pack, int]]:
    """The best of several packs' keys, in the order that one pack would give them."""

    def order(key: tuple[Pack, int]) -> tuple[int, bytes, int]:
        pack, place = key
        return -pack.values[place], pack.text_at(place), pack.ids[pack.owners[place]]

    firsts: dict[int, tuple[Pack, int]] = {}
    for pack, place in sorted(keys, key=order):
        firsts.setdefault(pack.ids[pack.owners[place]], (pack, place))
    return [*firsts.values()][:limit]
