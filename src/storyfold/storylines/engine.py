"""The storylines of a whole input."""

from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.stories.engine import Grouping
from storyfold.stories.linkage.linker import PriorPlaces


class GroupedTerms(NamedTuple):
    """What storylines need of the articles' grouping."""

    grouping: Grouping


def storylines_of(terms: GroupedTerms) -> Int64s:
    """For each article, a number that only tells storylines apart."""
    stories = terms.grouping.places.stories
    everything = np.ones(len(stories), np.bool_)
    return terms.grouping.linker.grouped(stories, everything, PriorPlaces.none(len(stories)), 0.6)
