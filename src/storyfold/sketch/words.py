"""What a text talks about: its words, or character pairs where words are not spaced."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from storyfold.sketch.hash_sets import as_table, holds
from storyfold.sketch.kernel import Array, kernel, mix
from storyfold.sketch.ragged import Ragged
from storyfold.sketch.tokens import ALONE, TOUCHES, code_points, split
from storyfold.text.characters import CODE, DIGIT, character_table
from storyfold.text.languages import noise


def words(texts: Sequence[str]) -> Ragged:
    """The hashes of each text's words in order, less noise words."""
    tokens, marks = split(texts, "auto")
    return Ragged(*_terms(*tokens, marks, _noise()))


def numbers(texts: Sequence[str]) -> Ragged:
    """The hashes of each text's runs of digits, in order."""
    return Ragged(*_numbers(*code_points(texts), character_table()))


@cache
def _noise() -> Array:
    tokens, marks = split([*noise.ENGLISH, *noise.KOREAN, *noise.CHINESE], "auto")
    terms, _ = _terms(*tokens, marks, np.zeros(1, np.uint64))
    # Padding makes the table sparse, so that a look-up seldom has to probe twice.
    return as_table(np.pad(terms, (0, 2000)))


@kernel
def _terms(tokens: Array, bounds: Array, marks: Array, noisy: Array) -> tuple[Array, Array]:
    """Words, pairs of touching characters, and characters that are in no pair; less the noise."""
    terms = np.empty(len(tokens) + 1, np.uint64)
    ends = np.zeros(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        run = 0  # touching characters so far
        for at in range(first, stop):
            term = mix(tokens[at])
            dropped = holds(noisy, term)
            if marks[at] & ALONE and not dropped:
                run = run + 1 if marks[at] & TOUCHES else 1
                if run > 1:
                    count -= run == 2  # the first character is now part of a pair
                    term = mix(mix(tokens[at - 1]) + tokens[at])
                    dropped = holds(noisy, term)
            else:
                run = 0
            terms[count] = term
            count += not dropped
        if count == ends[text]:  # nothing but noise: such texts must still differ from each other
            for at in range(first, stop):
                terms[count] = mix(tokens[at])
                count += 1
        ends[text + 1] = count
    return terms[:count], ends


@kernel
def _numbers(codes: Array, bounds: Array, table: Array) -> tuple[Array, Array]:
    hashes, ends, count = np.empty(len(codes), np.uint64), np.zeros(len(bounds), np.int64), 0
    for text in range(len(bounds) - 1):
        state = np.uint64(0)
        for code in codes[bounds[text] : bounds[text + 1]]:
            if table[code] & DIGIT:
                count += state == 0
                hashes[count - 1] = state = mix(state + np.uint64(table[code] & CODE))
            else:
                state = np.uint64(0)
        ends[text + 1] = count
    return hashes[:count], ends
