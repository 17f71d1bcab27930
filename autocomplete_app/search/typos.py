"""The texts in the index that are a typo or two away from a typed one."""

from ..index.local.reader import LocalReader
from ..text.forms import PART_LETTERS
from ..text.spelling import TYPO, UNTYPED_PART, in_latin, is_spelt, mends_by_ending, typos_allowed

# A word keeps its cheapest mends, and of those the shortest.
MAX_MENDS = 64
# The most characters that are tried in one place of a phrase.
MAX_BRANCHES = 64

# A text, and its cost.
Mend = tuple[str, int]


def mends_of(reader: LocalReader, word: str, typos: int, *, unfinished: bool) -> dict[str, int]:
    """Texts that the word could mean, each with its cost, the cheaper first."""
    endings = (word[1:], word) if typos_allowed(word) else (word,)
    others = {
        other for ending in endings for other in reader.words_ending_in(ending, 2 * MAX_MENDS)
    }
    found = [*mends_by_ending(word, others)]
    if not word.isdigit():
        found += _respelt(reader, word, typos, unfinished=unfinished)
        found += _in_other_script(reader, word, typos, unfinished=unfinished)
    cheapest: dict[str, int] = {}
    taken: tuple[str, ...] = (word,)
    for cost, _, text in sorted([(cost, len(text), text) for text, cost in found]):
        if not text.startswith(taken):
            cheapest.setdefault(text, cost)
            # A whole word stays beside a longer one, which would cost more as its beginning.
            taken += (text,) * (cost % TYPO)
            if len(cheapest) == MAX_MENDS:
                break
    return cheapest


def _respelt(reader: LocalReader, word: str, typos: int, *, unfinished: bool) -> list[Mend]:
    found = [*reader.words_near(word, typos, unfinished=unfinished)] if typos else []
    if typos and reader.has(swapped := word[1::-1] + word[2:]):
        found.append((swapped, TYPO))
    # Two words as one, of which the second is shortened, as in "Bambergerstr."
    for at in range(
        max(len(word) - PART_LETTERS - 1, 2 * PART_LETTERS), len(word) - PART_LETTERS + 1
    ):
        if reader.has(parted := f"{word[:at]} {word[at:]}"):
            found.append((parted, TYPO + UNTYPED_PART))
    return found


def _in_other_script(reader: LocalReader, word: str, typos: int, *, unfinished: bool) -> list[Mend]:
    """From Latin letters into the catalogue's other scripts, or the other way."""
    if word.isascii():
        found = [(other, TYPO) for other in reader.transliterated(f"{word} ", MAX_MENDS)]
        begun = reader.transliterated(word, MAX_MENDS) if unfinished else ()
        return [*found, *((other, TYPO + UNTYPED_PART) for other in begun)]
    if not is_spelt(latin := in_latin(word)):
        return []
    if reader.has(f"{latin} "):
        return [(latin, TYPO)]
    found = [(latin, TYPO + UNTYPED_PART)] if unfinished and reader.has(latin) else []
    near = reader.words_near(latin, 1, unfinished=False) if typos == 2 else ()
    return [*found, *((text, cost + TYPO) for text, cost in near)]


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
