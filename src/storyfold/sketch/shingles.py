"""Shingles: overlapping runs of tokens, as 64-bit hashes, and their exact Jaccard similarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from storyfold.errors import one_of, whole_number
from storyfold.sketch.arrays.dtypes import Hashes
from storyfold.sketch.arrays.hash_sets import distinct
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import HashRows, concatenated, room_for
from storyfold.sketch.arrays.threads import in_chunks
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.checking import Text, checked_texts
from storyfold.sketch.inputs.texts import CheckedText, Chunk, StringChunk, are_own_tokens
from storyfold.sketch.tokens import FOLDS, UNITS, hash_own_tokens, tokenized

LONGEST_SHINGLE = 64  # tokens


@dataclass(frozen=True)
class Shingler:
    """A way to cut texts into shingles."""

    unit: str = "auto"  # what a token is: one of UNITS
    size: int = 3  # tokens to a shingle
    fold: str = "standard"  # which differences are ignored: one of FOLDS

    def __post_init__(self) -> None:
        one_of("unit", self.unit, UNITS)
        size = whole_number("shingle_size", self.size, 1, LONGEST_SHINGLE)
        object.__setattr__(self, "size", size)  # the kernels take no 3.0
        one_of("fold", self.fold, FOLDS)

    def runs(self, texts: Chunk) -> HashRows:
        """Each text's shingles in order, with repeats. A caller's own tokens are the shingles."""
        if are_own_tokens(texts):
            return hash_own_tokens(texts)
        tokens = tokenized(cast(StringChunk, texts), self.unit, self.fold).hashes
        shingles = room_for(tokens.row_count, len(tokens.values), np.uint64)
        _slide(tokens, self.size, shingles)
        return shingles.trimmed()

    def sets(self, texts: Sequence[CheckedText]) -> HashRows:
        """Each text's distinct shingles."""
        return concatenated(in_chunks(lambda chunk: distinct(self.runs(chunk)), texts, "Comparing"))


def jaccard(
    a: Text, b: Text, *, unit: str = "auto", shingle_size: int = 3, fold: str = "standard"
) -> float:
    """Compute the exact Jaccard similarity of two texts, on the shingles that `dedupe` uses.

    Args:
        a: A string, a list of the caller's own tokens, which is taken as a set, or None for an
            empty text.
        b: Another, of the same kind.
        unit: What a string's shingles are made of: "word", "char", or "auto" for characters in
            Korean, Chinese and Japanese and words elsewhere.
        shingle_size: The units in a shingle, from 1 to 64. A shorter text is one shingle.
        fold: Which differences between strings are ignored. "light": letter case, spacing and
            width. "standard": also punctuation and symbols. "spelling": also accents, vowel
            marks and the two scripts of Chinese.

    Returns:
        The share of their distinct shingles that both have. An empty text is like nothing, so it
        gives 0.

    Raises:
        InputError: An option is out of range, a text is of another type, or one is a string and
            the other a list of tokens.
    """
    both = checked_texts([a, b]).fetch(np.arange(2))
    sets = distinct(Shingler(unit, shingle_size, fold).runs(both))
    shared = shared_count(sets.row(0), sets.row(1))
    return shared / (len(sets.values) - shared) if shared else 0.0


def shared_count(a: Hashes, b: Hashes) -> int:
    """The number of hashes that are in both of two sets."""
    return len(np.intersect1d(a, b, assume_unique=True))


@kernel
def _slide(texts: HashRows, size: int, runs: HashRows) -> None:
    """From each text's tokens, a hash of every run of `size` of them."""
    tokens, bounds = texts
    shingles, ends = runs
    for text in range(len(bounds) - 1):
        own = tokens[bounds[text] : bounds[text + 1]]
        width = min(size, len(own))  # a text shorter than a shingle is one shingle
        count = len(own) - width + 1 if width else 0
        out = shingles[ends[text] : ends[text] + count]
        for at in range(count):
            out[at] = own[at]
        for step in range(1, width):
            later = own[step:]
            for at in range(count):
                out[at] = (out[at] ^ (out[at] >> np.uint64(29))) * GOLDEN + later[at]
        for at in range(count):
            out[at] = mix(out[at])
        ends[text + 1] = ends[text] + count
