"""One request's reads of the local index."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson

from ...text.folding import KEY_BYTES
from ...text.keys import LATER, LATER_BYTES, START
from ..records import Match, Record, TitleFilter
from .hurry import KEYS, Spend
from .index import TOP_BYTES, LocalIndex, TopList
from .pack import Pack, Subset, group_name
from .values import KIND_BITS, LATER_CODE, allowed_codes, category_text, tag_text
from .words import Ranked, WordSpans, best_with_words

# Filtering a larger record takes milliseconds.
_HEAVY_BYTES = 16_000
_NO_LIST = TopList((), (), 0, 0)


class Word(NamedTuple):
    """What a title is searched for."""

    # The texts that can stand for it, each with its cost, the cheaper first.
    texts: Mapping[str, int]
    # The cost of lacking it, or None if it is needed.
    missing: int | None = None


class LocalReader:
    def __init__(self, index: LocalIndex, among: TitleFilter, spend: Spend) -> None:
        self.spend, self.is_limited = spend, False
        self._index, self._among, self._version = index, among, index.version
        self._group = name = group_name(among.collection, among.withheld)
        self._packs = [(pack, pack.groups[name]) for pack in index.packs if name in pack.groups]
        # What `_word_spans` has found, by text.
        self._spans: dict[str, list[tuple[int, int]]] = {}

    def _record(self, pack: Pack, title: int) -> Record:
        if len(json := pack.json(title)) > _HEAVY_BYTES:
            self.spend(KEYS + 1)
            self._version = -1  # So that no top list keeps it, for a hurried reader to find.
        return Record(*orjson.loads(json))

    # Phrases

    def best(self, texts: Sequence[str], kinds: bytes, limit: int) -> Sequence[Match]:
        lists = []
        for number, text in enumerate(texts):
            if number % 16 == 15:
                self.spend(0)
            own = START if text[-1:] == "\0" else kinds
            if (found := self._top_list(text, own, limit)).matches:
                lists.append(found)
        if len(lists) < 2:
            return lists[0].matches if lists else ()
        # The sort is stable, so among equal values the earlier text stays first.
        pairs = [pair for one in lists for pair in zip(one.ranks, one.matches, strict=True)]
        firsts: dict[int, Match] = {}
        for _, match in sorted(pairs, key=lambda pair: pair[0]):
            firsts.setdefault(match.record.id, match)
        return [*firsts.values()][:limit]

    def _top_list(self, text: str, kinds: bytes, limit: int) -> TopList:
        index, prefix = self._index, text.encode()
        key, asked = (self._group, prefix), (kinds, limit, self._among)
        lists = index.top_lists.get(key)
        if lists and (found := lists.get(asked)):
            return found
        if not (ranked := self._ranked(prefix, kinds, limit)):
            return _NO_LIST
        matches, ranks, size = [], [], 600
        for value, pack, place in ranked:
            title = pack.owners[place]
            divisor = 10 if value & KIND_BITS == LATER_CODE else 1
            matches.append(Match(divisor, pack.scores[title], self._record(pack, title), (text,)))
            ranks.append(-value)
            size += 400 + len(pack.json(title))
        # A hair lower, as a value lacks the weight's last bits.
        floor = matches[-1].score / matches[-1].divisor * (1 - 1e-12) if len(ranks) == limit else 0
        found = TopList(matches, ranks, floor, size)
        if len(prefix) <= TOP_BYTES and index.lock.acquire(blocking=False):
            if self._version == index.version:  # Or it may lack a change that has dropped its like.
                index.top_lists.keep(key, index.top_lists.get(key, {}), size)[asked] = found
            index.lock.release()
        return found

    def _ranked(self, prefix: bytes, kinds: bytes, limit: int) -> list[tuple[int, Pack, int]]:
        """The value, pack and place of the best key of each of the best titles."""
        cuts = [(prefix, kinds)]
        if len(prefix) > LATER_BYTES:
            cuts = [(prefix[:KEY_BYTES], kinds.replace(LATER, b""))]
            cuts += [(prefix[:LATER_BYTES], LATER)] * (LATER in kinds)
        found, sources = [], 0
        for pack, group in self._packs:
            for cut, own in cuts:
                span = pack.span(group, cut)
                if span[0] < span[1]:
                    subset = self._subset(pack, group)
                    places = pack.best(span, allowed_codes(own), subset, limit, self.spend)
                    found += [(pack.values[place], pack, place) for place in places]
                    sources += 1
        if sources < 2:
            return found
        firsts: dict[int, tuple[int, Pack, int]] = {}
        for *_, title_id, one in sorted(
            (-value, pack.text_at(place), pack.ids[pack.owners[place]], (value, pack, place))
            for value, pack, place in found
        ):
            firsts.setdefault(title_id, one)
        return [*firsts.values()][:limit]

    def _subset(self, pack: Pack, group: int) -> Subset | None:
        _, category, tags, _ = self._among
        if not (category or tags):
            return None
        labels = [[*map(tag_text, some)] for some in tags]
        labels += [[category_text(category)]] if category else []
        needed = [tuple(pack.span(group, label + b"\0") for label in some) for some in labels]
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
        return any(pack.has_word_only_keys for pack, _ in self._packs)

    def title_count(self) -> int:
        return sum(pack.title_count(group) for pack, group in self._packs)

    def _word_spans(self, text: str) -> list[tuple[int, int]]:
        """One for each pack."""
        if (spans := self._spans.get(text)) is None:
            if len(self._spans) % 32 == 31:
                self.spend(0)
            prefix = text.encode()[:LATER_BYTES]
            self._spans[text] = spans = [pack.span(group, prefix) for pack, group in self._packs]
        return spans

    def count(self, text: str) -> int:
        """How many keys begin with a text."""
        total = 0
        for (pack, _), span in zip(self._packs, self._word_spans(text), strict=True):
            total += pack.count(span)
        return total

    def has(self, text: str) -> bool:
        """Whether a key may begin with a text. Unlike `count`, it reads all of a long one."""
        if len(prefix := text.encode()) <= LATER_BYTES:
            return any(low < high for low, high in self._word_spans(text))
        return any(range(*pack.span(group, prefix[:KEY_BYTES])) for pack, group in self._packs)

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
                own.append(WordSpans(spans, size, word.missing))
            else:
                subset = self._subset(pack, group)
                ranked = best_with_words(pack, own, subset, skipped, limit, self.spend)
                found += [(one, pack) for one in ranked]
        found.sort(key=lambda pair: pair[0])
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
