"""Copies among any texts, by plain Jaccard similarity or by SimHash distance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from storyfold.copies import originals
from storyfold.copies.buckets import shared_keys
from storyfold.copies.originals import Copies, Rule
from storyfold.errors import InputError, one_of, share, warn, whole_number
from storyfold.sketch import minhash, simhash
from storyfold.sketch.hash_sets import digests, distinct
from storyfold.sketch.inputs import Checked, Text, checked
from storyfold.sketch.kernel import Array, in_chunks
from storyfold.sketch.ragged import Ragged, of_matrix, stacked
from storyfold.sketch.shingles import Shingler

Value = TypeVar("Value")

METHODS = ("minhash", "simhash")
_SLOTS = 128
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

    With "minhash", a copy has an exact Jaccard similarity of at least `threshold` (0.8) to its
    original, on shingles as in `minhash`. With "simhash", its fingerprint is within `distance` (3)
    bits, and its similarity is the share of equal bits. Empty texts match nothing.
    """
    chosen = method_of(
        method, threshold=threshold, distance=distance, unit=unit, shingle_size=shingle_size
    )
    found = chosen.copies(checked(texts))
    warn_of_bounds(int(found.bounded.sum()))
    return found


@dataclass(frozen=True)
class Method:
    """SimHash if it has a distance, else MinHash."""

    threshold: float = 0.8
    shingler: Shingler = field(default_factory=Shingler)
    distance: int | None = None

    def copies(self, texts: Sequence[Checked]) -> Copies:
        every_key, contents, sizes = self.keys(texts)
        first, rows = collapsed(contents, sizes)
        keys = shared_keys(of_matrix(every_key[rows]))
        if self.distance is not None:
            _warn_if_short(sizes)
            return spread(originals.by_bits(keys, contents[rows], self.distance), rows, first)
        mated = np.flatnonzero(keys.sizes)
        found = self.compared(keys.take(mated), [texts[row] for row in rows[mated].tolist()])
        return spread(found, rows[mated], first)

    def keys(self, texts: Sequence[Checked]) -> tuple[Array, Array, Array]:
        """For each text its buckets' keys, a hash of its contents, and how many terms or shingles it has."""
        if self.distance is not None:
            fingerprints, sizes = simhash.fingerprints_and_sizes(texts)
            return simhash.block_keys(fingerprints, self.distance), fingerprints, sizes
        bands = minhash.bands_for(self.threshold, _SLOTS)

        def sketched(chunk: Sequence[Checked]) -> tuple[Array, Array, Array]:
            shingles = self.shingler.runs(chunk)
            return (
                minhash.band_keys(minhash.sign(*shingles, _SLOTS), bands),
                digests(*shingles),
                shingles.sizes,
            )

        keys, contents, sizes = map(
            np.concatenate, zip(*in_chunks(sketched, texts, "Signing"), strict=True)
        )
        return keys, contents, sizes

    def compared(self, keys: Ragged, texts: Sequence[Checked], settled: int = 0) -> Copies:
        """The exact check of texts that share keys. The first `settled` are known to be originals."""

        def sketched(chunk: Sequence[Checked]) -> tuple[Array, Ragged]:
            sets = distinct(self.shingler.runs(chunk))
            return minhash.sign(*sets, _SLOTS), sets

        signed, parts = zip(*in_chunks(sketched, texts, "Comparing"), strict=True)
        signatures, sets = np.concatenate(signed), stacked(parts)
        rule = Rule(
            self.threshold, minhash.lowest_estimate(self.threshold, _SLOTS), settled=settled
        )
        return originals.by_shingles(keys, signatures, sets, rule, originals.no_facts(len(texts)))[
            0
        ]


def method_of(
    name: str,
    *,
    threshold: float | None,
    distance: int | None,
    unit: str | None,
    shingle_size: int | None,
) -> Method:
    if one_of("method", name, METHODS) == "simhash":
        _refuse(name, threshold=threshold, unit=unit, shingle_size=shingle_size)
        return Method(distance=whole_number("distance", _or(distance, 3), 0, simhash.MOST_DISTANCE))
    _refuse(name, distance=distance)
    shingler = Shingler(_or(unit, Shingler.unit), _or(shingle_size, Shingler.size))
    return Method(share("threshold", _or(threshold, Method.threshold)), shingler)


def warn_of_bounds(texts: int) -> None:
    if texts:
        warn(
            f"{texts:,} texts had too many near misses to check them all, so a few copies may be "
            "unmarked. Strip the wording that they share, or use a stricter setting."
        )


def _warn_if_short(sizes: Array) -> None:
    if 2 * (short := int(np.sum((sizes > 0) & (sizes < _ENOUGH_TERMS)))) > np.sum(sizes > 0):
        warn(
            f"{short:,} of {len(sizes):,} texts have under {_ENOUGH_TERMS} distinct words, too few "
            "for SimHash to see past a small edit. Use the minhash method for short texts."
        )


def collapsed(contents: Array, sizes: Array) -> tuple[Array, Array]:
    """For each text the first with the same contents, and those firsts less the empty texts."""
    first = np.arange(len(sizes))
    filled = np.flatnonzero(sizes)
    _, leaders, kinds = np.unique(contents[filled], return_index=True, return_inverse=True)
    first[filled] = filled[leaders[kinds]]
    return first, np.sort(filled[leaders])


def spread(found: Copies, rows: Array, first: Array) -> Copies:
    """From the result for some rows to one for all texts: an exact copy fares as its first."""
    whole = originals.all_original(len(first))
    whole.original[rows], whole.similarity[rows] = rows[found.original], found.similarity
    whole.bounded[rows] = found.bounded
    return Copies(whole.original[first], whole.similarity[first], whole.bounded)


def _refuse(method: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{name} does not apply to the {method} method. Leave it out, or change the method."
            )


def _or(value: Value | None, default: Value) -> Value:
    return default if value is None else value
