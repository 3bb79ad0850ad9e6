"""What an index of stored articles holds, and how it proposes those that a new one may be like.

A key is a term in a period of time. It has a few places, in which a later article replaces an
earlier, so a look-up reads no more in a large newsroom than in a small one. A story that has lost
one article's place is found by the others'.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Int64s
from storyfold.sketch.arrays.hashing import GOLDEN
from storyfold.stories.columns import ReadArticles
from storyfold.stories.features.terms import SLOTS
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.settings import GroupingSettings

_INDEXED = 16  # terms of each article
_LOOKED_UP = 32  # more, since which terms are the weightiest changes as articles arrive
_PLACE_BITS = 3
_LEAST_LIKENESS = 0.02  # about a tenth of the bar, since most terms are not compared
_MOST_PROPOSED = 32  # articles, for each new one
_SAMPLE_WEIGHT = 1.0  # as much as all of an article's terms together
_FADING = 0.8  # for each period between two articles


class Entries(NamedTuple):
    """What some articles add to the index. No two have the same key and place."""

    keys: Int64s
    places: Int64s
    articles: Int64s  # their numbers


class _Terms(NamedTuple):
    """Both have a row for each article. A row with fewer terms is padded with weight 0."""

    slots: Int64s
    weights: Float32s


def entries_of(
    numbers: Int64s, articles: ReadArticles, weights: TermWeights, window: float
) -> Entries:
    """For articles that have these numbers, in order of key."""
    terms = _weightiest(articles, weights, _INDEXED)
    periods = np.floor(articles.texts.times / window).astype(np.int64)
    rows, columns = np.nonzero(terms.weights)
    keys = periods[rows] * SLOTS + terms.slots[rows, columns]
    mixed = (keys.astype(np.uint64) * GOLDEN ^ numbers[rows].astype(np.uint64)) * GOLDEN
    places = (mixed >> np.uint64(64 - _PLACE_BITS)).astype(np.int64)
    latest_first = np.lexsort((-numbers[rows], places, keys))
    entries = Entries(keys[latest_first], places[latest_first], numbers[rows][latest_first])
    is_latest = np.ones(len(keys), np.bool_)
    is_latest[1:] = (np.diff(entries.keys) != 0) | (np.diff(entries.places) != 0)
    return Entries(*(column[is_latest] for column in entries))


def keys_to_look_up(
    articles: ReadArticles, weights: TermWeights, settings: GroupingSettings
) -> list[dict[int, float]]:
    """For each article its keys, each with about what sharing it adds to a likeness."""
    terms = _weightiest(articles, weights, _LOOKED_UP)
    return [
        keys_around(time, slots, own_weights, settings.window, settings.horizon)
        for time, slots, own_weights in zip(articles.texts.times, *terms, strict=True)
    ]


def keys_around(
    time: float, slots: Int64s, weights: Float32s, window: float, reach: float
) -> dict[int, float]:
    """Those of some terms within `reach` seconds of a time, as `keys_to_look_up` has them."""
    period = math.floor(time / window)
    periods = math.ceil(reach / window)
    worths: dict[int, float] = {}
    for away in range(-periods, periods + 1):
        keys = (period + away) * SLOTS + slots[weights > 0]
        likeness = weights[weights > 0] ** 2 * _FADING ** abs(away)
        worths.update(zip(keys.tolist(), likeness.tolist(), strict=True))
    return worths


def proposed(worths: Mapping[int, float], holders: Mapping[int, Sequence[int]]) -> list[int]:
    """The articles that hold most of one article's keys, the likeliest first."""
    likeness: dict[int, float] = defaultdict(float)
    for key, worth in worths.items():
        for article in holders.get(key, ()):
            likeness[article] += worth
    likely = [each for each in likeness if likeness[each] >= _LEAST_LIKENESS]
    return sorted(likely, key=likeness.__getitem__, reverse=True)[:_MOST_PROPOSED]


def _weightiest(articles: ReadArticles, weights: TermWeights, most: int) -> _Terms:
    """With one of the article's samples as a term, by which a copy is found whatever its words."""
    profiles = articles.profiles
    unit = weights.unit_rows(profiles.slots, profiles.weights, profiles.languages, profiles.powers)
    best = np.argsort(-unit, axis=1, kind="stable")[:, : most + 1]
    terms = _Terms(
        np.take_along_axis(profiles.slots, best, axis=1).astype(np.int64),
        np.take_along_axis(unit, best, axis=1),
    )
    samples = articles.texts.samples.keys
    has_samples = samples.sizes > 0
    lowest = np.minimum.reduceat(samples.values, samples.bounds[:-1][has_samples])
    terms.slots[has_samples, most] = lowest % np.uint64(SLOTS)
    terms.weights[has_samples, most] = _SAMPLE_WEIGHT
    return terms
