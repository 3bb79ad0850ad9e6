"""The terms of an article, weighted by where and how often they stand in it.

A term is known by its slot in a table of fixed size, so no vocabulary has to be kept. An odd slot
holds a number, or a term that comes with another whenever it matches: neither is a shared word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.sketch.hash_sets import places_of
from storyfold.sketch.kernel import Array, chunk_cuts, in_spans, kernel
from storyfold.sketch.ragged import Ragged, end_to_end
from storyfold.stories.features.occurrences import CHARACTER, NUMBER, ROOT, WORD, Spotted, spot

SLOTS = 1 << 22
READ = 4000  # characters of a body
TITLE_WEIGHT = 2.3
HALF_WEIGHT_AT = 130.0  # words into the body
_LONGEST_HEADING = 200  # characters

# The roles of a word or pair.
IN_TITLE, OPENS_TITLE, OPENS_BODY = 1, 2, 4


class Terms(NamedTuple):
    slots: Ragged
    weights: Array  # beside `slots.values`
    named: Ragged  # the slots of the title's words and pairs
    prominence: Array  # their weights
    roles: Array  # and their roles
    figures: Array  # for each article, the share of its words that are numbers
    lengths: Array  # how many words were read of it
    languages: Array  # and its language's number


def terms_of(titles: Sequence[str], bodies: Sequence[str], languages: Array) -> Terms:
    heads = [body[:READ] for body in bodies]

    def chunk(start: int, stop: int) -> Terms:
        pairs = map(_titled, titles[start:stop], heads[start:stop])
        own = languages[start:stop]
        found = spot([text for pair in pairs for text in pair], np.repeat(own, 2))
        values, bounds, weights, roles, figures = _weigh(found)
        slots, titled = Ragged(values, bounds), roles & IN_TITLE != 0
        named = (slots.where(titled), weights[titled], roles[titled])
        return Terms(slots, weights, *named, figures, found.lengths[::2] + found.lengths[1::2], own)

    return Terms(*end_to_end(in_spans(chunk, chunk_cuts(heads), "Weighing")))


def _titled(title: str, body: str) -> tuple[str, str]:
    """A short first line stands for a missing title."""
    if not title and (end := body.find("\n", 1, _LONGEST_HEADING)) > 0:
        return body[:end], body[end:]
    return title, body


@kernel
def _weigh(found: Spotted) -> tuple[Array, Array, Array, Array, Array]:
    """Sum the occurrences in each title and the body after it, and damp the sums."""
    hashes, bounds = found.hashes
    articles = bounds[::2].copy()
    kept, ends, homes = places_of(hashes, articles)
    sums, factored = np.zeros(len(kept), np.float32), np.zeros(len(kept), np.float32)
    roles, figures = np.zeros(len(kept), np.uint8), np.zeros(len(articles) - 1, np.float32)
    slots = np.empty(len(kept), np.int32)
    for article in range(len(figures)):
        words = 5  # so that the share is low where there is little to go by
        for at in range(articles[article], articles[article + 1]):
            in_title, kind, home = at < bounds[2 * article + 1], found.kinds[at], homes[at]
            weight = TITLE_WEIGHT if in_title else 1 / (1 + found.places[at] / HALF_WEIGHT_AT)
            sums[home] += weight
            factored[home] += weight * found.factors[at]
            even = np.int32(hashes[at] >> np.uint64(32) & np.uint64(SLOTS - 2))
            slots[home] = even + ((kind <= WORD) | (kind == CHARACTER))
            figures[article] += kind == NUMBER
            words += kind < ROOT
            if NUMBER < kind < ROOT:
                if in_title:
                    roles[home] |= IN_TITLE | OPENS_TITLE * (found.places[at] < 2)
                elif found.places[at] < 4:
                    roles[home] |= OPENS_BODY
        figures[article] *= (figures[article] > 2) / words  # a score, say, is no sign of a form
    for at in range(len(kept)):
        sums[at] = np.log(np.float32(1) + sums[at]) * factored[at] / sums[at]
    return slots, ends, sums, roles, figures
