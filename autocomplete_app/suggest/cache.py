"""An in-process cache of replies. Changes expire them, and age does not.

An edit, a rule or a pin empties it. A pick only raises one score, so it expires just the replies
whose order it may have changed. The log and `thresholds` say which, so no title is read.

Most texts come only once. So that they do not push out those that recur, new replies wait in a
queue of their own, and only those that were asked for again move on to the other.
"""

import math
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Collection

from ..db import fetch
from ..models import Change
from ..models.outbox import reaches_back_to
from ..snapshot import Snapshot
from . import thresholds
from .answers import Answer
from .thresholds import Anchor

# Past this many picks in one poll, starting afresh is cheaper than looking at each.
MAX_PICKS = 2000
# What Python takes for an entry beside its body, and for each of its anchors.
_ENTRY_BYTES, _ANCHOR_BYTES = 550, 330
# About so many texts share a dictionary, as one for each would take a quarter of the memory.
_TEXTS_PER_SHELF = 64
# Replies that have not yet been asked for again keep at least this share of the places.
_NEW_SHARE = 0.2
_LOGGED = f"""
    SELECT picked, score, title_id, anchors, text_hash FROM {Change._meta.db_table}
    WHERE batch > %s AND batch <= %s LIMIT {MAX_PICKS}
"""

_Key = tuple[object, ...]
# A reply, its anchors, and the hash of its text, or 0. It is a plain tuple, since the garbage
# collector skips those, and would otherwise pause for a fifth of a second over a full cache.
_Entry = tuple[bytes, tuple[Anchor, ...], int]


def _size(entry: _Entry) -> int:
    return len(entry[0]) + _ENTRY_BYTES + _ANCHOR_BYTES * len(entry[1])


class AnswerCache:
    def __init__(self, max_entries: int, max_bytes: float = math.inf) -> None:
        self._max_entries, self._max_bytes = max_entries, max_bytes
        self._shelves = int(min(max_entries, max_bytes / _ENTRY_BYTES)) // _TEXTS_PER_SHELF + 1
        self._snapshot: Snapshot | None = None
        self._lock = threading.Lock()
        self._clear()

    def _clear(self) -> None:
        self._new: OrderedDict[_Key, _Entry] = OrderedDict()
        self._proven: OrderedDict[_Key, _Entry] = OrderedDict()
        # The hashes of the keys that were asked for since they last joined a queue.
        self._used: set[int] = set()
        self._anchored: defaultdict[Anchor, dict[_Key, bytes]] = defaultdict(dict)
        self._texts: defaultdict[int, dict[_Key, int]] = defaultdict(dict)
        self.bytes = 0

    def __len__(self) -> int:
        return len(self._new) + len(self._proven)

    def get(self, key: _Key) -> bytes | None:
        if entry := self._proven.get(key) or self._new.get(key):
            self._used.add(hash(key))
        return entry and entry[0]

    def put(self, key: _Key, body: bytes, answer: Answer, limit: int) -> None:
        """Keep a reply, unless it may lack a change that `follow` has passed. It never waits."""
        anchors, packed = thresholds.of(answer, limit)
        # A copy, since orjson leaves kilobytes of spare room behind its results.
        entry = bytes(memoryview(body)), anchors, answer.text_hash or 0
        if not self._lock.acquire(blocking=False):
            return
        try:
            followed = self._snapshot
            if (
                followed
                and followed.is_alike(answer.snapshot)
                and answer.position >= followed.batch
            ):
                self._add(tuple(key), entry, packed)  # The collector would see a named tuple.
        finally:
            self._lock.release()

    def follow(self, snapshot: Snapshot, text_hashes: Collection[int] | None = ()) -> None:
        """Expire what has changed since the last snapshot, and these texts; with None, all."""
        old = self._snapshot
        is_alike = old and old.is_alike(snapshot)
        picks = _picks_between(old.batch, snapshot.batch) if old and is_alike else None
        with self._lock:
            if picks is None or text_hashes is None:
                self._clear()
            for title_id, (score, anchors) in (picks or {}).items():
                for key in set(thresholds.reached(self._anchored, title_id, score, anchors)):
                    self._forget(key)
            for text_hash in text_hashes or ():
                shelf = self._texts[text_hash % self._shelves]
                for key in [key for key, own in shelf.items() if own == text_hash]:
                    self._forget(key)
            self._snapshot = snapshot

    def _add(self, key: _Key, entry: _Entry, packed: bytes) -> None:
        self._forget(key)
        self._new[key] = entry
        self.bytes += _size(entry)
        self._texts[entry[2] % self._shelves][key] = entry[2]
        for anchor in entry[1]:
            self._anchored[anchor][key] = packed
        while len(self) > self._max_entries or self.bytes > self._max_bytes:
            self._make_room()

    def _make_room(self) -> None:
        queue = self._new if len(self._new) > _NEW_SHARE * len(self) else self._proven
        key = next(iter(queue))
        if hash(key) in self._used:
            self._used.discard(hash(key))
            self._proven[key] = queue.pop(key)
        else:
            self._forget(key)

    def _forget(self, key: _Key) -> None:
        if not (entry := self._new.pop(key, None) or self._proven.pop(key, None)):
            return
        self._used.discard(hash(key))
        self.bytes -= _size(entry)
        del self._texts[entry[2] % self._shelves][key]
        for anchor in entry[1]:
            del self._anchored[anchor][key]
            if not self._anchored[anchor]:
                del self._anchored[anchor]


def _picks_between(first: int, last: int) -> dict[int, tuple[float, str]] | None:
    """Each picked title's highest score and its anchors. None if more than picks changed."""
    if first == last:
        return {}
    rows = fetch(_LOGGED, [first, last])
    if not (first < last and len(rows) < MAX_PICKS and reaches_back_to(first)):
        return None
    picks: dict[int, tuple[float, str]] = {}
    for picked, score, title_id, anchors, text_hash in rows:
        if not picked or (score is None and text_hash is None):
            return None
        if score is not None:
            picks[title_id] = max(picks.get(title_id, (0, "")), (score, anchors))
    return picks
