"""A story as its counterparts are found by: a vector, with its names and its times."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.meaning.encoders.encoder import Encoder, check_widths, encoded
from storyfold.meaning.names import Names
from storyfold.meaning.samples import StorySample, WeighedText
from storyfold.sketch.arrays.dtypes import Float32s


class Gist(NamedTuple):
    """The first five are those of its `StorySample`."""

    language: str
    size: int
    first: float
    middle: float
    names: Names
    vector: Float32s  # the mean of its texts'
    is_thorough: bool  # it has no texts that were not encoded


class GistMaker:
    """It encodes no text twice, and so holds every vector that it has made."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._known: dict[str, Float32s] = {}

    def quick(self, samples: Sequence[StorySample]) -> list[Gist]:
        """By their headlines alone, which they must have."""
        vectors = self.vectors([each.headline for each in samples], "Encoding headlines")
        return [
            _gist(sample, vector, is_thorough=not sample.more)
            for sample, vector in zip(samples, vectors, strict=True)
        ]

    def thorough(self, samples: Sequence[StorySample]) -> list[Gist]:
        """By all their texts."""
        texts = [[WeighedText(each.headline, 1), *each.more] for each in samples]
        self.vectors([each.text for own in texts for each in own], "Encoding likely counterparts")
        gists = []
        for sample, own in zip(samples, texts, strict=True):
            vectors = [self._known[each.text] for each in own]
            mean = np.average(vectors, axis=0, weights=[each.weight for each in own])
            gists.append(_gist(sample, mean.astype(np.float32), is_thorough=True))
        return gists

    def vectors(self, texts: Sequence[str], stage: str = "Encoding") -> list[Float32s]:
        """Each of length 1. `stage` names the work, for whoever shows progress."""
        if missing := [text for text in texts if text not in self._known]:
            made = encoded(self.encoder, missing, stage)
            check_widths(next(iter(self._known.values()), made), made)
            self._known.update(zip(missing, made, strict=True))
        return [self._known[text] for text in texts]


def _gist(sample: StorySample, vector: Float32s, *, is_thorough: bool) -> Gist:
    return Gist(
        language=sample.language,
        size=sample.size,
        first=sample.first,
        middle=sample.middle,
        names=sample.names,
        vector=vector,
        is_thorough=is_thorough,
    )
