"""What the rules catch, what they hide by mistake, and what they cost.

    python -m benchmarks.blocking TERMS.csv TITLES.csv INNOCENT.csv

TERMS has the columns `language,term`. The other two hold their text in the first column, under a
header. It needs no database.
"""

import argparse
import csv
import random
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from autocomplete_app.blocking.matcher import Matcher

ROUNDS = 7


def _swap(plain: str, disguised: str) -> Callable[[str], str | None]:
    return dict(zip(plain, disguised, strict=True)).get


# What one letter becomes, or None where the disguise does not apply to it.
DISGUISES: dict[str, Callable[[str], str | None]] = {
    "digit": _swap("aeiolstbg", "431015789"),
    "stretched": lambda letter: letter * 3,
    "accent": _swap("aeiouycnsz", "áéíóúýçñšž"),
    "full width": lambda letter: chr(ord(letter) + 0xFEE0),
    "Cyrillic": _swap("aceijopsxy", "асеіјорѕху"),
    "U+200B": lambda letter: letter + "\u200b",
    "U+00AD": lambda letter: letter + "\u00ad",
    "U+034F": lambda letter: letter + "\u034f",
}


def disguises(term: str) -> Iterator[tuple[str, list[str]]]:
    """Each disguise that applies to a term, with the term disguised at each letter in turn."""
    letters = [found.start() for found in re.finditer("[a-z]", term)]
    for name, disguise in DISGUISES.items():
        swaps = [(place, new) for place in letters if (new := disguise(term[place]))]
        if swaps:
            yield name, [term[:place] + new + term[place + 1 :] for place, new in swaps]
    if len(term) > 1:
        yield "spaces", [" ".join(term), " ".join(term.replace(" ", ""))]
        yield "dots", [".".join(term), " ".join(map(".".join, term.split()))]


def compile_terms(terms: list[str]) -> Matcher:
    return Matcher({"id": pk, "term": term} for pk, term in enumerate(terms, 1))


def report_accuracy(terms: list[str], titles: list[str], innocent: list[str]) -> None:
    matcher = compile_terms(terms)
    plain = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, terms))})(?!\w)", re.IGNORECASE)
    print(f"{len(terms):,} terms")
    for name, texts in (("innocent texts", innocent), ("titles", titles)):
        hidden = [text for text in texts if matcher.rule_for(text)]
        whole = sum(bool(plain.search(text)) for text in texts)
        print(f"{name}: {len(hidden)} of {len(texts):,} hidden; plain whole words hide {whole}")
        for text in hidden:
            if not plain.search(text):
                print(f"    also hidden: {text}")
    tried: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for term in terms:
        # Alone, so that a phrase gets no credit for a shorter term inside it.
        rule_for = compile_terms([term]).rule_for
        for name, forms in disguises(term):
            tried[name] += 1
            caught[name] += all(rule_for(form) and rule_for(f"the {form} show") for form in forms)
    for name, count in tried.items():
        print(f"{name:>12}: {caught[name]} of {count} caught, {caught[name] / count:.1%}")


def padded(terms: list[str], count: int) -> list[str]:
    """Real terms, then made-up words and phrases, a tenth of them with a `*`."""
    chance = random.Random(1)
    found = dict.fromkeys(terms)
    while len(found) < count:
        word = "".join(
            chance.choices("eeettaaooiinnsshrrdlcumwfgypbvkjxqz", k=chance.randint(5, 9))
        )
        forms = [word, f"{word} {chance.choice(terms)}", f"{word}*", f"*{word}*"]
        found[chance.choices(forms, weights=[14, 4, 1, 1])[0]] = None
    return list(found)[:count]


def report_cost(terms: list[str], titles: list[str]) -> None:
    started = time.process_time()
    matchers = {count: compile_terms(padded(terms, count)) for count in (10, 10_000)}
    print(f"compiling 10,000 rules: {time.process_time() - started:.2f} s")
    costs: dict[int, list[float]] = {count: [] for count in matchers}
    for _ in range(1 + ROUNDS):
        for count, matcher in matchers.items():
            started = time.process_time()
            for title in titles:
                matcher.rule_for_fields(title)
            costs[count].append((time.process_time() - started) / len(titles) * 1e6)
    few, many = (statistics.median(rounds[1:]) for rounds in costs.values())
    print(f"a title costs {few:.2f} µs with 10 rules, {many:.2f} µs with 10,000: {many / few:.2f}x")
    print(f"in the first, cold round: {costs[10][0]:.2f} µs and {costs[10_000][0]:.2f} µs")


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("terms", "titles", "innocent"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--language", default="en", help="The terms whose accuracy is measured.")
    options = parser.parse_args()
    every = _rows(options.terms)
    chosen = [term for language, term in every if language == options.language]
    titles, innocent = ([row[0] for row in _rows(p)] for p in (options.titles, options.innocent))
    report_accuracy(chosen, titles, innocent)
    report_cost(chosen + [term for _language, term in every], titles)


if __name__ == "__main__":
    main()
