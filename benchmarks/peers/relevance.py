"""How often real searches, and misspelt ones, show a right title: beside Meilisearch.

The log has the columns timestamp, query and title. The misspellings are lines of `wrong->right`.
The ratings have query, title and grade, and a right title has the grade 2.
"""

import argparse
import csv
import gzip
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from .catalogue import Catalogue
from .engines import Meilisearch
from .systems import Product, System

# Each text, with its right titles.
Searches = list[tuple[str, set[str]]]


class Listed(Catalogue):
    def __init__(self, popularity: dict[str, int]) -> None:
        self.titles, self.popularity = list(popularity), list(popularity.values())


def read(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def clicks(titles: list[str], log: list[dict[str, str]], since: str) -> tuple[Listed, Searches]:
    """Popularity is the clicks before a day, and the later searches are asked."""
    earlier = Counter(row["title"] for row in log if row["timestamp"] < since)
    later = [(row["query"], {row["title"]}) for row in log if row["timestamp"] >= since]
    return Listed({title: earlier[title] for title in titles}), later


def misspelt(queries: list[str], dictionary: Path) -> tuple[Listed, Searches]:
    """The searches of several words, corrected, are the catalogue.

    One that holds a listed misspelling is asked as it was typed. Each other one is asked with a
    listed misspelling of one of its words, or one time in five of two.
    """
    pairs = [line.split("->") for line in dictionary.read_text(encoding="utf-8").splitlines()]
    right = {wrong: word for wrong, word in pairs if "," not in word}
    wrongs = defaultdict(list)
    for wrong, word in right.items():
        wrongs[word].append(wrong)
    counts = Counter(" ".join(query.lower().split()) for query in queries)
    popularity: Counter[str] = Counter()
    draw, asked = random.Random(0), []
    for query in (query for query in counts if " " in query):
        words = query.split()
        popularity[title := " ".join(right.get(word, word) for word in words)] += counts[query]
        if title == query:
            places = [place for place, word in enumerate(words) if word in wrongs]
            for place in draw.sample(places, min(len(places), 1 + (draw.random() < 0.2))):
                words[place] = draw.choice(wrongs[words[place]])
        if (typed := " ".join(words)) != title:
            asked.append((typed, {title}))
    return Listed(popularity), asked


def rated(titles: list[str], ratings: list[dict[str, str]]) -> tuple[Listed, Searches]:
    """The titles have no popularity, and their order says nothing."""
    right: dict[str, set[str]] = {row["query"]: set() for row in ratings}
    for row in ratings:
        if row["grade"] == "2":
            right[row["query"]].add(" ".join(row["title"].split()))
    shuffled = random.Random(0).sample(titles, len(titles))
    return Listed({" ".join(title.split()): 0 for title in shuffled}), [*right.items()]


def unfinished(searches: Searches) -> Searches:
    """Without the second half of the last word."""
    return [
        (text.rstrip()[: len(text.rstrip()) - len(text.split()[-1]) // 2], right)
        for text, right in searches
    ]


def evaluate(system: System, searches: Searches) -> str:
    lists = {text: system.titles(system.ask("GET", system.path(text))) for text in dict(searches)}
    places = (
        next((place for place, title in enumerate(lists[text], 1) if title in right), 0)
        for text, right in searches
    )
    ranks, count = [*filter(None, places)], len(searches)
    empty, mrr = sum(not lists[text] for text, _ in searches), sum(1 / r for r in ranks) / count
    return f"{len(ranks) / count:.1%} | {mrr:.3f} | {empty / count:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.peers.relevance", description=__doc__
    )
    add = parser.add_argument
    add("peers", type=lambda path: Path(path).resolve(), help="the peers' folder")
    add("--clicks", type=Path, nargs=3, metavar=("TITLES", "LOG", "MISSPELLINGS"))
    add("--since", default="", help="the first day of the log whose searches are asked")
    add("--rated", type=Path, nargs=2, metavar=("TITLES", "RATINGS"))
    options = parser.parse_args()
    trials: list[tuple[Listed, dict[str, Searches]]] = []
    if options.clicks:
        titles, log = map(read, options.clicks[:2])
        shop, asked = clicks([row["title"] for row in titles], log, options.since)
        spelt, mistyped = misspelt([row["query"] for row in log], options.clicks[2])
        trials += [(shop, {"Clicked": asked}), (spelt, {"Misspelt": mistyped})]
    if options.rated:
        titles, ratings = map(read, options.rated)
        shop, asked = rated([row["title"] for row in titles], ratings)
        trials.append((shop, {"Rated": asked, "Rated, unfinished": unfinished(asked)}))
    print("| Searches | System | In the top five | MRR | Empty lists |\n|---|---|--:|--:|--:|")
    for catalogue, lists in trials:
        for kind in (Product, Meilisearch):
            with tempfile.TemporaryDirectory(prefix="relevance-") as folder:
                system = kind(Path(folder), options.peers)
                with system.running():
                    system.load(catalogue)
                    for name, searches in lists.items():
                        print(f"| {name} | {system.name} | {evaluate(system, searches)} |")


if __name__ == "__main__":
    main()
