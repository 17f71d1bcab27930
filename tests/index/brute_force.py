"""What a list must be, worked out from the titles alone. It shares no code with the product."""

from functools import cache
from itertools import pairwise, product
from math import log, log1p

# Words that need no folding, and of which none is a form of another.
WORDS = ["a", "ab", "abc", "abcd", "b", "ba", "bab", "the", "tb", "я", "яя", "z", "dcbadcba"]
ARTICLES = ("a", "the")
START, IN_FULL, LATER, ALIAS_WORD, MINOR = range(5)


def keys(title):
    """Each text by which a title is found, with its kind."""
    return _keys(title.title, title.aliases, f"{title.detail} {title.category} {title.keywords}")


@cache
def _keys(title, aliases, minor):
    names = [(START, title), *((IN_FULL, alias) for alias in aliases.split("|") if alias)]
    found = list(names)
    for kind, name in names:
        first, *rest = name.split()
        found += [(IN_FULL, " ".join(rest))] if rest and first in ARTICLES else []
        later = LATER if kind == START else ALIAS_WORD
        found += [(later, " ".join(rest[start:])) for start in range(len(rest))]
    found += [(MINOR, word) for word in minor.split()]
    return [(kind, f"{text} ") for kind, text in found]


def words_of(typed):
    return typed.replace(" ", "\0", typed.rstrip().count(" ")).split("\0")


def phrase_matches(titles, typed, kinds):
    ranks = _phrase_ranks(titles, typed, kinds)
    return sorted(ranks, key=ranks.get)


def phrase_weights(titles, typed):
    ranks = _phrase_ranks(titles, typed, [START, IN_FULL, LATER])
    return {title: round(-rank[0], 3) for title, rank in ranks.items()}


def _phrase_ranks(titles, typed, kinds):
    first, _, rest = typed.partition(" ")
    bare = f"{rest.strip()} " if first in ARTICLES and rest and LATER in kinds else None
    ranks = {}
    for title in titles:
        found = []
        for kind, text in keys(title):
            is_typed = kind in kinds and text.startswith(typed)
            if is_typed or (kind, text) == (START, bare):
                is_whole = is_typed and LATER in kinds and len(typed.encode()) > 2
                is_whole = is_whole and text.startswith(f"{typed.rstrip()} ")
                length = len(title.title) // 5 if is_whole or kind == LATER else 0
                weight = title.score / (10.000001 if kind == LATER else 1)
                found.append((-weight, not is_whole, kind, not is_typed, length, text.encode()))
        if found:
            ranks[title] = (*min(found), title.pk)
    return ranks


def word_cost(title, word, is_last):
    """What a title loses by the way in which it has a word, or None if it lacks that."""
    begun = 0.5 if is_last else 1000 if len(word) > 2 else 100_000
    costs = [
        (0 if text.startswith(f"{word.rstrip()} ") else begun) + log(10) * (kind == MINOR)
        for kind, text in keys(title)
        if text.startswith(word)
    ]
    return min(costs, default=None)


def word_weights(titles, words):
    """The weight of each title that has every word."""
    weights = {}
    for title in titles:
        costs = [word_cost(title, word, at == len(words)) for at, word in enumerate(words, 1)]
        if None not in costs:
            texts = [text for kind, text in keys(title) if kind != MINOR]
            apart = sum(
                not any(t.startswith(f"{a} {b}") for t in texts) for a, b in pairwise(words)
            )
            weight = log1p(title.score) - log(len(title.title) + 30) / 3 - sum(costs) - apart
            weights[title] = round(weight, 6)
    return weights


@cache
def distance(one, other):
    """The number of wrong, missing, extra and swapped characters."""
    table = {}
    for i, j in product(range(len(one) + 1), range(len(other) + 1)):
        ways = [i + j]
        if i and j:
            changed = table[i - 1, j - 1] + (one[i - 1] != other[j - 1])
            ways = [changed, table[i - 1, j] + 1, table[i, j - 1] + 1]
            if i > 1 and j > 1 and one[i - 2 : i] == other[j - 2 : j][::-1]:
                ways.append(table[i - 2, j - 2] + 1)
        table[i, j] = min(ways)
    return table[len(one), len(other)]


def is_near(title, typed):
    """Whether any mend at all could lead from the text to the title."""
    texts = [text for _, text in keys(title)]

    def typos(word):
        starts = {text[:end] for text in texts for end in range(len(word) - 2, len(word) + 3)}
        return min(distance(word, start) for start in starts)

    def fits(word):
        is_ending = any(text.split()[0].endswith(word.strip()) for text in texts)
        allowed = (len(word.strip()) >= 4 - (" " in typed.strip())) + (len(word.strip()) >= 7)
        return typos(word) <= allowed or (is_ending and len(word.strip()) >= 3)

    respaced = any(text.replace(" ", "").startswith(typed.replace(" ", "")) for text in texts)
    first, _, rest = typed.partition(" ")
    bare = first in ARTICLES and typos(rest) == 0
    other_layout = typed.replace("я", "z") if "я" in typed else typed.replace("z", "я")
    is_rewritten = respaced or bare or title in word_weights([title], words_of(other_layout))
    initials = ["".join(word[0] for word in text.split()) for text in texts]
    is_rewritten |= any(some.startswith(word) for some in initials for word in typed.split())
    return typos(typed) <= 1 or all(map(fits, words_of(typed))) or is_rewritten


def one_typo_from(titles, typed):
    """The titles that begin a phrase with one typo, which is not in the first character."""
    starts = range(len(typed) - 1, len(typed) + 2)
    return [
        title
        for title in titles
        for kind, text in keys(title)
        if kind <= LATER and text[0] == typed[0]
        if any(distance(typed, text[:end]) <= 1 for end in starts)
    ]


def telling_words(title, typed):
    """The typed words that a title has, with their costs, but for those that tell nothing."""
    words = [
        w for w in words_of(typed) if w.strip() not in ARTICLES and w.strip() not in ("b", "z")
    ]
    last = words_of(typed)[-1]
    costs = {word: word_cost(title, word, word == last) for word in words}
    return {word: cost for word, cost in costs.items() if cost is not None and cost < 100_000}
