"""The terms of an article, weighted by where and how often they stand in it.

A term is known by its slot in a table of fixed size, so no vocabulary has to be kept. An odd slot
holds a number, or a term that comes with another whenever it matches: neither is a shared word.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Int64s, UInt8s
from storyfold.sketch.arrays.hash_sets import deduplicated
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import Ragged, concatenated
from storyfold.sketch.arrays.threads import chunk_cuts, in_spans
from storyfold.stories.features.occurrences import (
    CHARACTER,
    NUMBER,
    ROOT,
    WORD,
    Occurrences,
    occurrences_in,
)

SLOTS = 1 << 22
BODY_CHARACTERS = 4000  # characters of a body
TITLE_WEIGHT = 2.3
HALF_WEIGHT_AT = 130.0  # words into the body
_LONGEST_HEADING = 200  # characters
# A term within so many words of the start opens its title or body.
_TITLE_OPENING = 2
_BODY_OPENING = 4
_UNSEEN_WORDS = 5  # added to an article's, so that its share of numbers is low if it has few words
_FEW_NUMBERS = 2  # a score, say, is no sign of a form

# The roles of a word or pair, as bits.
IN_TITLE = 1
OPENS_TITLE = 2
OPENS_BODY = 4


class TitleTerms(NamedTuple):
    """The words and pairs of some articles' titles."""

    slots: Ragged[np.int32]  # a row for each article
    weights: Float32s  # these two stand beside `slots.values`
    roles: UInt8s


class Terms(NamedTuple):
    """The distinct terms of some articles."""

    slots: Ragged[np.int32]  # a row for each article
    weights: Float32s  # beside `slots.values`
    in_title: TitleTerms
    number_shares: Float32s  # for each article, the share of its words that are numbers
    lengths: Float32s  # how many words were read of it
    languages: Int64s  # and its language's number


class _Weighed(NamedTuple):
    """The fields of `Terms` that `_weigh` makes, and the roles of every term."""

    slots: Ragged[np.int32]
    weights: Float32s
    roles: UInt8s
    number_shares: Float32s


def terms_of(titles: Sequence[str], bodies: Sequence[str], languages: Int64s) -> Terms:
    """Find and weigh the terms of cleaned articles, given the number of each one's language."""
    beginnings = [body[:BODY_CHARACTERS] for body in bodies]

    def terms_between(start: int, stop: int) -> Terms:
        return _terms_of_chunk(titles[start:stop], beginnings[start:stop], languages[start:stop])

    return concatenated(in_spans(terms_between, chunk_cuts(beginnings), "Weighing"))


def _terms_of_chunk(titles: Sequence[str], bodies: Sequence[str], languages: Int64s) -> Terms:
    texts = list(chain.from_iterable(map(_title_and_body, titles, bodies)))
    found = occurrences_in(texts, np.repeat(languages, 2))
    slots, weights, roles, number_shares = _weigh(found)
    is_in_title = roles & IN_TITLE != 0
    return Terms(
        slots=slots,
        weights=weights,
        in_title=TitleTerms(slots.where(is_in_title), weights[is_in_title], roles[is_in_title]),
        number_shares=number_shares,
        lengths=found.lengths[::2] + found.lengths[1::2],
        languages=languages,
    )


def _title_and_body(title: str, body: str) -> tuple[str, str]:
    """The two as they are, unless a short first line must stand for a missing title."""
    if not title:
        end = body.find("\n", 1, _LONGEST_HEADING)
        if end > 0:
            return body[:end], body[end:]
    return title, body


@kernel
def _weigh(found: Occurrences) -> _Weighed:
    """Sum each article's occurrences of each term, and damp the sums.

    `found` has two rows for each article: its title's, then its body's.
    """
    hashes, bounds = found.hashes
    articles = bounds[::2].copy()
    (kept, ends), homes = deduplicated(Ragged(hashes, articles))
    sums, factored = np.zeros(len(kept), np.float32), np.zeros(len(kept), np.float32)
    roles, numbers = np.zeros(len(kept), np.uint8), np.zeros(len(articles) - 1, np.float32)
    slots = np.empty(len(kept), np.int32)
    for article in range(len(numbers)):
        words = _UNSEEN_WORDS
        for at in range(articles[article], articles[article + 1]):
            in_title, kind, home = at < bounds[2 * article + 1], found.kinds[at], homes[at]
            weight = TITLE_WEIGHT if in_title else 1 / (1 + found.places[at] / HALF_WEIGHT_AT)
            sums[home] += weight
            factored[home] += weight * found.factors[at]
            even = np.int32(hashes[at] >> np.uint64(32) & np.uint64(SLOTS - 2))
            slots[home] = even + ((kind <= WORD) | (kind == CHARACTER))
            numbers[article] += kind == NUMBER
            words += kind < ROOT
            if NUMBER < kind < ROOT:
                if in_title:
                    roles[home] |= IN_TITLE | OPENS_TITLE * (found.places[at] < _TITLE_OPENING)
                elif found.places[at] < _BODY_OPENING:
                    roles[home] |= OPENS_BODY
        numbers[article] *= (numbers[article] > _FEW_NUMBERS) / words
    for at in range(len(kept)):
        sums[at] = np.log(np.float32(1) + sums[at]) * factored[at] / sums[at]
    return _Weighed(Ragged(slots, ends), sums, roles, numbers)
