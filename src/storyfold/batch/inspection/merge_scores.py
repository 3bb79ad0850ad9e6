"""A linker's scores and merges, in words. Its rows are articles, or stories."""

import math
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools
from storyfold.stories.linkage.linker import Linker
from storyfold.stories.linkage.scoring import ScoreFactors

_NOTABLE_FACTOR = 0.005  # from 1; one that is nearer would be shown as 1.00
_REASONS = {  # for each of the ScoreFactors but the wording
    "time": "the time between them",
    "size": "their sizes",
    "breadth": "how few or many words they share",
    "form": "a filled-in form about another subject",
    "language": "being in two languages",
    "outlet": "coming from one outlet",
    "focus": "how little a group's own stories have in common",
}


class TwoGroups(NamedTuple):
    """The rows that are with the first row and with the second, each marked among all rows."""

    first: Bools
    second: Bools

    @property
    def are_single_rows(self) -> bool:
        return bool(self.first.sum() == self.second.sum() == 1)


def _by_reason(factors: ScoreFactors) -> dict[str, float]:
    return {reason: getattr(factors, name) for name, reason in _REASONS.items()}


def obstacle(factors: ScoreFactors) -> str:
    """Name the lowest factor, if the score would reach 1 without those under 1."""
    by_reason = _by_reason(factors)
    without_losses = factors.wording * math.prod(max(factor, 1) for factor in by_reason.values())
    if without_losses < 1:
        return "their words are too unlike"
    lowest = min(by_reason, key=lambda reason: by_reason[reason])
    return f"their words are alike, but they lose too much for {lowest}"


def as_product(factors: ScoreFactors) -> str:
    """Write a score out, with the factors that make a difference to it."""
    # Rounded down, so that a score under the bar is not shown as 1.
    score = math.floor(math.prod(factors) * 100 + 1e-6) / 100
    notable = [
        f"{factor:.2f} for {reason}"
        for reason, factor in _by_reason(factors).items()
        if abs(factor - 1) >= _NOTABLE_FACTOR
    ]
    if not notable:
        return f"{score:.2f}"
    return f"{score:.2f} = {factors.wording:.2f} for their words × {' × '.join(notable)}"


def last_apart(rows: list[int], linker: Linker) -> TwoGroups:
    """Catch the two rows' groups just before the merge that joined them."""
    for labels, merges in linker.rounds:
        labels_in = {label: [label] for label in np.unique(labels).tolist()}
        first, second = labels[rows].tolist()
        for survivor, absorbed in merges.tolist():
            if {survivor, absorbed} == {first, second}:
                return TwoGroups(
                    np.isin(labels, labels_in[first]), np.isin(labels, labels_in[second])
                )
            labels_in[survivor] += labels_in.pop(absorbed)
            if first == absorbed:
                first = survivor
            if second == absorbed:
                second = survivor
    raise AssertionError("no merge joined two rows of one group")
