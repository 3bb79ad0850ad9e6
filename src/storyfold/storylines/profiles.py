"""Each story as one row of terms, which the linker of stories can take for an article."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float32s, Float64s, Int32s, Int64s, Matrix
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.sketch.compiling.kernel import kernel
from storyfold.stories.columns import GroupingProfiles
from storyfold.stories.features.weights import (
    WIDTH,
    BestTerms,
    TermWeights,
    keep_top,
    room_for_best,
    room_to_choose,
)
from storyfold.stories.linkage.scoring import SEVERAL_OUTLETS
from storyfold.stories.linkage.vectors import GROUP_WIDTH, GroupVectors, summed, vocabulary_of

# A story's rarest words tell it from the others of its storyline, so they must count for less.
_RARITY_POWER = 0.6
_FLATTENING = 0.75  # the power to which the summed weights are taken
_TINY = 1e-12  # so that a story with no terms has a length


class StoryProfiles(NamedTuple):
    """What storylines compare, with an entry for each story."""

    slots: Int32s  # (stories, WIDTH): its best terms...
    weights: Float32s  # ...and their weights, as a unit vector
    sizes: Int64s  # its articles
    times: Float64s  # their mean; NaN if none is dated
    languages: Int64s  # by number; that of most of its articles
    outlets: Int64s  # its one outlet's hash, or NO_OUTLET, or SEVERAL_OUTLETS
    is_sure: Bools  # of the language, for any of its articles
    fullness: Float64s  # these two are the means of its articles' `GroupingProfiles`
    formulaic: Float64s
    subjects: Int64s  # that of its most formulaic article


def story_profiles(
    articles: GroupingProfiles, times: Float64s, stories: Int64s, weights: TermWeights
) -> StoryProfiles:
    """Sum up articles, given each one's story. Stories are numbered from 0, with none left out."""
    sizes = np.bincount(stories)
    members = Ragged(np.lexsort((-articles.formulaic, stories)), bounds_of(sizes))
    firsts = members.values[members.bounds[:-1]]
    best = _best_terms(articles, members, weights)
    outlets = articles.outlets[firsts]
    outlets[stories[articles.outlets != outlets[stories]]] = SEVERAL_OUTLETS
    with np.errstate(invalid="ignore"):  # an undated story's time is NaN
        means = np.bincount(stories, np.nan_to_num(times)) / np.bincount(stories, ~np.isnan(times))
    return StoryProfiles(
        slots=best.slots,
        weights=unit_rows(best.weights ** np.float32(_FLATTENING)),
        sizes=sizes,
        times=means,
        languages=_commonest(articles.languages, stories),
        outlets=outlets,
        is_sure=np.bincount(stories, articles.is_sure) > 0,
        fullness=np.bincount(stories, articles.fullness) / sizes,
        formulaic=np.bincount(stories, articles.formulaic) / sizes,
        subjects=articles.subjects[firsts],
    )


def unit_rows(weights: Float32s) -> Float32s:
    """Each row scaled to length 1."""
    lengths = np.sqrt(np.einsum("ij,ij->i", weights, weights) + _TINY)
    return np.asarray(weights / lengths[:, None])


def _best_terms(
    articles: GroupingProfiles, members: Ragged[np.int64], weights: TermWeights
) -> BestTerms:
    powers = np.full(len(articles.slots), _RARITY_POWER)
    vectors = weights.unit_rows(articles.slots, articles.weights, articles.languages, powers)
    terms, slots = vocabulary_of(articles.slots, articles.weights)
    best = room_for_best(members.row_count)
    sums = summed(terms, vectors, members, len(slots))
    _keep_best(sums, slots, room_to_choose(GROUP_WIDTH).chosen, best.slots, best.weights)
    return best


def _commonest(values: Int64s, stories: Int64s) -> Int64s:
    """For each story, the value that most of its articles have. None is negative."""
    spread = values.max() + 1
    pairs, counts = np.unique(stories * spread + values, return_counts=True)
    in_order = pairs[np.lexsort((-counts, pairs // spread))]
    _, firsts = np.unique(in_order // spread, return_index=True)
    return np.asarray(in_order[firsts] % spread)


@kernel
def _keep_best(
    sums: GroupVectors,
    slot_of_term: Int32s,
    chosen: Int64s,
    slots: Matrix[Int32s],
    weights: Matrix[Float32s],
) -> None:
    """Fill in the last two, the fields of `BestTerms`, with the weightiest terms of each sum."""
    for story in range(len(slots)):
        start = sums.starts[story]
        for at in range(keep_top(sums.weights[start : sums.stops[story]], WIDTH, chosen)):
            slots[story, at] = slot_of_term[sums.terms[start + chosen[at]]]
            weights[story, at] = sums.weights[start + chosen[at]]
