"""Folding copies: which article is the original of each."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import find_news_copies
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.stories.columns import CleanedTexts, GroupingProfiles, take_rows
from storyfold.stories.features.forms import FORMULAIC
from storyfold.text.outlets.credits import ArticleText, first_among


class FoldedCopies(NamedTuple):
    """An entry for each article."""

    originals: Int64s  # the row of its original, or its own
    similarities: Float64s  # to that original
    has_lookalike: Bools  # whether another article has the same wording with other facts


def fold_copies(texts: CleanedTexts, horizon: float) -> FoldedCopies:
    """Find each article's original, among those within `horizon` seconds of it.

    The original is the earliest. Of equal times it is the one credited, or else the first row.
    """
    count = len(texts.ids)
    found = FoldedCopies(np.arange(count), np.ones(count), np.zeros(count, np.bool_))
    _fold(texts, np.argsort(texts.times, kind="stable"), horizon, found)
    if credited := _credited_copies(texts, found.originals):
        # Their families are folded again, with the credited first among equal times.
        families = np.flatnonzero(np.isin(found.originals, found.originals[credited]))
        order = np.lexsort((~np.isin(families, credited), texts.times[families]))
        _fold(texts, families[order], horizon, found)
    return found


def mark_as_forms(profiles: GroupingProfiles, rows: Int64s) -> None:
    """Take rows with a lookalike to be filled-in forms, if they have a subject to be told apart by."""
    named = rows[profiles.subjects[rows] >= 0]
    profiles.formulaic[named] = profiles.lookalikes[named] = FORMULAIC


def _fold(texts: CleanedTexts, rows: Int64s, horizon: float, found: FoldedCopies) -> None:
    """Fill in `found` for these rows, of which an earlier one is the original of a later."""
    titles, bodies = texts.titles[rows].tolist(), texts.bodies[rows].tolist()
    samples = take_rows(texts.samples, rows)
    copies, has_lookalike = find_news_copies(titles, bodies, texts.times[rows], samples, horizon)
    found.originals[rows] = rows[copies.original]
    found.similarities[rows] = copies.similarity
    found.has_lookalike[rows] |= has_lookalike


def _credited_copies(texts: CleanedTexts, originals: Int64s) -> list[int]:
    """The copies that came no later than their original, and that the articles show to be first."""
    times = np.nan_to_num(texts.times, nan=np.finfo(float).max)  # so that the undated tie
    is_rival = (times == times[originals]) & (texts.outlets != texts.outlets[originals])
    rivals_of = defaultdict(list)
    for row in np.flatnonzero(is_rival).tolist():
        rivals_of[int(originals[row])].append(row)
    credited = []
    for original, rivals in rivals_of.items():
        articles = [
            ArticleText(texts.outlets[row], texts.given_titles[row], texts.given_bodies[row])
            for row in (original, *rivals)
        ]
        first_outlet = first_among(articles)
        for row in rivals:
            if texts.outlets[row] == first_outlet:
                credited.append(row)
                break
    return credited
