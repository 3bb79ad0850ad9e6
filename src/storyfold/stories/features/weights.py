"""How much each term says, and an article's best terms."""

import numpy as np

from storyfold.sketch.kernel import Array, in_spans, kernel
from storyfold.stories.features.terms import OPENS_BODY, OPENS_TITLE, SLOTS, Terms

WIDTH = 80  # terms kept of an article
# Counts are halved past this many articles, so that they follow the news and never overflow.
_MEMORY = 1_000_000
_MOST_COUNT = 1 << 15  # when choosing terms, higher counts are taken as this


class TermWeights:
    """In how many of the articles seen each term stood."""

    def __init__(self) -> None:
        self.counts = np.zeros(SLOTS, np.int32)
        self.articles, self._is_fixed = 0, False

    def fix(self, counts: Array, articles: int) -> None:
        """Take counts that already cover every article to come."""
        self.counts, self.articles, self._is_fixed = counts, articles, True

    def count(self, terms: Terms) -> None:
        if self._is_fixed:
            return
        if self.articles > _MEMORY:
            self.counts, self.articles = self.counts // 2, self.articles // 2
        _tally(self.counts, terms.slots.values)
        self.articles += len(terms.figures)

    def best(self, terms: Terms) -> tuple[Array, Array]:
        """The slots and weights of each article's best terms, in rows padded with weight 0."""
        count = len(terms.figures)
        slots, weights = np.zeros((count, WIDTH), np.int32), np.zeros((count, WIDTH), np.float32)
        values, bounds = terms.slots
        worth = self.worth(np.arange(_MOST_COUNT))
        in_spans(
            lambda a, b: _choose(
                values,
                bounds[a : b + 1],
                terms.weights,
                self.counts,
                worth,
                slots[a:b],
                weights[a:b],
            ),
            spans(count),
            "Weighing",
        )
        return slots, weights

    def worth(self, counts: Array) -> Array:
        """How much terms that stood in so many articles say.

        Flatter than the usual IDF, under which a large story's own names would count for little.
        A term seen once can match nothing yet, and would only dilute the rest; but in a handful of
        articles it is what tells them apart.
        """
        once = np.interp(np.log10(self.articles + 1), (1, 2.5), (0.6, 0.4))
        worth = np.log1p(self.articles / (counts + 3.0)) ** 0.45 * np.where(counts > 1, 1, once)
        return np.asarray(worth, np.float32)

    def subjects(self, terms: Terms) -> tuple[Array, Array]:
        """The slot of what each title names (its rarest prominent term; else -1), and its roles."""
        named, roles = terms.named, terms.roles
        scores = terms.prominence * np.log1p(self.articles / self.counts[named.values].clip(1))
        scores *= np.where(roles & OPENS_TITLE, 1.5, 1) * np.where(roles & OPENS_BODY, 1.3, 1)
        best = np.append(np.lexsort((-scores, named.owners)), len(scores))
        best = best[np.where(named.sizes > 0, named.bounds[:-1], -1)]
        return np.append(named.values, -1)[best], np.append(roles, 0)[best]


def spans(count: int) -> list[int]:
    return [*range(0, max(count, 1), 1024), count]


@kernel
def _tally(counts: Array, slots: Array) -> None:
    for slot in slots:
        counts[slot] += 1


@kernel
def keep_top(values: Array, most: int, chosen: Array) -> int:
    """Put in `chosen` the places of the `most` highest positive values, in order of place."""
    low = high = np.float32(0)
    if len(values) > most:
        for at in range(len(values)):
            high = max(high, values[at])
        for _ in range(12):  # bisect for the cut
            middle, above = (low + high) * np.float32(0.5), 0
            for at in range(len(values)):
                above += values[at] > middle
            low, high = (middle, high) if above > most else (low, middle)
    spare, count = most, 0
    for at in range(len(values)):
        spare -= values[at] > high
    for at in range(len(values)):
        if values[at] > high or (values[at] > low and spare > 0):
            spare -= values[at] <= high
            chosen[count] = at
            count += 1
    return count


@kernel
def _choose(
    terms: Array,
    bounds: Array,
    given: Array,
    counts: Array,
    worth: Array,
    slots: Array,
    weights: Array,
) -> None:
    chosen = np.empty(WIDTH, np.int64)
    for row in range(len(slots)):
        own, heavy = terms[bounds[row] : bounds[row + 1]], given[bounds[row] : bounds[row + 1]]
        scores = np.empty(len(own), np.float32)
        for at in range(len(own)):
            scores[at] = heavy[at] * worth[min(counts[own[at]], len(worth) - 1)]
        for at in range(keep_top(scores, WIDTH, chosen)):
            slots[row, at], weights[row, at] = own[chosen[at]], heavy[chosen[at]]
