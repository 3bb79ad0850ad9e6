"""What grouping knows of its articles, as columns."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from storyfold.copies.reprints import CopySamples
from storyfold.sketch.arrays.dtypes import Bools, Float32s, Float64s, Int32s, Int64s, Strings
from storyfold.sketch.arrays.ragged import Columns, Ragged

NO_OUTLET = -1  # in place of an outlet's hash
UNPLACED = 0  # in place of a story's number


class CleanedTexts(NamedTuple):
    """Cleaned articles, with an entry for each."""

    ids: Strings
    headlines: Strings  # the titles as they would be shown
    titles: Strings  # in one spelling, as are the bodies
    bodies: Strings
    languages: Strings
    outlets: Strings
    given_titles: Strings  # as they came, with their labels...
    given_bodies: Strings  # ...and datelines. A body may be cut to where credits are looked for.
    outlet_hashes: Int64s  # of the outlet that wrote it, odd if that may be a portal; or NO_OUTLET
    is_sure: Bools  # of the language
    times: Float64s  # seconds since the epoch; NaN if unknown
    boilerplate_shares: Float64s  # the share of the body that was boilerplate
    samples: CopySamples


class GroupingProfiles(NamedTuple):
    """What grouping compares, with an entry for each article."""

    slots: Int32s  # (articles, WIDTH): its best terms...
    weights: Float32s  # ...and their weights, before rarity, which changes as articles arrive
    languages: Int64s  # by number
    is_sure: Bools  # of the language
    outlets: Int64s  # the `outlet_hashes` of `CleanedTexts`
    fullness: Float64s  # from 0 for a headline to 1 for a full article
    powers: Float64s  # to which rarity is taken
    bars: Float64s  # the similarity that the article asks of a partner
    subjects: Int64s  # the slot of what its title names, or -1
    formulaic: Float64s  # how sure it is that the article fills in a form, from 0 to 1
    lookalikes: Float64s  # the same, once another article is seen to fill it in with other facts
    tabular: Float64s  # how sure it is that it is mostly figures


class ReadArticles(NamedTuple):
    """Both have the same articles in the same order."""

    texts: CleanedTexts
    profiles: GroupingProfiles


class Placements(NamedTuple):
    """Each article's story and original."""

    stories: Int64s
    originals: Int64s  # the row of its original, or its own
    similarities: Float64s  # to that original


def strings(values: Sequence[str]) -> Strings:
    """A column of the strings themselves, where `np.array` would pad each to the longest."""
    return np.fromiter(values, object, len(values))


def take_rows(columns: Columns, rows: Int64s | Bools) -> Columns:
    """These rows of every column, in columns of the same kind.

    The rows are given by number, or by marks if no column is a Ragged.
    """
    if isinstance(columns, Ragged):
        return cast(Columns, columns.take(cast(Int64s, rows)))
    if isinstance(columns, tuple):
        return cast(Columns, type(columns)(*(take_rows(column, rows) for column in columns)))
    return cast(Columns, np.asarray(columns)[rows])
