"""Why two rows are, or are not, copies: the rule that decided."""

from collections.abc import Iterator
from typing import NamedTuple

from storyfold.batch.inspection.findings import Finding, RowPair
from storyfold.copies.reprints import (
    FEWEST_BODY_SHINGLES,
    HEADLINE_SECONDS,
    REPRINT_RULE,
    REPRINT_SHINGLER,
)
from storyfold.sketch.shingles import shared_count
from storyfold.sketch.simhash import hamming, simhash

_HOUR = 3600


class _Overlap(NamedTuple):
    """How much of their cleaned text two rows share."""

    of_titles: bool  # since one is a bare headline; else of their bodies
    jaccard: float
    containment: float  # of the shorter text in the longer
    fewest_shingles: int
    hamming_distance: int


def on_copies(pair: RowPair) -> Iterator[Finding]:
    overlap = _overlap_of(pair)
    compared = "titles" if overlap.of_titles else "bodies"
    yield Finding("Copies", _verdict(pair, overlap))
    yield Finding(
        "  Jaccard",
        f"{overlap.jaccard:.2f} of the cleaned {compared} (a copy from {REPRINT_RULE.jaccard})",
    )
    yield Finding(
        "  Containment",
        f"{overlap.containment:.2f} of the shorter (a copy from {REPRINT_RULE.containment})",
    )
    yield Finding("  Hamming distance", f"{overlap.hamming_distance} of 64 bits")


def _overlap_of(pair: RowPair) -> _Overlap:
    texts = pair.grouping.texts
    has_bare_headline = bool((texts.samples.sizes[pair.rows] < FEWEST_BODY_SHINGLES).any())
    column = texts.titles if has_bare_headline else texts.bodies
    compared = column[pair.rows].tolist()
    shingles = REPRINT_SHINGLER.sets(compared)
    shared = shared_count(shingles.row(0), shingles.row(1))
    in_either = len(shingles.values) - shared
    fewest = int(shingles.sizes.min())
    return _Overlap(
        of_titles=has_bare_headline,
        jaccard=shared / max(in_either, 1),
        containment=shared / max(fewest, 1),
        fewest_shingles=fewest,
        hamming_distance=int(hamming(*simhash(compared))),
    )


def _verdict(pair: RowPair, overlap: _Overlap) -> str:
    originals = pair.grouping.places.originals[pair.rows].tolist()
    first_original, second_original = originals
    if first_original == second_original:
        return _on_original(pair, first_original)
    if overlap.of_titles:
        hours = HEADLINE_SECONDS // _HOUR
        return f"no: a bare headline copies only an equal bare headline within {hours} hours"
    if overlap.jaccard < REPRINT_RULE.jaccard and overlap.containment < REPRINT_RULE.containment:
        return "no: they share too little text"
    if pair.seconds_apart > pair.settings.horizon:
        return "no: they are more than three windows apart"
    if (
        overlap.fewest_shingles < REPRINT_RULE.long_enough
        and overlap.jaccard < REPRINT_RULE.containment
    ):
        return f"no: so short a text needs a Jaccard similarity of {REPRINT_RULE.containment}"
    if originals != pair.rows:
        return "no: one already copies another article, and copies do not chain"
    return "no: the wording is alike, but they name other subjects or numbers"


def _on_original(pair: RowPair, original: int) -> str:
    """Name the original of both rows, and say why if neither time nor order made it that."""
    texts = pair.grouping.texts
    verdict = f"yes; the original is {texts.ids[original]}"
    upper_row = min(pair.rows)
    was_published_earlier = texts.times[original] < texts.times[upper_row]
    if original > upper_row and not was_published_earlier:
        verdict += ", by a credit or an exclusive tag"
    return verdict
