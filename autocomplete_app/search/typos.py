"""The texts in the index that are a typo or two away from a typed one."""

from ..index.local.reader import LocalReader
from ..text.spelling import TYPO, mends_by_ending, typos_allowed

# A word keeps its cheapest mends, and of those the shortest.
MAX_MENDS = 64
# The most characters that are tried in one place of a phrase.
MAX_BRANCHES = 64


def mends_of(reader: LocalReader, word: str, typos: int, *, unfinished: bool) -> dict[str, int]:
    """Texts that the word could mean, each with its cost, the cheaper first."""
    endings = (word[1:], word) if typos_allowed(word) else (word,)
    others = {
        other for ending in endings for other in reader.words_ending_in(ending, 2 * MAX_MENDS)
    }
    found = [*mends_by_ending(word, others)]
    if typos:
        found += reader.words_near(word, typos, unfinished=unfinished)
    if typos_allowed(word):
        found.append((word[1::-1] + word[2:], TYPO))
    cheapest: dict[str, int] = {}
    taken: tuple[str, ...] = (word,)
    for cost, _, text in sorted([(cost, len(text), text) for text, cost in found]):
        if not text.startswith(taken):
            cheapest[text], taken = cost, (*taken, text)
            if len(cheapest) == MAX_MENDS:
                break
    return cheapest


def one_typo_away(reader: LocalReader, text: str) -> list[str]:
    """The beginnings of phrases that differ from a text in one character, which may be a space."""
    found: list[str] = []
    for place in range(1, len(text)):
        if not reader.has(text[:place]):
            break
        found += _mended_at(reader, text, place, " ")
    if not found:
        # The first character is doubted last, and taken to be in the same block of 256 as the next.
        block = ord((text[1:].strip() or "a")[0]) & ~0xFF
        found = _mended_at(reader, text, 0, chr(block or ord("0")))
    return [*dict.fromkeys(found)]


def _mended_at(reader: LocalReader, text: str, place: int, first_letter: str) -> list[str]:
    head, wrong, rest = text[:place], text[place], text[place + 1 :]
    texts = []
    for right in reader.letters_after(head, first_letter, MAX_BRANCHES) if rest else ():
        texts.append(head + right + wrong + rest)
        if right != wrong:
            texts.append(head + right + rest)
    texts += [head + rest, head + rest[:1] + wrong + rest[1:]]
    return [*filter(reader.count, filter(reader.has, texts))]
