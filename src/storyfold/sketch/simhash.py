"""Weighted SimHash, and the blocks by which near fingerprints are found."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from numbers import Integral
from typing import Annotated, Any, NamedTuple, SupportsInt, cast

import numpy as np
from numpy.typing import NDArray

from storyfold.errors import InputError, one_of
from storyfold.sketch.arrays.dtypes import Cost, Float64s, Hashes, Int64s, Matrix, UInt64s
from storyfold.sketch.arrays.hash_sets import deduplicated
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import HashRows, Ragged
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.checking import Text, checked_texts
from storyfold.sketch.inputs.texts import Chunk, StringChunk, Texts, Token, are_own_tokens
from storyfold.sketch.tokens import FOLDS, hash_own_tokens, token_as_string
from storyfold.sketch.words import word_hashes

BITS = 64
MOST_DISTANCE = 31
_WEIGHT_SCALE = 16  # a string's weights are whole numbers, so that sums are exact on every machine


class SimHashes(NamedTuple):
    """One entry for each text."""

    fingerprints: UInt64s
    sizes: Int64s  # the number of distinct terms behind the fingerprint


def simhash(
    texts: Iterable[Text | Mapping[str, float]], *, fold: str = "standard"
) -> NDArray[np.uint64]:
    """Make a 64-bit SimHash fingerprint of each text.

    A string's terms are its words (character pairs in Korean, Chinese and Japanese) less noise
    words, weighted by the square root of their count. A list of the caller's own tokens is weighted
    the same way, and a {token: weight} mapping is taken as it is.

    Args:
        texts: All strings, or else lists and mappings of tokens. None or NaN is an empty text.
        fold: Which differences between strings are ignored. "light": letter case, spacing and
            width. "standard": also punctuation and symbols. "spelling": also accents, vowel
            marks and the two scripts of Chinese.

    Returns:
        An array of shape (len(texts),), with 0 for an empty text.

    Raises:
        InputError: `fold` is unknown, `texts` is not a list of texts of one kind, a token is neither
            a string nor bytes, or a weight is not a finite number of 0 or more.
    """
    one_of("fold", fold, FOLDS)
    return simhashes_of(checked_texts(texts, checks_weights=True), fold).fingerprints


def simhashes_of(texts: Texts, fold: str) -> SimHashes:
    """Fingerprint texts that have been checked, on several threads."""
    return texts.reduced(lambda chunk: _simhashes_of_chunk(chunk, fold), "Signing")


def hamming(a: SupportsInt, b: SupportsInt) -> int:
    """Count the bits in which two SimHash fingerprints differ.

    Args:
        a: One value of what `simhash` gave. It may be signed, as SQL stores 64 bits.
        b: Another.

    Returns:
        Their Hamming distance, from 0 to 64.

    Raises:
        InputError: Either is not a whole number of 64 bits.
    """
    return (as_fingerprint(a) ^ as_fingerprint(b)).bit_count()


def as_fingerprint(value: object) -> int:
    """Check a fingerprint and give it unsigned. SQL stores 64 bits with a sign."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, Integral) or not -(2**63) <= int(value) < 2**64:
        raise InputError(
            f"{value!r:.40} is no SimHash fingerprint. Make one with simhash([text])[0]."
        )
    return int(value) % 2**64


def block_keys(fingerprints: UInt64s, distance: int) -> Hashes:
    """Keys of shape (fingerprints, distance + 1), one for each block of bits.

    Two fingerprints within the distance have at least one block, and so one key, in common.
    """
    blocks = distance + 1
    cuts = [BITS * block // blocks for block in range(blocks + 1)]
    masks = np.array([2**stop - 2**start for start, stop in pairwise(cuts)], np.uint64)
    blocks_of_bits: Any = (fingerprints[:, None] & masks) + masks * GOLDEN
    return np.asarray(mix(blocks_of_bits))  # as plain Python, it takes arrays too


def _simhashes_of_chunk(texts: Chunk, fold: str) -> SimHashes:
    if are_own_tokens(texts):
        return _of_own_tokens(texts)
    return _of_strings(cast(StringChunk, texts), fold)


def _of_strings(texts: StringChunk, fold: str) -> SimHashes:
    terms, places = deduplicated(word_hashes(texts, fold))
    counts = np.bincount(places)
    weights = np.floor(_WEIGHT_SCALE * np.sqrt(counts))
    return SimHashes(fingerprints_of(terms, weights), terms.sizes)


def _of_own_tokens(texts: Sequence[Collection[Token]]) -> SimHashes:
    mappings = [_weighted(text) for text in texts]
    terms = hash_own_tokens(mappings)
    pairs = chain.from_iterable(mapping.items() for mapping in mappings)
    weights = np.array([_checked_weight(token, weight) for token, weight in pairs], np.float64)
    # A sum of floats depends on its order, which must not be the mapping's.
    order = np.lexsort((terms.values, terms.value_rows))
    in_order = Ragged(terms.values[order], terms.bounds)
    return SimHashes(fingerprints_of(in_order, weights[order]), terms.sizes)


def _weighted(tokens: Collection[Token]) -> Mapping[Token, float]:
    if isinstance(tokens, Mapping):
        return tokens
    if not all(isinstance(token, str | bytes) for token in tokens):
        raise InputError(
            "Tokens must be strings or bytes. For (token, weight) pairs, pass dict(pairs)."
        )
    return {token: count**0.5 for token, count in Counter(map(token_as_string, tokens)).items()}


def _checked_weight(token: Token, weight: Any) -> float:
    try:
        if 0 <= weight < np.inf:
            return float(weight)
    except TypeError:
        pass
    raise InputError(f"The weight of {token!r} is {weight!r}. Give a finite number, 0 or more.")


def fingerprints_of(texts: HashRows, weights: Float64s) -> UInt64s:
    """For each row of terms, set each bit for which those that have it outweigh those that lack it.

    `weights` stands beside `texts.values`.
    """
    fingerprints = np.zeros(texts.row_count, np.uint64)
    _set_bits(texts, weights, np.zeros((8, 256)), fingerprints)
    return fingerprints


@kernel
def _set_bits(
    texts: HashRows,
    weights: Float64s,
    totals: Matrix[Float64s],
    fingerprints: Annotated[UInt64s, Cost(2000)],
) -> None:
    """`totals` is for the weight on each value of each byte. It must be all 0, and is left so."""
    terms, bounds = texts
    for text in range(len(fingerprints)):
        for at in range(bounds[text], bounds[text + 1]):
            term, weight = terms[at], weights[at]
            for byte in range(8):
                totals[byte, (term >> np.uint64(8 * byte)) & np.uint64(255)] += weight
        for byte in range(8):
            # The upper half has the top bit set. Weigh it against the lower, then fold them.
            for bit in range(7, -1, -1):
                lower, upper = totals[byte, : 1 << bit], totals[byte, 1 << bit : 2 << bit]
                balance = 0.0
                for at in range(len(lower)):
                    balance += upper[at] - lower[at]
                    lower[at] += upper[at]
                    upper[at] = 0
                fingerprints[text] |= np.uint64(balance > 0) << np.uint64(8 * byte + bit)
            totals[byte, 0] = 0
