"""The usual measures of how well a grouping agrees with labels."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple


class Agreement(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


class Scores(NamedTuple):
    bcubed: Agreement
    pairwise: Agreement
    nmi: float  # normalised by the mean of the two entropies
    ari: float


class _RowCounts(NamedTuple):
    """How many rows there are in all, with each label, in each story, and with each of both."""

    rows: int
    by_label: Counter[Hashable]
    by_story: Counter[Hashable]
    by_both: Counter[tuple[Hashable, Hashable]]


class _PairCounts(NamedTuple):
    """How many pairs of rows there are in all, with one label, in one story, and with both."""

    every: int
    wanted: int
    made: int
    right: int


def scored(labels: Sequence[Hashable], stories: Sequence[Hashable]) -> Scores:
    """Score each row's story against its label. There must be at least one row."""
    counts = _RowCounts(
        rows=len(labels),
        by_label=Counter(labels),
        by_story=Counter(stories),
        by_both=Counter(zip(labels, stories, strict=True)),
    )
    pairs = _PairCounts(
        every=_pairs_within([counts.rows]),
        wanted=_pairs_within(counts.by_label.values()),
        made=_pairs_within(counts.by_story.values()),
        right=_pairs_within(counts.by_both.values()),
    )
    return Scores(
        bcubed=_bcubed(counts),
        pairwise=_pairwise(pairs),
        nmi=_normalised_mutual_information(counts),
        ari=_adjusted_rand_index(pairs),
    )


def _bcubed(counts: _RowCounts) -> Agreement:
    overlaps = counts.by_both.items()
    precision = sum(rows * rows / counts.by_story[story] for (_label, story), rows in overlaps)
    recall = sum(rows * rows / counts.by_label[label] for (label, _story), rows in overlaps)
    return Agreement(precision / counts.rows, recall / counts.rows)


def _pairwise(pairs: _PairCounts) -> Agreement:
    return Agreement(
        precision=pairs.right / pairs.made if pairs.made else 1.0,
        recall=pairs.right / pairs.wanted if pairs.wanted else 1.0,
    )


def _normalised_mutual_information(counts: _RowCounts) -> float:
    joint = _entropy(counts.by_both.values(), counts.rows)
    of_labels = _entropy(counts.by_label.values(), counts.rows)
    of_stories = _entropy(counts.by_story.values(), counts.rows)
    apart = of_labels + of_stories
    if not apart:
        return 1.0
    return max(2 * (1 - joint / apart), 0.0)


def _adjusted_rand_index(pairs: _PairCounts) -> float:
    right_by_chance = pairs.wanted * pairs.made / max(pairs.every, 1)
    most_above_chance = (pairs.wanted + pairs.made) / 2 - right_by_chance
    if not most_above_chance:
        return 1.0
    return (pairs.right - right_by_chance) / most_above_chance


def _pairs_within(sizes: Iterable[int]) -> int:
    return sum(math.comb(size, 2) for size in sizes)


def _entropy(sizes: Iterable[int], rows: int) -> float:
    return -sum(size / rows * math.log(size / rows) for size in sizes)
