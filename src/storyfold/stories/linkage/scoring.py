"""How well two groups of articles go together. They merge from a score of 1."""

from typing import NamedTuple, TypeVar

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float32s, Float64s, Int32s, Int64s
from storyfold.sketch.arrays.kernel import kernel
from storyfold.stories.linkage.neighbours import nearness
from storyfold.stories.linkage.vectors import GroupVectors
from storyfold.stories.state import NO_OUTLET

Real = TypeVar("Real", float, Float64s)

# Each of these pairs is for headlines and for full articles, whose vectors hold less noise.
CENTROID = (0.73, 0.58)  # from average linkage (0) to the cosine of centroids (1)
LOPSIDED = (0.58, 0.48)  # a large story is well measured, so a stray article may join it with less
# Two groups of many full articles have each shown themselves to be an event. Their score falls by
# this power of the lesser size.
BOTH_LARGE = 0.11
ONE_OUTLET = (0.92, 0.8)  # an outlet's articles are alike in style whatever they tell
# Likeness that rests on one term is worth less, by how far its share is over the usual.
NARROW = 0.58
USUAL_SHARE = 0.2
FOREIGN = 0.38  # the factor between two languages; not 0, since even a sure guess may be wrong
_MENTION = 0.045  # the mean weight of a term that most of a group's articles mention
_BOTH_WAYS = 0.7  # how far, within one outlet, each group must mention the other's subject
_OTHERS_FORM = 0.2  # the weight of a sign of a form between outlets, which seldom share one
_DAILY = 25.0  # an outlet's figures are new each day, so time counts up to this many times more
SEVERAL_OUTLETS = -2  # in place of an outlet's hash
_WORTH_KEEPING = 0.4  # a lower score will hardly reach 1 as the groups grow
_JUST_UNDER = 0.99  # the most that groups with only one word in common can score


class ScoreFactors(NamedTuple):
    """The parts of a score, which is their product."""

    wording: float  # the likeness of their terms, over the bar
    time: float
    size: float
    breadth: float  # low if they share only one word, or little else
    form: float  # low if one fills in a form, and the other does not name its subject
    language: float
    outlet: float


FACTORS = len(ScoreFactors._fields)


class GroupTotals(NamedTuple):
    """Sums over each group's articles, so that merging is adding. Each has an entry a group."""

    sizes: Float64s
    bars: Float64s  # the similarity that each article asks of a partner
    times: Float64s  # of the dated articles
    dated: Float64s  # how many those are
    pinned: Float64s  # these three are those of `MergeBarriers`
    marked: Float64s
    placed: Float64s
    formulaic: Float64s  # how sure it is that each article fills in a form
    lookalikes: Float64s  # the same, if another article was seen to fill it in with other facts
    tabular: Float64s  # and that it is mostly figures
    sure: Float64s  # of its language
    fullness: Float64s  # from 0 for a headline to 1 for a full article


class GroupTraits(NamedTuple):
    """What is not summed when groups merge. Each has an entry a group."""

    subjects: Int64s  # the term that its most formulaic article is about
    languages: Int64s
    # Its one outlet's hash, odd if that may be a portal; or NO_OUTLET, or SEVERAL_OUTLETS.
    outlets: Int64s
    scales: Float64s  # see `scale`


class ScoringRules(NamedTuple):
    """What is the same for every pair of groups."""

    window: float  # seconds apart at which a score is halved
    is_evidence: Bools  # for each term, whether sharing it counts as sharing a word


class BestRival(NamedTuple):
    """The rival with which a group scores highest."""

    score: float
    group: int  # -1 if none scores above 0
    overlap: float  # the plain dot product of their vectors


@kernel
def scale(square: Real, size: Real, bars: Real, fullness: Real) -> Real:
    """The factor by which a group's sum gives a dot product of 1 just at the bar.

    It takes the squared length and the totals of one group, or arrays of those of many.
    """
    centroid = _between(CENTROID, fullness / size)
    factor: Real = (size * size / (square + 1e-12)) ** (centroid / 2) / np.sqrt(size * bars)
    return factor


@kernel
def _between(ends: tuple[float, float], share: Real) -> Real:
    """The value that lies this share of the way from one end to the other."""
    return ends[0] + (ends[1] - ends[0]) * share


