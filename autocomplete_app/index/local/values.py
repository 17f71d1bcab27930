"""A key's value: one integer that orders the keys as their titles rank for a phrase.

It is the bits of the title's weight, which sort as the weight does, with the key's kind in the last
three. Kinds that are no phrase match have no weight, and so sort below all that are.
"""

from functools import cache

import numpy as np

from ...text.keys import ALIAS_WORD, ALTERNATE, LATER, MINOR, SIGNS, START
from .arrays import Array

# The kind of a tag's or a category's key.
LABEL = b"t"
# A kind's code is its place here, so the later one wins a tie.
KINDS = LABEL + MINOR + ALIAS_WORD + LATER + ALTERNATE + START + SIGNS
KIND_BITS = 7
MINOR_CODE, LATER_CODE = KINDS.index(MINOR), KINDS.index(LATER)
# The score of a title that was struck out, and the value of its keys. No kind has its last bits.
STRUCK = -1

_DIVISORS = np.array([np.inf] * LATER_CODE + [10] + [1] * (KIND_BITS - LATER_CODE))


def values_of(scores: Array, codes: Array) -> Array:
    weights = np.abs(scores) / _DIVISORS[codes]
    return np.where(scores < 0, STRUCK, weights.view(np.int64) & ~KIND_BITS | codes)


@cache
def allowed_codes(kinds: bytes) -> tuple[bool, ...]:
    """For each code, whether it is one of these kinds."""
    return (*(kind in kinds for kind in KINDS), False)


def tag_text(tag: str) -> bytes:
    """Folding leaves no control characters, so no typed text begins as a label does."""
    return b"\1" + tag.encode()


def category_text(category: str) -> bytes:
    return b"\2" + category.encode()
