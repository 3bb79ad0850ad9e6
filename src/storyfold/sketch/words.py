"""What a text talks about: its words, or character pairs where words are not spaced."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from storyfold.sketch.arrays.dtypes import CharacterTable, Hashes, Lookup
from storyfold.sketch.arrays.hash_sets import contains, sparse_hash_table
from storyfold.sketch.arrays.hashing import mix
from storyfold.sketch.arrays.ragged import CodeRows, HashRows, room_for
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.code_points import EncodedTexts, code_points
from storyfold.sketch.tokens import ALONE, TOUCHES, Tokens, tokenized
from storyfold.text.characters import CODE, DIGIT, character_table
from storyfold.text.languages import noise


def word_hashes(texts: Sequence[str] | EncodedTexts, fold: str = "standard") -> HashRows:
    """The hashes of each text's words in order, less noise words."""
    return _terms(tokenized(texts, "auto", fold, marked=True), _noise_table())


def number_hashes(texts: Sequence[str]) -> HashRows:
    """The hashes of each text's runs of digits, in order."""
    codes = code_points(texts)
    numbers = room_for(len(texts), len(codes.values), np.uint64)
    _hash_numbers(codes, character_table(), numbers)
    return numbers.trimmed()


@cache
def _noise_table() -> Hashes:
    tokens = tokenized([*noise.ENGLISH, *noise.KOREAN, *noise.CHINESE], "auto", marked=True)
    empty_table = np.zeros(1, np.uint64)
    return sparse_hash_table(_terms(tokens, empty_table).values)


def _terms(tokens: Tokens, noise_table: Hashes) -> HashRows:
    terms = room_for(tokens.hashes.row_count, len(tokens.hashes.values) + 1, np.uint64)
    _hash_terms(tokens, noise_table, terms)
    return terms.trimmed()


@kernel
def _hash_terms(texts: Tokens, noise_table: Lookup[Hashes], out: HashRows) -> None:
    """Words, pairs of touching characters, and characters that are in no pair; less the noise."""
    (tokens, bounds), marks = texts
    terms, ends = out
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


@kernel
def _hash_numbers(texts: CodeRows, table: CharacterTable, out: HashRows) -> None:
    """Hash each run of digits."""
    codes, bounds = texts
    hashes, ends = out
    count = 0
    for text in range(len(bounds) - 1):
        state = np.uint64(0)
        for code in codes[bounds[text] : bounds[text + 1]]:
            if table[code] & DIGIT:
                count += state == 0
                hashes[count - 1] = state = mix(state + np.uint64(table[code] & CODE))
            else:
                state = np.uint64(0)
        ends[text + 1] = count
