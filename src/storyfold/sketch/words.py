"""What a text talks about: its words, or character pairs where words are not spaced."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from storyfold.sketch.arrays.dtypes import Hashes, UInt32s
from storyfold.sketch.arrays.hash_sets import contains, sparse_hash_table
from storyfold.sketch.arrays.hashing import mix
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import CodeRows, HashRows, Ragged
from storyfold.sketch.tokens import ALONE, TOUCHES, Tokens, code_points, tokenized
from storyfold.text.characters import CODE, DIGIT, character_table
from storyfold.text.languages import noise


def word_hashes(texts: Sequence[str]) -> HashRows:
    """The hashes of each text's words in order, less noise words."""
    return _terms(tokenized(texts, "auto"), _noise_table())


def number_hashes(texts: Sequence[str]) -> HashRows:
    """The hashes of each text's runs of digits, in order."""
    return _numbers(code_points(texts), character_table())


@cache
def _noise_table() -> Hashes:
    tokens = tokenized([*noise.ENGLISH, *noise.KOREAN, *noise.CHINESE], "auto")
    empty_table = np.zeros(1, np.uint64)
    return sparse_hash_table(_terms(tokens, empty_table).values)


@kernel
def _terms(texts: Tokens, noise_table: Hashes) -> HashRows:
    """Words, pairs of touching characters, and characters that are in no pair; less the noise."""
    (tokens, bounds), marks = texts
    terms = np.empty(len(tokens) + 1, np.uint64)
    ends = np.zeros(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        run = 0  # touching characters so far
        for at in range(first, stop):
            term = mix(tokens[at])
            dropped = contains(noise_table, term)
            if marks[at] & ALONE and not dropped:
                run = run + 1 if marks[at] & TOUCHES else 1
                if run > 1:
                    count -= run == 2  # the first character is now part of a pair
                    term = mix(mix(tokens[at - 1]) + tokens[at])
                    dropped = contains(noise_table, term)
            else:
                run = 0
            terms[count] = term
            count += not dropped
        if count == ends[text]:  # nothing but noise: such texts must still differ from each other
            for at in range(first, stop):
                terms[count] = mix(tokens[at])
                count += 1
        ends[text + 1] = count
    return Ragged(terms[:count], ends)


@kernel
def _numbers(texts: CodeRows, table: UInt32s) -> HashRows:
    """Hash each run of digits. `table` is the character table."""
    codes, bounds = texts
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
    return Ragged(hashes[:count], ends)
