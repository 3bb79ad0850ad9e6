"""The terms of an article, weighted by where and how often they stand in it.

A term is known by its slot in a table of fixed size, so no vocabulary has to be kept. An odd slot
holds a number, or a term that comes with another whenever it matches: neither is a shared word.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Int32s, Int64s, UInt8s
from storyfold.sketch.arrays.hash_sets import deduplicated
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.kernel import kernel
from storyfold.stories.features.occurrences import (
    CHARACTER,
    NUMBER,
    ROOT,
    WORD,
    Occurrences,
    occurrences_in,
)

SLOTS = 1 << 22
BODY_CHARACTERS = 4000  # of a body, in which terms are looked for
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
    """The fields of `Terms` that `_sum_up` makes, and the roles of every term."""

    slots: Ragged[np.int32]
    weights: Float32s
    roles: UInt8s
    number_shares: Float32s


def terms_of(titles: Sequence[str], bodies: Sequence[str], languages: Int64s) -> Terms:
    """Find and weigh the terms of cleaned articles, given the number of each one's language."""
    beginnings = [body[:BODY_CHARACTERS] for body in bodies]
    texts = list(chain.from_iterable(map(_title_and_body, titles, beginnings)))
    found = occurrences_in(texts, np.repeat(languages, 2))
    slots, weights, roles, number_shares = _weighed(found)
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


def _weighed(found: Occurrences) -> _Weighed:
    """`found` has two rows for each article: its title's, then its body's."""
    hashes, bounds = found.hashes
    distinct, homes = deduplicated(Ragged(hashes, bounds[::2]))
    count = len(distinct.values)
    weighed = _Weighed(
        slots=Ragged(np.empty(count, np.int32), distinct.bounds),
        weights=np.zeros(count, np.float32),
        roles=np.zeros(count, np.uint8),
        number_shares=np.empty(distinct.row_count, np.float32),
    )
    sums = np.zeros(count, np.float32)
    _sum_up(found, homes, sums, weighed)
    # The sum is damped, and the mean of the factors is not.
    weighed.weights[:] *= np.log(1 + sums) / sums  # four times as fast as log1p
    return weighed


@kernel
def _sum_up(found: Occurrences, homes: Int32s, sums: Float32s, out: _Weighed) -> None:
    """Sum each article's occurrences of each term: in `out` with their factors, in `sums` without.

    `homes` has each occurrence's place among the distinct terms.
    """
    hashes, bounds = found.hashes
    (slots, _), factored, roles, number_shares = out
    for article in range(len(number_shares)):
        numbers, words, body = 0, _UNSEEN_WORDS, bounds[2 * article + 1]
        for at in range(bounds[2 * article], bounds[2 * article + 2]):
            kind, place, home = found.kinds[at], found.places[at], np.uint32(homes[at])
            fading = np.float32(HALF_WEIGHT_AT) / (np.float32(HALF_WEIGHT_AT) + place)
            weight = np.float32(TITLE_WEIGHT) if at < body else fading
            sums[home] += weight
            factored[home] += weight * found.factors[at]
            even = np.int32(hashes[at] >> np.uint64(32) & np.uint64(SLOTS - 2))
            slots[home] = even + ((kind <= WORD) | (kind == CHARACTER))
            numbers += kind == NUMBER
            words += kind < ROOT
            if (at < body or place < _BODY_OPENING) and NUMBER < kind < ROOT:
                in_title = IN_TITLE | OPENS_TITLE if place < _TITLE_OPENING else IN_TITLE
                roles[home] |= in_title if at < body else OPENS_BODY
        number_shares[article] = numbers / words if numbers > _FEW_NUMBERS else 0.0
