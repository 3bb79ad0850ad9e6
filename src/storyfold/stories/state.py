"""What the engine keeps of its articles, as columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from storyfold.copies.reprints import Samples
from storyfold.sketch.kernel import Array
from storyfold.sketch.ragged import Ragged


class Texts(NamedTuple):
    """Cleaned articles."""

    ids: Array  # these seven hold Python strings
    titles: Array  # in one spelling, as are the bodies
    bodies: Array
    languages: Array
    outlets: Array
    given_titles: Array  # as they came, with their labels...
    given_leads: Array  # ...and datelines
    outlet_hashes: Array  # of the outlet that wrote it, or -1
    is_sure: Array  # of the language
    times: Array  # seconds since the epoch; NaN if unknown
    stock: Array  # the share of the body that was boilerplate
    samples: Samples


class Profiles(NamedTuple):
    """What grouping compares."""

    slots: Array  # a row of terms for each article...
    weights: Array  # ...and their weights, before rarity, which changes as articles arrive
    languages: Array  # by number
    is_sure: Array
    outlets: Array  # the `outlet_hashes` of Texts
    fullness: Array  # from 0 for a headline to 1 for a full article
    powers: Array  # to which rarity is taken
    bars: Array  # the similarity that the article asks of a partner
    subjects: Array  # the slot of what its title names, or -1
    formulaic: Array  # how sure it is that the article fills in a form, from 0 to 1
    lookalikes: Array  # the same, once another article is seen to fill it in with other facts
    tabular: Array  # how sure it is that it is mostly figures


class Places(NamedTuple):
    """Where each article stands."""

    arrivals: Array  # rising, so that a row can be found by its arrival
    stories: Array
    originals: Array  # the original's arrival
    similarities: Array


class Rows(NamedTuple):
    texts: Texts
    profiles: Profiles
    places: Places

    def original_rows(self) -> Array:
        return np.searchsorted(self.places.arrivals, self.places.originals)


def strings(values: Sequence[str]) -> Array:
    return np.fromiter(values, object, len(values))


def taken(columns: Any, rows: Array) -> Any:
    """These rows of every column, in columns of the same kind."""
    if isinstance(columns, Ragged):
        return columns.take(rows)
    if isinstance(columns, tuple):
        return type(columns)(*(taken(column, rows) for column in columns))
    return columns[rows]
