"""Copies among any texts, by plain Jaccard similarity or by SimHash distance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from storyfold.copies.buckets import shared_keys
from storyfold.copies.by_bits import copies_by_bits
from storyfold.copies.by_shingles import CopyRule, matches_by_shingles
from storyfold.copies.facts import no_facts
from storyfold.copies.originals import Copies, exact_copies
from storyfold.errors import InputError, one_of, share, warn, whole_number
from storyfold.sketch import minhash, simhash
from storyfold.sketch.arrays.dtypes import Hashes, Int64s, UInt32s, UInt64s
from storyfold.sketch.arrays.hash_sets import distinct, row_digests
from storyfold.sketch.arrays.ragged import HashRows, Ragged, concatenated, rows_of_matrix
from storyfold.sketch.arrays.threads import SIGNING_CHUNK, in_chunks
from storyfold.sketch.inputs import CheckedText, Text, checked_texts
from storyfold.sketch.shingles import Shingler

Value = TypeVar("Value")

METHODS = ("minhash", "simhash")
_SLOTS = 128  # of a MinHash signature
_DEFAULT_DISTANCE = 3
_ENOUGH_TERMS = 100  # under this, one changed word often moves a SimHash by more than 3 bits


def dedupe(
    texts: Iterable[Text],
    *,
    method: str = "minhash",
    threshold: float | None = None,
    distance: int | None = None,
    unit: str | None = None,
    shingle_size: int | None = None,
) -> Copies:
    """Point each text at the earliest original that it copies.

    A copy always matches its own original: A like B and B like C never makes C a copy of an unlike
    A. Empty texts match nothing.

    Args:
        texts: All strings, or all lists of the caller's own tokens, the earliest first. None or
            NaN is an empty text.
        method: "minhash" compares shingles exactly, as `jaccard` does. "simhash" compares
            fingerprints, and suits only long texts.
        threshold: For "minhash", the least Jaccard similarity of a copy to its original, above 0
            and at most 1. By default 0.8.
        distance: For "simhash", the most bits in which a copy differs from its original, from 0 to
            31. By default 3.
        unit: For "minhash", what shingles are made of: "word", "char" or "auto", the default.
        shingle_size: For "minhash", the units in a shingle, from 1 to 64. By default 3.

    Returns:
        Each text's original and its similarity to it. With "simhash", that is the share of equal
        bits.

    Raises:
        InputError: An option is out of range or is the other method's, or `texts` is not a list of
            texts of one kind.

    Warns:
        StoryfoldWarning: Some texts had too many near misses to check them all, or most are too
            short for "simhash".
    """
    chosen = method_of(
        method, threshold=threshold, distance=distance, unit=unit, shingle_size=shingle_size
    )
    found = chosen.copies(checked_texts(texts))
    warn_of_bounds(int(found.bounded.sum()))
    return found


class TextKeys(NamedTuple):
    """What is kept of each text to propose its copies."""

    buckets: Hashes  # (texts, bands or blocks): the keys of its buckets
    contents: UInt64s  # equal for exact copies: a hash of its shingles, or its SimHash
    sizes: Int64s  # how many shingles or terms it has


class _SignedSets(NamedTuple):
    """What the exact check needs of each text."""

    signatures: UInt32s  # (texts, _SLOTS)
    sets: HashRows  # each text's distinct shingles


@dataclass(frozen=True)
class DedupeMethod:
    """A way to find copies, with its options: SimHash if it has a distance, else MinHash."""

    threshold: float = 0.8
    shingler: Shingler = field(default_factory=Shingler)
    distance: int | None = None

    def copies(self, texts: Sequence[CheckedText]) -> Copies:
        """Find the copies among texts that are given earliest first."""
        every = self.keys(texts)
        exact = exact_copies(every.contents, every.sizes)
        keys = shared_keys(rows_of_matrix(every.buckets[exact.distinct]))
        if self.distance is not None:
            _warn_if_short(every.sizes)
            found = copies_by_bits(keys, every.contents[exact.distinct], self.distance)
            return exact.for_all_texts(found, exact.distinct)
        proposed = np.flatnonzero(keys.sizes)
        rows = exact.distinct[proposed]
        found = self.compared(keys.take(proposed), [texts[row] for row in rows.tolist()])
        return exact.for_all_texts(found, rows)

    def keys(self, texts: Sequence[CheckedText]) -> TextKeys:
        """Reduce each text to its keys."""
        if self.distance is not None:
            fingerprints, sizes = simhash.simhashes_of(texts)
            return TextKeys(simhash.block_keys(fingerprints, self.distance), fingerprints, sizes)
        bands = minhash.bands_for(self.threshold, _SLOTS)

        def keys_of(chunk: Sequence[CheckedText]) -> TextKeys:
            shingles = self.shingler.runs(chunk)
            buckets = minhash.band_keys(minhash.signatures_of(shingles, _SLOTS), bands)
            return TextKeys(buckets, row_digests(shingles), shingles.sizes)

        return concatenated(in_chunks(keys_of, texts, "Signing", SIGNING_CHUNK))

    def compared(
        self, keys: Ragged[np.int64], texts: Sequence[CheckedText], known_originals: int = 0
    ) -> Copies:
        """Check exactly the texts that share a numbered key. The first may be known originals."""

        def signed(chunk: Sequence[CheckedText]) -> _SignedSets:
            sets = distinct(self.shingler.runs(chunk))
            return _SignedSets(minhash.signatures_of(sets, _SLOTS), sets)

        signatures, sets = concatenated(in_chunks(signed, texts, "Comparing"))
        rule = CopyRule(
            jaccard=self.threshold,
            least_estimate=minhash.lowest_estimate(self.threshold, _SLOTS),
            known_originals=known_originals,
        )
        return matches_by_shingles(keys, signatures, sets, rule, no_facts(len(texts))).copies


def method_of(
    name: str,
    *,
    threshold: float | None,
    distance: int | None,
    unit: str | None,
    shingle_size: int | None,
) -> DedupeMethod:
    """Check the options of `dedupe`, where None stands for the default."""
    if one_of("method", name, METHODS) == "simhash":
        _refuse_if_given(name, threshold=threshold, unit=unit, shingle_size=shingle_size)
        distance = _or_default(distance, _DEFAULT_DISTANCE)
        return DedupeMethod(distance=whole_number("distance", distance, 0, simhash.MOST_DISTANCE))
    _refuse_if_given(name, distance=distance)
    shingler = Shingler(_or_default(unit, Shingler.unit), _or_default(shingle_size, Shingler.size))
    return DedupeMethod(
        share("threshold", _or_default(threshold, DedupeMethod.threshold)), shingler
    )


def warn_of_bounds(texts: int) -> None:
    """Warn if any texts are `bounded`, given how many are."""
    if texts:
        warn(
            f"{texts:,} texts had too many near misses to check them all, so a few copies may be "
            "unmarked. Strip the wording that they share, or use a stricter setting."
        )


def _warn_if_short(sizes: Int64s) -> None:
    filled = sizes[sizes > 0]
    short = np.count_nonzero(filled < _ENOUGH_TERMS)
    if 2 * short > len(filled):
        warn(
            f"{short:,} of {len(sizes):,} texts have under {_ENOUGH_TERMS} distinct words, too few "
            "for SimHash to see past a small edit. Use the minhash method for short texts."
        )


def _refuse_if_given(method: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{name} does not apply to the {method} method. Leave it out, or change the method."
            )


def _or_default(value: Value | None, default: Value) -> Value:
    return default if value is None else value