@kernel
def score(
    vectors: GroupVectors,
    groups: GroupTotals,
    traits: GroupTraits,
    rules: ScoringRules,
    group: int,
    rivals: Int32s,
    scores: Float32s,
    dense: Float32s,
    factors: Float64s,
) -> BestRival:
    """Score a group against its rivals. Fills in their `scores`, and the last one's `ScoreFactors`.

    `dense` has a place for each term. It must be all 0, and is left so.
    """
    terms, weights, starts, stops, _ = vectors
    subjects, languages, outlets, scales = traits
    sizes, fullness = groups.sizes, groups.fullness
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = weights[at]
    time = groups.times[group] / groups.dated[group]
    best, partner, overlap = 0.0, -1, 0.0
    for place in range(len(rivals)):
        other, dot, most = int(rivals[place]), np.float32(0), np.float32(0)
        theirs, heavy = terms[starts[other] : stops[other]], weights[starts[other] : stops[other]]
        for at in range(len(theirs)):
            product = dense[np.uint32(theirs[at])] * heavy[at]
            dot, most = dot + product, max(most, product)
        wording = dot * scales[group] * scales[other]
        near = nearness(time, groups.times[other] / groups.dated[other], rules.window)
        small, large = (group, other) if sizes[group] < sizes[other] else (other, group)
        lopsided = _between(LOPSIDED, fullness[large] / sizes[large])
        size = 1 + lopsided * (1 - sizes[small] / sizes[large]) ** 4
        if sizes[small] > 1:
            size *= sizes[small] ** (-BOTH_LARGE * fullness[small] / sizes[small])
        breadth = 1 - NARROW * (most / (dot + 1e-12) - USUAL_SHARE)
        is_foreign = languages[group] != languages[other]
        language = 1.0
        if is_foreign and groups.sure[group] and groups.sure[other]:
            language, size = FOREIGN, 1.0
        is_one_site = outlets[group] == outlets[other] >= 0
        is_one_outlet = is_one_site and outlets[group] % 2 == 0
        fuller = max(fullness[group] / sizes[group], fullness[other] / sizes[other])
        outlet = _between(ONE_OUTLET, fuller) if is_one_outlet else 1.0
        value = wording * near * size * breadth * language * outlet
        # One word in common is chance, but worth remembering: either group may yet gain a second.
        if value > _JUST_UNDER and _shared_words(dense, theirs, rules.is_evidence) < 2:
            breadth, value = breadth * _JUST_UNDER / value, _JUST_UNDER
        form = 1.0
        doubt = max(groups.formulaic[group] / sizes[group], groups.formulaic[other] / sizes[other])
        if doubt > 0 and value > _WORTH_KEEPING:
            if not is_one_site and outlets[group] != NO_OUTLET != outlets[other]:
                seen = groups.lookalikes[group] / sizes[group]
                doubt = max(doubt * _OTHERS_FORM, seen, groups.lookalikes[other] / sizes[other])
            ours, mention = dense[subjects[other]] / sizes[group], 0.0
            for at in range(len(theirs)):
                if theirs[at] == subjects[group]:
                    mention = heavy[at] / sizes[other]
            form = _form_factor(doubt, ours, mention, _BOTH_WAYS * is_one_outlet)
            if is_one_outlet:
                tables = min(
                    groups.tabular[group] / sizes[group], groups.tabular[other] / sizes[other]
                )
                form *= near ** (_DAILY * tables)
            # Two of one form are far above the bar, and must not get past it by that.
            form **= max(value, 1.0)
            value *= form
        if (
            (groups.pinned[group] and groups.pinned[other])
            or (groups.marked[group] and groups.placed[other])
            or (groups.placed[group] and groups.marked[other])
        ):
            value = 0.0
        factors[0], factors[1], factors[2] = wording, near, size
        factors[3], factors[4], factors[5], factors[6] = breadth, form, language, outlet
        scores[place] = value if value > _WORTH_KEEPING else 0
        if value > best:
            best, partner, overlap = value, other, np.float64(dot)
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = 0
    return BestRival(best, partner, overlap)


@kernel
def _form_factor(doubt: float, ours: float, theirs: float, both_ways: float) -> float:
    """The factor for a form, from the mean weight that each group gives the other's subject."""
    mentions = (min(max(ours, theirs) / _MENTION, 1.0), min(min(ours, theirs) / _MENTION, 1.0))
    return float(1 - doubt * (1 - _between(mentions, both_ways)))


@kernel
def _shared_words(dense: Float32s, terms: Int32s, is_evidence: Bools) -> int:
    """How many of the terms that are evidence have weight in `dense`, counted up to two."""
    count = 0
    for term in terms:
        count += (dense[term] > 0) & is_evidence[term]
        if count == 2:
            break
    return count
