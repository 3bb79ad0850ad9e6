"""How much each term says in its language, and an article's best terms."""

from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.kernel import Array, in_spans, kernel
from storyfold.sketch.ragged import Ragged, bounds_of
from storyfold.stories.features.terms import OPENS_BODY, OPENS_TITLE, SLOTS, Terms
from storyfold.text.languages.detection import LANGUAGES

WIDTH = 80  # terms kept of an article
# A language's counts start this far after the last one's. The slots wrap around, and are shared.
_STRIDE = 1_000_003
# Counts are halved past this many articles, so that they follow the news and never overflow.
_MEMORY = 1_000_000
_MOST_COUNT = 1 << 14  # higher counts are taken as this
_SMOOTHING = 0.5  # added to each count
# A term seen once can match nothing yet, and would only dilute the rest.
_ONCE = 0.62
_CHOOSING_POWER = 0.5  # only long articles have terms to spare


class Counts(NamedTuple):
    terms: Array  # in how many articles of a language each term stood, at `_place`
    articles: Array  # of each language


class TermWeights:
    """How rare each term is among the articles seen in each language.

    Counted over all languages together, a French function word would look rare.
    """

    def __init__(self) -> None:
        self.counts = Counts(np.zeros(SLOTS, np.int32), np.zeros(len(LANGUAGES), np.int64))
        self._is_fixed = False

    def fix(self, counts: Counts) -> None:
        """Take counts that already cover every article to come."""
        self.counts, self._is_fixed = counts, True

    def count(self, terms: Terms) -> None:
        if self._is_fixed:
            return
        if self.counts.articles.sum() > _MEMORY:
            self.counts = Counts(self.counts.terms // 2, self.counts.articles // 2)
        _tally(self.counts, terms.slots, terms.languages)

    def best(self, terms: Terms) -> tuple[Array, Array]:
        """The slots and weights of each article's best terms, in rows padded with weight 0."""
        count = len(terms.languages)
        slots, weights = np.zeros((count, WIDTH), np.int32), np.zeros((count, WIDTH), np.float32)
        logs = self._log_rarities()
        worths = Ragged(np.exp(_CHOOSING_POWER * logs.values), logs.bounds)

        def choose(start: int, stop: int) -> None:
            own = Ragged(terms.slots.values, terms.slots.bounds[start : stop + 1])
            given = (own, terms.weights, terms.languages[start:stop])
            _choose(*given, self.counts.terms, worths, slots[start:stop], weights[start:stop])

        in_spans(choose, spans(count), "Weighing")
        return slots, weights

    def unit_rows(self, slots: Array, weights: Array, languages: Array, powers: Array) -> Array:
        """The weights times their terms' rarity to each row's power, each row scaled to length 1."""
        scaled, logs = np.empty(weights.shape, np.float32), self._log_rarities()

        def scale(start: int, stop: int) -> None:
            rows = slice(start, stop)
            given = (slots[rows], weights[rows], languages[rows], powers[rows])
            _scale(*given, scaled[rows], self.counts.terms, logs)

        in_spans(scale, spans(len(slots)), "Weighing")
        return scaled

    def shares(self, slots: Array, languages: Array) -> Array:
        """The share of its language's articles that have each term, as if at least one did."""
        counts = self.counts.terms[_place(slots.astype(np.int64), languages.astype(np.int64))]
        return np.asarray(counts.clip(1) / self.counts.articles[languages].clip(1)).clip(max=1)

    def subjects(self, terms: Terms) -> tuple[Array, Array]:
        """The slot of what each title names (its rarest prominent term; else -1), and its roles."""
        return _subjects(terms.named, terms.prominence, terms.roles, terms.languages, self.counts)

    def _log_rarities(self) -> Ragged:
        """For each language, the logarithm of the IDF of a term that stood in 0, 1, 2... articles."""
        articles = self.counts.articles.clip(1)
        sizes = np.minimum(articles, _MOST_COUNT) + 1
        bounds = bounds_of(sizes)
        counts = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes)
        rarities = np.log1p(np.repeat(articles, sizes) / (counts.clip(1) + _SMOOTHING))
        return Ragged(np.log(rarities * np.where(counts > 1, 1, _ONCE)).astype(np.float32), bounds)


def spans(count: int) -> list[int]:
    return [*range(0, max(count, 1), 1024), count]


@kernel
def _place(slot: Any, language: Any) -> Any:
    return (slot + language * _STRIDE) & (SLOTS - 1)


@kernel
def _tally(counts: Counts, slots: Ragged, languages: Array) -> None:
    for row in range(len(languages)):
        counts.articles[languages[row]] += 1
        for at in range(slots.bounds[row], slots.bounds[row + 1]):
            counts.terms[_place(slots.values[at], languages[row])] += 1


@kernel
def _subjects(
    named: Ragged, prominence: Array, roles: Array, languages: Array, counts: Counts
) -> tuple[Array, Array]:
    subjects, their_roles = np.full(len(languages), -1), np.zeros(len(languages), np.uint8)
    for row, language in enumerate(languages):
        best = 0.0
        for at in range(named.bounds[row], named.bounds[row + 1]):
            count = max(counts.terms[_place(named.values[at], language)], 1)
            score = prominence[at] * np.log1p(counts.articles[language] / count)
            score *= (1.5 if roles[at] & OPENS_TITLE else 1) * (
                1.3 if roles[at] & OPENS_BODY else 1
            )
            if score > best:
                best, subjects[row], their_roles[row] = score, named.values[at], roles[at]
    return subjects, their_roles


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
    terms: Ragged,
    given: Array,
    languages: Array,
    counts: Array,
    worths: Ragged,
    slots: Array,
    weights: Array,
) -> None:
    chosen = np.empty(WIDTH, np.int64)
    for row in range(len(slots)):
        start, stop, language = terms.bounds[row], terms.bounds[row + 1], languages[row]
        own, heavy = terms.values[start:stop], given[start:stop]
        worth = worths.values[worths.bounds[language] : worths.bounds[language + 1]]
        scores = np.empty(len(own), np.float32)
        for at in range(len(own)):
            scores[at] = heavy[at] * worth[min(counts[_place(own[at], language)], len(worth) - 1)]
        for at in range(keep_top(scores, WIDTH, chosen)):
            slots[row, at], weights[row, at] = own[chosen[at]], heavy[chosen[at]]


@kernel
def _scale(
    slots: Array,
    weights: Array,
    languages: Array,
    powers: Array,
    scaled: Array,
    counts: Array,
    logs: Ragged,
) -> None:
    for row in range(len(slots)):
        language, power, square = languages[row], np.float32(powers[row]), 1e-12
        log = logs.values[logs.bounds[language] : logs.bounds[language + 1]]
        for at in range(WIDTH):
            scaled[row, at] = 0
            if weights[row, at] > 0:
                count = min(counts[_place(slots[row, at], language)], len(log) - 1)
                scaled[row, at] = weights[row, at] * np.exp(power * log[count])
                square += scaled[row, at] ** 2
        for at in range(WIDTH):
            scaled[row, at] *= np.float32(1 / np.sqrt(square))
