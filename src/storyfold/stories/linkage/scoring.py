"""How well two groups of articles go together. They merge from a score of 1."""

import math
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float32s, Float64s, Int32s, Int64s, Lookup, Matrix
from storyfold.sketch.compiling.source import inline_part, kernel_part
from storyfold.stories.columns import NO_OUTLET, UNPLACED
from storyfold.stories.linkage.neighbours import nearness
from storyfold.stories.linkage.vectors import GroupVectors
from storyfold.text.languages.detection import LANGUAGES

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
_ONE_NAME = 0.25  # the power of the loss for sharing under `LevelRules.fewest_terms`
_NO_FEWEST_TERMS = np.zeros(len(LANGUAGES))
FOREIGN = 0.38  # the factor between two languages; not 0, since even a sure guess may be wrong
_MENTION = 0.045  # the mean weight of a term that most of a group's articles mention
_BOTH_WAYS = 0.7  # how far, within one outlet, each group must mention the other's subject
_OTHERS_FORM = 0.2  # the weight of a sign of a form between outlets, which seldom share one
_DAILY = 25.0  # an outlet's figures are new each day, so time counts up to this many times more

LOYALTY = 1.6  # the factor between two groups that were in one story
SEVERAL_OUTLETS = -2  # in place of an outlet's hash
WORTH_KEEPING = 0.4  # a lower score will hardly reach 1 as the groups grow
_MOST_GAIN = (1 + max(LOPSIDED)) * (1 + NARROW * USUAL_SHARE)  # by all factors but the wording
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
    focus: float  # low if a group's own rows have little in common


FACTORS = len(ScoreFactors._fields)


# Sums over each group's articles, so that merging is adding: a row for each group, of these columns.
GroupTotals: TypeAlias = Matrix[Float64s]
SIZE = 0
BARS = 1  # the similarity that each article asks of a partner
TIMES = 2  # of the dated articles
DATED = 3  # how many those are
FULLNESS = 4  # from 0 for a headline to 1 for a full article
SURE = 5  # of its language
FORMULAIC = 6  # how sure it is that each article fills in a form
LOOKALIKES = 7  # the same, if another article was seen to fill it in with other facts
TABULAR = 8  # and that it is mostly figures
PINNED = 9  # these three are those of `PriorPlaces`
MARKED = 10
PLACED = 11
TIME_SQUARES = 12
TOTALS = 13


class GroupTraits(NamedTuple):
    """What is not summed when groups merge. Each has an entry a group."""

    subjects: Int64s  # the term that its most formulaic article is about
    languages: Int64s
    # Its one outlet's hash, odd if that may be a portal; or NO_OUTLET, or SEVERAL_OUTLETS.
    outlets: Int64s
    stories: Int64s  # the story that it was in before, or UNPLACED
    scales: Float64s  # see `scale`


class LevelRules(NamedTuple):
    """What differs between making stories of articles, and storylines of stories."""

    window: float  # seconds apart at which a score is halved
    # Seconds. A long group's time counts as no further than this from its end.
    lag: float = math.inf
    narrow: float = NARROW  # or less
    least_focus: float = 0.0  # a group loses if the mean likeness of its own rows is under this
    # For each language, the shared terms under which two groups lose, since one name gives as many.
    fewest_terms: Lookup[Float64s] = _NO_FEWEST_TERMS


class ScoringRules(NamedTuple):
    """What is the same for every pair of groups."""

    level: LevelRules
    is_evidence: Bools  # for each term, whether sharing it counts as sharing a word


class Groups(NamedTuple):
    """All that scoring needs to know of some groups."""

    vectors: GroupVectors
    totals: GroupTotals
    traits: GroupTraits


class BestRival(NamedTuple):
    """The rival with which a group scores highest."""

    score: float
    group: int  # -1 if none comes near the bar
    overlap: float  # the plain dot product of their vectors


@inline_part
def scale(square: Real, size: Real, bars: Real, fullness: Real) -> Real:
    """The factor by which a group's sum gives a dot product of 1 just at the bar.

    It takes the squared length and the totals of one group, or arrays of those of many.
    """
    centroid = _between(CENTROID, fullness / size)
    factor: Real = (size * size / (square + 1e-12)) ** (centroid / 2) / np.sqrt(size * bars)
    return factor


@inline_part
def _between(ends: tuple[float, float], share: Real) -> Real:
    """The value that lies this share of the way from one end to the other."""
    return ends[0] + (ends[1] - ends[0]) * share


