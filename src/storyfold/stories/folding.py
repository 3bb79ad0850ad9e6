"""Folding copies: which article is the original of each."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import find_reprints
from storyfold.sketch.kernel import Array
from storyfold.stories.state import Texts, taken
from storyfold.text.outlets.credits import ArticleText, first_among


class Folded(NamedTuple):
    originals: Array  # the row of each article's original, or its own
    similarities: Array
    lookalikes: Array  # whether another article has the same wording with other facts


def fold_copies(texts: Texts, horizon: float) -> Folded:
    """The original is the earliest. Of equal times it is the one credited, or else the first row."""
    count = len(texts.ids)
    found = Folded(np.arange(count), np.ones(count), np.zeros(count, np.bool_))
    _fold(texts, np.argsort(texts.times, kind="stable"), horizon, found)
    if credited := _credited_copies(texts, found.originals):
        rows = np.flatnonzero(np.isin(found.originals, found.originals[credited]))
        order = np.lexsort((~np.isin(rows, credited), texts.times[rows]))
        _fold(texts, rows[order], horizon, found)
    return found


def _fold(texts: Texts, rows: Array, horizon: float, found: Folded) -> None:
    """Fill in `found` for these rows, of which an earlier one is the original of a later."""
    some = taken(texts, rows)
    copies, lookalikes = find_reprints(
        some.titles.tolist(), some.bodies.tolist(), some.times, some.samples, horizon
    )
    found.originals[rows], found.similarities[rows] = rows[copies.original], copies.similarity
    found.lookalikes[rows] |= lookalikes


def _credited_copies(texts: Texts, originals: Array) -> list[int]:
    """The copies that came no later than their original, and that the articles show to be first."""
    times = np.nan_to_num(texts.times, nan=np.finfo(float).max)
    rivals = (times == times[originals]) & (texts.outlets != texts.outlets[originals])
    families = defaultdict(list)
    for row in np.flatnonzero(rivals).tolist():
        families[int(originals[row])].append(row)
    credited = []
    for original, copies in families.items():
        reports = [
            ArticleText(texts.outlets[row], texts.given_titles[row], texts.given_leads[row])
            for row in (original, *copies)
        ]
        first = first_among(reports)
        credited += [row for row in copies if texts.outlets[row] == first][:1]
    return credited
