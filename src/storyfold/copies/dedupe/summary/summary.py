"""A result in a few lines: how many copies, the largest families, and pairs near the threshold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.copies.dedupe.summary.differences import differences_between, opening_of
from storyfold.copies.dedupe.summary.examples import SHOWN, Example
from storyfold.copies.originals import Originals
from storyfold.plurals import counted
from storyfold.sketch.inputs.texts import Texts
from storyfold.sketch.simhash import BITS

Naming = Callable[[int], str]  # from a text's position to what the user knows it by


class Family(NamedTuple):
    """An original with its copies."""

    original: int
    size: int
    opening: str


@dataclass(frozen=True)
class Summary:
    """All that is told of a result, so that the texts need not be kept."""

    method: DedupeMethod
    texts: int
    empty: int
    copies: int
    reference_copies: int | None  # of those; None without a reference
    copies_by_level: dict[float, int]  # about how many there would be, by their least similarity
    families: list[Family]
    weakest: list[Example]
    near_misses: list[Example]

    def by_positions(self) -> str:
        """All its lines, for the library."""
        return "\n".join([self.counts(), *self.details(lambda position: f"text {position}")])

    def counts(self) -> str:
        """The first line, which is enough on its own."""
        originals = counted(self.texts - self.copies, "original")
        copies = counted(self.copies, "copy", "copies")
        line = f"{counted(self.texts, 'text')}: {originals} and {copies}"
        if self.reference_copies is not None:
            line += f", {self.reference_copies:,} of them of the reference"
        return f"{line}."

    def details(self, name_of: Naming) -> Iterator[str]:
        """The lines after that."""
        if self.empty:
            yield f"The originals include {counted(self.empty, 'empty text')}."
        if self.copies:
            levels = self.copies_by_level.items()
            counts = ", ".join(f"{count:,} at {self._level(level)}" for level, count in levels)
            measure = "threshold" if self.method.distance is None else "distance"
            yield f"Copies by {measure}, roughly: {counts}."
        if self.families:
            yield "The largest families:"
            width = len(f"{self.families[0].size:,}")
            for original, size, opening in self.families:
                yield f"  {size:{width},} × {name_of(original)}: {opening}"
        if self.weakest:
            yield "The least alike copies, with [-what is cut-] and {+what is added+}:"
            yield from self._pairs(self.weakest, name_of)
        if self.near_misses:
            yield "Just under the threshold, and so kept:"
            yield from self._pairs(self.near_misses, name_of)

    def _level(self, similarity: float) -> str:
        if self.method.distance is None:
            return f"{similarity:g}"
        return f"{round(BITS * (1 - similarity))} bits"

    def _pairs(self, examples: list[Example], name_of: Naming) -> Iterator[str]:
        signs_count = self.method.shingler.fold == "light"
        for position, other, similarity, text, other_text in examples:
            other_name = other if isinstance(other, str) else name_of(other)
            shown = similarity
            if self.method.distance is None:  # rounded down, so that no miss seems to be a copy
                shown = int(similarity * 1000 + 1e-9) / 1000
            yield f"  {self._level(shown)}, {other_name} and {name_of(position)}:"
            for line in differences_between(other_text, text, signs_count=signs_count):
                yield f"    {line}"


def largest_families(found: Originals, texts: Texts) -> list[Family]:
    sizes = np.bincount(found.original)
    originals = np.flatnonzero(sizes > 1)
    largest = originals[np.argsort(-sizes[originals], kind="stable")[:SHOWN]]
    return [Family(at, int(sizes[at]), opening_of(texts.one(at))) for at in largest.tolist()]
