"""The phrases that a text and its forms spell."""

from collections.abc import Callable, Iterator, Sequence

from ..text.forms import Form
from ..text.keys import ARTICLES
from ..text.query import Query

# For each place in a text, the ways on from it: some text, and the place that it leads to.
# END is past the last. The first way from a place is the text as typed.
Lattice = Sequence[Sequence[tuple[str, int]]]
END = -1


def phrases_of(
    query: Query, exists: Callable[[str], bool], mends: Sequence[Form] = ()
) -> Iterator[str]:
    """The text as typed, and then with forms or mends in place of its words."""
    yield (key := query.keys[0])
    count = len(query.words)
    if count == 1:
        for form in (*query.forms, *mends):
            yield form.text
    elif query.forms or mends:
        lattice = [[(f"{word} ", place)] for place, word in enumerate(query.words[:-1], 1)]
        lattice.append([(query.words[-1], END)])
        for text, first, stop, _, _ in (*query.forms, *mends):
            lattice[first].append((text, END) if stop == count else (f"{text.rstrip()} ", stop))
        yield from filter(key.__ne__, spell(lattice, exists))
    if count > 1 and query.words[0] in ARTICLES:
        yield whole_title(" ".join(query.words[1:]))  # As in "the titanic".


def spell(lattice: Lattice, exists: Callable[[str], bool]) -> Iterator[str]:
    """The lattice's texts, but for those with a beginning that does not exist."""
    seen = set()

    def walk(place: int, head: str) -> Iterator[str]:
        for way, to in lattice[place]:
            text = head + way
            if to == END:
                yield text
            elif (to, text) not in seen and exists(text):
                seen.add((to, text))
                yield from walk(to, text)

    return walk(0, "")


def with_any_spaces(key: str) -> Lattice:
    """The same letters with spaces anywhere, but none that parts or joins two digits."""
    lattice: list[list[tuple[str, int]]] = []
    before = ""
    for at, letter in enumerate(key):
        if letter != " ":
            ways = [letter, f" {letter}"] if before else [letter]
            if before.isdigit() and letter.isdigit():
                ways = [f" {letter}" if key[at - 1] == " " else letter]
            lattice.append([(way, len(lattice) + 1) for way in ways])
            before = letter
    return [*lattice, [(" " if key[-1] == " " else "", END)]]


def whole_title(text: str) -> str:
    """What finds only the titles that are this text."""
    return f"{text.rstrip()} \0"
