"""Shingles: overlapping runs of tokens, as 64-bit hashes, and their exact Jaccard similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from storyfold.errors import one_of, whole_number
from storyfold.sketch.hash_sets import distinct
from storyfold.sketch.inputs import Checked, Text, are_strings, checked
from storyfold.sketch.kernel import GOLDEN, Array, in_chunks, kernel, mix
from storyfold.sketch.ragged import Ragged, stacked
from storyfold.sketch.tokens import UNITS, hashed, split


@dataclass(frozen=True)
class Shingler:
    unit: str = "auto"
    size: int = 3

    def __post_init__(self) -> None:
        one_of("unit", self.unit, UNITS)
        whole_number("shingle_size", self.size, 1, 64)

    def runs(self, texts: Sequence[Checked]) -> Ragged:
        """Each text's shingles in order, with repeats. A caller's own tokens are the shingles."""
        if not are_strings(texts):
            return hashed(texts)
        tokens, _ = split(texts, self.unit)
        return Ragged(*_slide(*tokens, int(self.size)))

    def sets(self, texts: Sequence[Checked]) -> Ragged:
        """Each text's distinct shingles."""
        return stacked(in_chunks(lambda chunk: distinct(self.runs(chunk)), texts, "Comparing"))


def jaccard(a: Text, b: Text, *, unit: str = "auto", shingle_size: int = 3) -> float:
    """The exact Jaccard similarity of two texts, on the shingles that `dedupe` uses.

    Two token lists are compared as sets. An empty text is like nothing, so it gives 0.
    """
    sets = Shingler(unit, shingle_size).sets(checked([a, b]))
    shared = shared_count(sets.row(0), sets.row(1))
    return shared / (len(sets.values) - shared) if shared else 0.0


def shared_count(a: Array, b: Array) -> int:
    return len(np.intersect1d(a, b, assume_unique=True))


@kernel
def _slide(tokens: Array, bounds: Array, size: int) -> tuple[Array, Array]:
    shingles = np.empty(len(tokens), np.uint64)
    ends = np.zeros(len(bounds), np.int64)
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
    return shingles[: ends[-1]], ends
