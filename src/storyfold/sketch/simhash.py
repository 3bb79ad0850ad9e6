"""Weighted SimHash, and the blocks by which near fingerprints are found."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

from storyfold.errors import InputError
from storyfold.sketch.hash_sets import places_of
from storyfold.sketch.inputs import Checked, Text, are_strings, checked
from storyfold.sketch.kernel import GOLDEN, Array, in_chunks, kernel, mix
from storyfold.sketch.tokens import hashed
from storyfold.sketch.words import words

MOST_DISTANCE = 31


def simhash(texts: Iterable[Text | Mapping[str, float]]) -> NDArray[np.uint64]:
    """A 64-bit fingerprint for each text; 0 for an empty one.

    A string's terms are its words (character pairs in Korean, Chinese and Japanese) less noise
    words, weighted by the square root of their count. A list of the caller's own tokens is weighted
    the same way, and a {token: weight} mapping is taken as it is.
    """
    return fingerprints_and_sizes(checked(texts))[0]


def fingerprints_and_sizes(texts: Sequence[Checked]) -> tuple[Array, Array]:
    """The fingerprints, and the number of distinct terms behind each."""
    fingerprints, sizes = zip(*in_chunks(_chunk, texts, "Signing"), strict=True)
    return np.concatenate(fingerprints), np.concatenate(sizes)


def hamming(a: SupportsInt, b: SupportsInt) -> int:
    """The number of bits in which two SimHash fingerprints differ."""
    return (as_fingerprint(a) ^ as_fingerprint(b)).bit_count()


def as_fingerprint(value: object) -> int:
    """Signed values are taken too: that is how SQL stores 64 bits."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, Integral) or not -(2**63) <= int(value) < 2**64:
        raise InputError(
            f"{value!r:.40} is no SimHash fingerprint. Make one with simhash([text])[0]."
        )
    return int(value) % 2**64


def block_keys(fingerprints: Array, distance: int) -> Array:
    """Keys of `distance + 1` blocks of bits. Fingerprints within the distance share at least one."""
    cuts = [64 * block // (distance + 1) for block in range(distance + 2)]
    masks = np.array([2**stop - 2**start for start, stop in pairwise(cuts)], np.uint64)
    return _block_keys(fingerprints, masks)


def _chunk(texts: Sequence[Checked]) -> tuple[Array, Array]:
    if are_strings(texts):
        terms, bounds, places = places_of(*words(texts))
        # Whole numbers, so that the sums are exact on every machine.
        weights = np.sqrt(np.bincount(places) * 256.0).astype(np.int32)
    else:
        terms, bounds, weights = _own_terms(texts)
    return combine(terms, bounds, weights), np.diff(bounds)


def _own_terms(texts: Sequence[Collection[str]]) -> tuple[Array, Array, Array]:
    mappings = [
        text if isinstance(text, Mapping) else {t: n**0.5 for t, n in _counts(text).items()}
        for text in texts
    ]
    terms = hashed(mappings)
    weights = np.array([_weight(*pair) for text in mappings for pair in text.items()], np.float64)
    # A sum of floats depends on its order, which must not be the mapping's.
    order = np.lexsort((terms.values, terms.owners))
    return terms.values[order], terms.bounds, weights[order]


def _counts(tokens: Collection[str]) -> Counter[str]:
    if all(isinstance(token, str) for token in tokens):
        return Counter(tokens)
    raise InputError("Tokens must be strings. For (token, weight) pairs, pass dict(pairs).")


def _weight(token: str, weight: Any) -> float:
    try:
        if 0 <= weight < np.inf:
            return float(weight)
    except TypeError:
        pass
    raise InputError(f"The weight of {token!r} is {weight!r}. Give a finite number, 0 or more.")


@kernel
def combine(terms: Array, bounds: Array, weights: Array) -> Array:
    """Set each bit for which the terms that have it outweigh the terms that lack it."""
    fingerprints = np.zeros(len(bounds) - 1, np.uint64)
    totals = np.empty((8, 256), weights.dtype)  # the weight on each value of each byte
    for text in range(len(fingerprints)):
        totals[:] = 0
        for at in range(bounds[text], bounds[text + 1]):
            term, weight = terms[at], weights[at]
            for byte in range(8):
                totals[byte, (term >> np.uint64(8 * byte)) & np.uint64(255)] += weight
        for byte in range(8):
            # The upper half has the top bit set. Weigh it against the lower, then fold them.
            for bit in range(7, -1, -1):
                lower, upper = totals[byte, : 1 << bit], totals[byte, 1 << bit : 2 << bit]
                balance = 0
                for at in range(len(lower)):
                    balance += upper[at] - lower[at]
                    lower[at] += upper[at]
                fingerprints[text] |= np.uint64(balance > 0) << np.uint64(8 * byte + bit)
    return fingerprints


@kernel
def _block_keys(fingerprints: Array, masks: Array) -> Array:
    keys = np.empty((len(fingerprints), len(masks)), np.uint64)
    for row in range(len(fingerprints)):
        for block in range(len(masks)):
            keys[row, block] = mix((fingerprints[row] & masks[block]) + masks[block] * GOLDEN)
    return keys