@kernel_part
def score(
    groups: Groups,
    rules: ScoringRules,
    group: int,
    rivals: Int32s,
    scores: Float32s,
    dense: Float32s,
    factors: Float64s,
) -> BestRival:
    """Score a group against its rivals, and fill in their `scores`: 0 for those not worth keeping.

    `dense` has a place for each term. It must be all 0, and is left so. `factors` is empty, or else
    gets the last rival's `ScoreFactors`.
    """
    (terms, weights, starts, stops, squares), totals, traits = groups
    subjects, languages, outlets, stories, scales = traits
    window, lag, narrow, least_focus, fewest_terms = rules.level
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = weights[at]
    ours = totals[group]
    best, partner, overlap = 0.0, -1, 0.0
    for place in range(len(rivals)):
        other = int(rivals[place])
        held, heavy = terms[starts[other] : stops[other]], weights[starts[other] : stops[other]]
        dot, most = _dot_and_most(dense, held, heavy)
        wording = dot * scales[group] * scales[other]
        scores[place] = 0
        if wording * _MOST_GAIN <= WORTH_KEEPING and not len(factors):
            continue
        theirs = totals[other]
        apart = abs(ours[TIMES] / ours[DATED] - theirs[TIMES] / theirs[DATED])
        if lag < math.inf and apart > 0:
            spare = max(_half_span(ours) - lag, 0.0) + max(_half_span(theirs) - lag, 0.0)
            apart -= min(apart, spare)
        near = nearness(apart, 0.0, window)
        small, large = (ours, theirs) if ours[SIZE] < theirs[SIZE] else (theirs, ours)
        unevenness = (1 - small[SIZE] / large[SIZE]) * (1 - small[SIZE] / large[SIZE])
        size = 1 + _between(LOPSIDED, large[FULLNESS] / large[SIZE]) * unevenness * unevenness
        if small[SIZE] > 1:
            size *= small[SIZE] ** (-BOTH_LARGE * small[FULLNESS] / small[SIZE])
        breadth = 1 - narrow * (most / (dot + 1e-12) - USUAL_SHARE)
        if fewest_terms[languages[group]]:
            enough = _terms_in_effect(dense, held, heavy, dot) / fewest_terms[languages[group]]
            breadth *= min(enough, 1.0) ** _ONE_NAME
        language = 1.0
        if languages[group] != languages[other] and ours[SURE] and theirs[SURE]:
            language, size = FOREIGN, 1.0
        is_one_site = outlets[group] == outlets[other] >= 0
        is_one_outlet = is_one_site and outlets[group] % 2 == 0
        fuller = max(ours[FULLNESS] / ours[SIZE], theirs[FULLNESS] / theirs[SIZE])
        outlet = _between(ONE_OUTLET, fuller) if is_one_outlet else 1.0
        focus = _focus(squares[group], ours[SIZE], least_focus)
        focus *= _focus(squares[other], theirs[SIZE], least_focus)
        value = wording * near * size * breadth * language * outlet * focus
        if stories[group] == stories[other] != UNPLACED:
            value *= LOYALTY
        # One word in common is chance, but worth remembering: either group may yet gain a second.
        if value > _JUST_UNDER and _shared_words(dense, held, rules.is_evidence) < 2:
            breadth, value = breadth * _JUST_UNDER / value, _JUST_UNDER
        form = 1.0
        doubt = max(ours[FORMULAIC] / ours[SIZE], theirs[FORMULAIC] / theirs[SIZE])
        if doubt > 0 and value > WORTH_KEEPING:
            if not is_one_site and outlets[group] != NO_OUTLET != outlets[other]:
                seen = max(ours[LOOKALIKES] / ours[SIZE], theirs[LOOKALIKES] / theirs[SIZE])
                doubt = max(doubt * _OTHERS_FORM, seen)
            our_mention, their_mention = dense[subjects[other]] / ours[SIZE], 0.0
            for at in range(len(held)):
                if held[at] == subjects[group]:
                    their_mention = heavy[at] / theirs[SIZE]
            form = _form_factor(doubt, our_mention, their_mention, _BOTH_WAYS * is_one_outlet)
            if is_one_outlet:
                tables = min(ours[TABULAR] / ours[SIZE], theirs[TABULAR] / theirs[SIZE])
                form *= near ** (_DAILY * tables)
            # Two of one form are far above the bar, and must not get past it by that.
            form **= max(value, 1.0)
            value *= form
        barred = ours[PINNED] * theirs[PINNED]
        if barred + ours[MARKED] * theirs[PLACED] + ours[PLACED] * theirs[MARKED]:
            value = 0.0
        if len(factors):
            factors[0], factors[1], factors[2] = wording, near, size
            factors[3], factors[4], factors[5], factors[6] = breadth, form, language, outlet
            factors[7] = focus
        if value > WORTH_KEEPING:
            scores[place] = value
        if value > best:
            best, partner, overlap = value, other, dot
    for at in range(starts[group], stops[group]):
        dense[terms[at]] = 0
    return BestRival(best, partner, overlap)


@kernel_part
def _dot_and_most(dense: Float32s, terms: Int32s, weights: Float32s) -> tuple[float, float]:
    """The dot product of a dense vector and a sparse one, and the most that one term adds to it."""
    dot = most = np.float32(0)
    for at in range(len(terms)):
        product = dense[np.uint32(terms[at])] * weights[at]
        dot, most = dot + product, product if product > most else most
    return np.float64(dot), np.float64(most)


@kernel_part
def _half_span(totals: Float64s) -> float:
    """From a dated group's mean time to its end, were its rows evenly spread."""
    mean = totals[TIMES] / totals[DATED]
    return math.sqrt(3 * max(totals[TIME_SQUARES] / totals[DATED] - mean * mean, 0.0))


@kernel_part
def _terms_in_effect(dense: Float32s, terms: Int32s, weights: Float32s, dot: float) -> float:
    """How many equal terms would make the dot product as evenly as its own do."""
    squares = np.float32(0)
    for at in range(len(terms)):
        product = dense[np.uint32(terms[at])] * weights[at]
        squares += product * product
    return dot * dot / (np.float64(squares) + 1e-18)


@kernel_part
def _focus(square: float, size: float, least: float) -> float:
    """The factor for a group, from the squared length of its sum."""
    needed = least * size * size
    return square / needed if square < needed else 1.0


@kernel_part
def _form_factor(doubt: float, ours: float, theirs: float, both_ways: float) -> float:
    """The factor for a form, from the mean weight that each group gives the other's subject."""
    mentions = (min(max(ours, theirs) / _MENTION, 1.0), min(min(ours, theirs) / _MENTION, 1.0))
    return 1 - doubt * (1 - _between(mentions, both_ways))


@kernel_part
def _shared_words(dense: Float32s, terms: Int32s, is_evidence: Bools) -> int:
    """How many of the terms that are evidence have weight in `dense`, counted up to two."""
    count = 0
    for term in terms:
        count += (dense[term] > 0) & is_evidence[term]
        if count == 2:
            break
    return count
