"""The two ways to tell a copy, plain Jaccard similarity and SimHash distance, with their options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from storyfold.copies.by_shingles import CopyRule, Matches, matches_by_shingles
from storyfold.copies.facts import no_facts
from storyfold.errors import InputError, one_of, share, whole_number
from storyfold.sketch import minhash, simhash
from storyfold.sketch.arrays.dtypes import Hashes, Int64s, UInt32s, UInt64s
from storyfold.sketch.arrays.hash_sets import distinct, row_digests
from storyfold.sketch.arrays.ragged import HashRows, Ragged, concatenated
from storyfold.sketch.inputs.texts import Chunk, Texts
from storyfold.sketch.shingles import Shingler

Value = TypeVar("Value")

METHODS = ("minhash", "simhash")
SLOTS = 128  # of a MinHash signature
TEXT_COST = 96  # shingles' worth of signature and keys
_DEFAULT_DISTANCE = 3


class TextKeys(NamedTuple):
    """What is kept of each text to propose its copies."""

    buckets: Hashes  # (texts, bands or blocks): the keys of its buckets
    contents: UInt64s  # equal for exact copies: a hash of its shingles, or its SimHash
    sizes: Int64s  # how many shingles or terms it has


class SignedSets(NamedTuple):
    """What the exact check needs of each text."""

    signatures: UInt32s  # (texts, SLOTS)
    sets: HashRows  # each text's distinct shingles


@dataclass(frozen=True)
class DedupeMethod:
    """A way to find copies, with its options: SimHash if it has a distance, else MinHash."""

    threshold: float = 0.8
    shingler: Shingler = field(default_factory=Shingler)  # for SimHash, only its fold counts
    distance: int | None = None

    @property
    def rule(self) -> CopyRule:
        """For MinHash."""
        return CopyRule(self.threshold, minhash.lowest_estimate(self.threshold, SLOTS))

    @property
    def least_similarity(self) -> float:
        """Of a copy. For SimHash, it is a share of equal bits."""
        return self.threshold if self.distance is None else 1 - self.distance / simhash.BITS

    @property
    def options(self) -> dict[str, object]:
        """As `dedupe` takes them."""
        fold = self.shingler.fold
        if self.distance is not None:
            return {"method": "simhash", "distance": self.distance, "fold": fold}
        return {
            "method": "minhash",
            "threshold": self.threshold,
            "unit": self.shingler.unit,
            "shingle_size": int(self.shingler.size),
            "fold": fold,
        }

    def keys(self, texts: Texts) -> TextKeys:
        """Reduce each text to its keys."""
        if self.distance is not None:
            fingerprints, sizes = simhash.simhashes_of(texts, self.shingler.fold)
            return TextKeys(simhash.block_keys(fingerprints, self.distance), fingerprints, sizes)
        bands = minhash.bands_for(self.threshold, SLOTS)

        def keys_of(chunk: Chunk) -> TextKeys:
            shingles = self.shingler.runs(chunk)
            buckets = minhash.band_keys(minhash.signatures_of(shingles, SLOTS), bands)
            return TextKeys(buckets, row_digests(shingles), shingles.sizes)

        return texts.reduced(keys_of, "Signing")

    def signed(self, parts: Sequence[Texts]) -> SignedSets:
        """Fetch the parts' texts in turn, for an exact check."""

        def of_chunk(chunk: Chunk) -> SignedSets:
            sets = distinct(self.shingler.runs(chunk))
            return SignedSets(minhash.signatures_of(sets, SLOTS), sets)

        return concatenated(
            [chunk for texts in parts for chunk in texts.in_chunks(of_chunk, "Comparing")]
        )

    def compared(self, keys: Ragged[np.int64], texts: Texts, rule: CopyRule) -> Matches:
        """Check exactly the texts that share a numbered key."""
        signatures, sets = self.signed([texts])
        return matches_by_shingles(keys, signatures, sets, rule, no_facts(keys.row_count))


def method_of(
    name: str,
    *,
    threshold: float | None,
    distance: int | None,
    unit: str | None,
    shingle_size: int | None,
    fold: str,
) -> DedupeMethod:
    """Check the options of `dedupe`, where None stands for the default."""
    if one_of("method", name, METHODS) == "simhash":
        _refuse_if_given(name, threshold=threshold, unit=unit, shingle_size=shingle_size)
        distance = _or_default(distance, _DEFAULT_DISTANCE)
        return DedupeMethod(
            shingler=Shingler(fold=fold),
            distance=whole_number("distance", distance, 0, simhash.MOST_DISTANCE),
        )
    _refuse_if_given(name, distance=distance)
    shingler = Shingler(
        _or_default(unit, Shingler.unit), _or_default(shingle_size, Shingler.size), fold
    )
    return DedupeMethod(
        share("threshold", _or_default(threshold, DedupeMethod.threshold)), shingler
    )


def _refuse_if_given(method: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{name} does not apply to the {method} method. Leave it out, or change the method."
            )


def _or_default(value: Value | None, default: Value) -> Value:
    return default if value is None else value
