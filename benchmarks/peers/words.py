"""Whole words, shuffled and misspelt, on a million places: the product beside its peers.

It needs Linux, wrk, and a folder into which conda-forge's meilisearch and opensearch are installed.
"""

import argparse
import math
import random
import re
import tempfile
from bisect import bisect_left
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from autocomplete_app.text.folding import fold, letters
from autocomplete_app.text.keys import ARTICLES

from ..matching import mistype
from . import report
from .catalogue import Catalogue
from .drive import Load, take_turns, warm_up
from .engines import Meilisearch, OpenSearchWords
from .systems import Product, System

TOP, SAMPLES, TYPO_SHARE = 5, 3000, 1 / 3


class Shuffled(Catalogue):
    """Two or three words of a title, in any order. Every title is as likely as any other."""

    typo_share = TYPO_SHARE

    def keystrokes(self, count: int, seed: int) -> list[tuple[int, str]]:
        draw = random.Random(seed)
        asked: list[tuple[int, str]] = []
        while len(asked) < count:
            place = draw.randrange(len(self.titles))
            words = re.findall(r"[^\s,]+", self.titles[place])
            words = draw.sample(words, min(len(words), draw.choice((2, 3))))
            long = [at for at, word in enumerate(words) if len(word) >= 5 and word.isalpha()]
            if long and draw.random() < self.typo_share:
                at = draw.choice(long)
                words[at] = mistype(words[at], draw)
            asked.append((place + 1, " ".join(words)))
        return asked


class BruteForce:
    """Every title's folded words. It knows no equal forms, and no second spelling."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.scores, self.titles = catalogue.popularity, catalogue.titles
        self.folded = [f"{fold(title)} " for title in catalogue.titles]
        self.places = {title: place for place, title in enumerate(catalogue.titles)}
        self.having: dict[str, list[int]] = defaultdict(list)
        for place, title in enumerate(self.folded):
            for word in set(title.split()):
                self.having[word].append(place)
        self.words = sorted(self.having)

    def _beginning(self, start: str) -> set[int]:
        if start.endswith(" "):
            return set(self.having.get(start.rstrip(), ()))
        first, stop = (bisect_left(self.words, text) for text in (start, start + "\U0010ffff"))
        return {place for word in self.words[first:stop] for place in self.having[word]}

    def _phrase_weight(self, place: int, text: str) -> float | None:
        title, score = self.folded[place], self.scores[place]
        first, _, rest = title.partition(" ")
        if title.startswith(text) or (first in ARTICLES and rest.startswith(text)):
            return score
        return score / 10 if f" {text}" in title else None

    def _words_weight(self, place: int, words: list[str]) -> float:
        """As docs/matching.md has it, for a title that has every finished word whole."""
        title, length = f" {self.folded[place]}", len(self.titles[place])
        costs = 0.5 * (f" {words[-1].rstrip()} " not in title)
        costs += sum(f" {one} {other}" not in title for one, other in pairwise(words))
        return math.log1p(self.scores[place]) - math.log(length + 30) / 3 - costs

    def agrees(self, typed: str, rows: list[dict[str, str]]) -> bool:
        """Whether no title with every word was left out for a worse one, or for none."""
        # Closing punctuation ends the last word.
        text = fold(typed) + " " * (letters(typed)[-1] in " -")
        words = text.split()
        words[-1] += " " * text.endswith(" ")
        whole = (set(self.having.get(word, ())) for word in words[:-1])
        ranks = {}
        for place in self._beginning(words[-1]).intersection(*whole):
            weight = self._phrase_weight(place, text)
            by_words = "words", -self._words_weight(place, words)
            ranks[place] = by_words if weight is None else ("phrase", -weight)
        shown = [(ranks.pop(self.places[row["title"]], None), row) for row in rows]
        if not ranks:
            return True
        # A row that an equal form put higher, or that was typed in full, has earned its place.
        judged = [
            rank
            for rank, row in shown
            if rank and rank[0] == row["matched"] and fold(row["title"]) != text.rstrip()
        ]
        is_full = sum(row["matched"] in ("phrase", "words") for row in rows) == TOP
        return is_full and all(rank <= min(ranks.values()) for rank in judged)


def share_found(system: System, catalogue: Shuffled) -> float:
    """How often the title that the words came from is shown."""
    asked = catalogue.keystrokes(SAMPLES, seed=99)
    shown = (system.titles(system.ask("GET", system.path(typed))) for _, typed in asked)
    pairs = zip(asked, shown, strict=True)
    return sum(catalogue.titles[id - 1] in titles for (id, _), titles in pairs) / SAMPLES


def share_exact(ours: Product, catalogue: Shuffled) -> float:
    catalogue.typo_share = 0
    asked = [typed for _, typed in catalogue.keystrokes(SAMPLES, seed=98) if fold(typed)]
    catalogue.typo_share = TYPO_SHARE
    brute = BruteForce(catalogue)
    replies = (ours.ask("GET", ours.path(typed))["suggestions"] for typed in asked)
    return sum(map(brute.agrees, asked, replies)) / len(asked)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers.words", description=__doc__)
    parser.add_argument("peers", type=lambda path: Path(path).resolve(), help="the peers' folder")
    parser.add_argument("--titles", type=int, default=1_000_000, help="default: %(default)s")
    parser.add_argument("--seconds", type=int, default=4, help="of each turn; default: %(default)s")
    options = parser.parse_args()
    catalogue = Shuffled(options.titles)
    with tempfile.TemporaryDirectory(prefix="words-") as folder, ExitStack() as stack:
        ours = Product(Path(folder, "ours"), options.peers)
        engines = (Meilisearch, OpenSearchWords)
        systems = (ours, *(one(Path(folder, one.__name__), options.peers) for one in engines))
        for system in systems:
            system.most_per_second = 12_000 if system is ours else 4000
            stack.enter_context(system.running())
            seconds = system.load(catalogue)["seconds"]
            found = share_found(system, catalogue)
            print(f"{system.name}: loaded in {seconds:.0f} s, shows the title for {found:.1%}")
            warm_up(Load(system, catalogue))
        print(f"Lists that agree with brute force: {share_exact(ours, catalogue):.2%}")
        loads = {system.name: Load(system, catalogue) for system in systems}
        print(report.table(take_turns(loads, options.seconds)))


if __name__ == "__main__":
    main()
