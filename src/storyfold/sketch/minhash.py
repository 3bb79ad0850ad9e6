"""MinHash signatures, and the bands by which similar ones are found."""

import math
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from storyfold.errors import InputError, whole_number
from storyfold.sketch.arrays.dtypes import Cost, Hashes, Matrix, UInt32s, UInt64s
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import HashRows
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.checking import Text, checked_texts
from storyfold.sketch.inputs.texts import Chunk
from storyfold.sketch.shingles import Shingler

EMPTY = 0xFFFFFFFF  # every slot of an empty text's signature
MOST_SLOTS = 4096
_RECALL = 0.995  # the share of pairs just at the threshold that share a band
_STANDARD_ERRORS = 4


def minhash(
    texts: Iterable[Text],
    *,
    num_perm: int = 128,
    unit: str = "auto",
    shingle_size: int = 3,
    fold: str = "standard",
) -> NDArray[np.uint32]:
    """Make a MinHash signature of each text.

    Args:
        texts: All strings, which are normalised and cut into shingles, or all lists of the
            caller's own tokens, which are taken as sets. None or NaN is an empty text.
        num_perm: The slots in a signature, from 1 to 4096. More give closer estimates.
        unit: What a string's shingles are made of: "word", "char", or "auto" for characters in
            Korean, Chinese and Japanese and words elsewhere.
        shingle_size: The units in a shingle, from 1 to 64. A shorter text is one shingle.
        fold: Which differences between strings are ignored. "light": letter case, spacing and
            width. "standard": also punctuation and symbols. "spelling": also accents, vowel
            marks and the two scripts of Chinese.

    Returns:
        An array of shape (len(texts), num_perm). An empty text has 0xFFFFFFFF in every slot.

    Raises:
        InputError: An option is out of range, or `texts` is not a list of texts of one kind.
    """
    slots = whole_number("num_perm", num_perm, 1, MOST_SLOTS)
    shingler = Shingler(unit, shingle_size, fold)

    def sign(chunk: Chunk) -> UInt32s:
        return signatures_of(shingler.runs(chunk), slots)

    return np.concatenate(checked_texts(texts).in_chunks(sign, "Signing"))


def estimate_jaccard(a: ArrayLike, b: ArrayLike) -> float:
    """Estimate the Jaccard similarity of two texts from their signatures.

    Args:
        a: One row of what `minhash` gave.
        b: Another, made with the same options.

    Returns:
        The share of slots in which they agree; 0 if either text was empty.

    Raises:
        InputError: Either is not a single signature, or their lengths differ.
    """
    first = as_signatures(a)
    second = as_signatures(b)
    if first.shape != second.shape or len(first) != 1:
        raise InputError(
            f"The signatures have shapes {np.shape(a)} and {np.shape(b)}. "
            "Give two single rows of minhash(), made with the same num_perm."
        )
    return 0.0 if (first == EMPTY).all() else float(np.mean(first == second))


def as_signatures(value: ArrayLike) -> UInt32s:
    """Check one signature or many, and give them as a matrix."""
    try:
        array = np.asarray(value)
    except ValueError:  # rows of unequal length
        array = np.empty(0)
    if not _holds_signatures(array):
        raise InputError(
            f"{value!r:.40} is no MinHash signature. Make one with minhash([text])[0]."
        )
    return np.ascontiguousarray(np.atleast_2d(array), np.uint32)


def _holds_signatures(array: NDArray[Any]) -> bool:
    if array.dtype.kind not in "iu" or array.ndim not in (1, 2) or not array.shape[-1]:
        return False
    return array.dtype == np.uint32 or not ((array < 0) | (array > EMPTY)).any()


def bands_for(threshold: float, slots: int, recall: float = _RECALL) -> int:
    """The fewest bands with which a pair just at the threshold almost surely shares one."""
    for width in range(slots, 1, -1):
        bands = slots // width
        shares_none = (1 - threshold**width) ** bands
        if 1 - shares_none >= recall:
            return bands
    return slots


def lowest_estimate(threshold: float, slots: int) -> float:
    """The estimate below which a pair is too far under the threshold to be so by chance."""
    return threshold - _STANDARD_ERRORS * math.sqrt(threshold * (1 - threshold) / slots)


def signatures_of(texts: HashRows, slots: int) -> UInt32s:
    """From each text's shingles, its signature: an array of shape (texts, slots)."""
    signatures = np.empty((texts.row_count, slots), np.uint32)
    _sign(texts, np.empty(slots, np.uint64), signatures)
    return signatures


def band_keys(signatures: UInt32s, bands: int) -> Hashes:
    """Keys of shape (signatures, bands), equal only for the same band and contents."""
    keys = np.empty((len(signatures), bands), np.uint64)
    _hash_bands(signatures, keys)
    return keys


@kernel
def _sign(
    texts: HashRows, least: UInt64s, signatures: Annotated[Matrix[UInt32s], Cost(25)]
) -> None:
    """Fill in the signatures. `least` has room for each slot: its round above its hash.

    This is fast similarity sketching (Dahlgaard, Knudsen and Thorup, 2017). Each round throws every
    shingle into one slot, and a slot keeps the least hash of the first round that reaches it. A
    long text fills all slots in one round. Unlike densification, this keeps the variance of short
    texts at or under that of classical MinHash.
    """
    shingles, bounds = texts
    slots = len(least)
    unset, low, half = np.uint64(2**64 - 1), np.uint64(EMPTY), np.uint64(32)
    for text in range(len(signatures)):
        own = shingles[bounds[text] : bounds[text + 1]]
        for place in range(slots):
            least[place] = unset
        filled = 0 if len(own) else slots
        for turn in range(2 * slots):
            if filled == slots:
                break
            # After `slots` rounds, each further round aims at one slot, so that all get filled.
            aimed = turn >= slots
            if aimed and least[turn - slots] != unset:
                continue
            salt, rank = np.uint64(turn) * GOLDEN, np.uint64(turn) << half
            for shingle in own:
                hashed = mix(shingle + salt) if turn else shingle
                thrown = ((hashed >> half) * np.uint64(slots)) >> half
                slot = np.uint64(turn - slots) if aimed else thrown
                filled += least[slot] == unset
                least[slot] = min(least[slot], rank | (hashed & low))
        for place in range(slots):
            signatures[text, place] = least[place] & low


@kernel
def _hash_bands(signatures: Matrix[UInt32s], keys: Matrix[Hashes]) -> None:
    """Fill in the keys that `band_keys` gives."""
    bands = keys.shape[1]
    width = signatures.shape[1] // bands
    for row in range(len(signatures)):
        for band in range(bands):
            key = np.uint64(band + 1) * GOLDEN
            for slot in range(band * width, (band + 1) * width):
                key = mix(key ^ np.uint64(signatures[row, slot]))
            keys[row, band] = key
