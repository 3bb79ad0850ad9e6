"""How much each term says in its language, and an article's best terms."""

from typing import NamedTuple, TypeVar

import numpy as np

from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int32s, Int64s, UInt8s
from storyfold.sketch.arrays.kernel import kernel
from storyfold.sketch.arrays.ragged import Ragged, bounds_of
from storyfold.sketch.arrays.threads import in_spans, row_cuts
from storyfold.stories.features.terms import OPENS_BODY, OPENS_TITLE, SLOTS, Terms, TitleTerms
from storyfold.text.languages.detection import LANGUAGES

Whole = TypeVar("Whole", int, Int64s)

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
# Factors on the claim of a title's term to be its subject.
_OPENS_TITLE_FACTOR = 1.5
_OPENS_BODY_FACTOR = 1.3
_BISECTIONS = 12


class TermCounts(NamedTuple):
    """What has been seen so far."""

    terms: Int32s  # (SLOTS,): in how many articles of a language a term stood, at `_count_place`
    articles: Int64s  # of each language


class BestTerms(NamedTuple):
    """Both have shape (articles, WIDTH). A row with fewer terms is padded with weight 0."""

    slots: Int32s
    weights: Float32s


class Subjects(NamedTuple):
    """For each article, what its title names: its rarest prominent term."""

    slots: Int64s  # -1 if it has none
    roles: UInt8s


class TermWeights:
    """How rare each term is among the articles seen in each language.

    Counted over all languages together, a French function word would look rare.
    """

    def __init__(self) -> None:
        self.counts = TermCounts(np.zeros(SLOTS, np.int32), np.zeros(len(LANGUAGES), np.int64))
        self._is_fixed = False

    def fix(self, counts: TermCounts) -> None:
        """Take counts that already cover every article to come."""
        self.counts = counts
        self._is_fixed = True

    def count(self, terms: Terms) -> None:
        """Add these articles to the counts, unless those are fixed."""
        if self._is_fixed:
            return
        if self.counts.articles.sum() > _MEMORY:
            self.counts = TermCounts(self.counts.terms // 2, self.counts.articles // 2)
        _tally(self.counts, terms.slots, terms.languages)

    def best(self, terms: Terms) -> BestTerms:
        """Choose each article's terms that are weightiest and rarest."""
        count = len(terms.languages)
        best = BestTerms(np.zeros((count, WIDTH), np.int32), np.zeros((count, WIDTH), np.float32))
        logs = self._log_rarities()
        worths = Ragged(np.exp(_CHOOSING_POWER * logs.values), logs.bounds)

        def choose(start: int, stop: int) -> None:
            rows = slice(start, stop)
            slots = Ragged(terms.slots.values, terms.slots.bounds[start : stop + 1])
            out = BestTerms(best.slots[rows], best.weights[rows])
            _choose(slots, terms.weights, terms.languages[rows], self.counts.terms, worths, out)

        in_spans(choose, row_cuts(count), "Weighing")
        return best

    def unit_rows(
        self, slots: Int32s, weights: Float32s, languages: Int64s, powers: Float64s
    ) -> Float32s:
        """The weights times their terms' rarity to each row's power, each row scaled to length 1.

        `slots`, `weights` and the result have shape (articles, WIDTH).
        """
        scaled = np.empty(weights.shape, np.float32)
        logs = self._log_rarities()

        def scale(start: int, stop: int) -> None:
            rows = slice(start, stop)
            terms = BestTerms(slots[rows], weights[rows])
            _scale(terms, languages[rows], powers[rows], self.counts.terms, logs, scaled[rows])

        in_spans(scale, row_cuts(len(slots)), "Weighing")
        return scaled

    def shares(self, slots: Int32s | Int64s, languages: Int64s) -> Float64s:
        """The share of its language's articles that have each term, as if at least one did."""
        places = _count_place(slots.astype(np.int64), languages.astype(np.int64))
        with_term = self.counts.terms[places].clip(1)
        in_language = self.counts.articles[languages].clip(1)
        return np.asarray(with_term / in_language).clip(max=1)

    def subjects(self, terms: Terms) -> Subjects:
        """Choose each article's subject."""
        return _subjects(terms.in_title, terms.languages, self.counts)

    def _log_rarities(self) -> Ragged[np.float32]:
        """For each language, the logarithm of the IDF of a term that stood in 0, 1, 2... articles."""
        articles = self.counts.articles.clip(1)
        sizes = np.minimum(articles, _MOST_COUNT) + 1
        bounds = bounds_of(sizes)
        counts = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes)
        rarities = np.log1p(np.repeat(articles, sizes) / (counts.clip(1) + _SMOOTHING))
        discounted = rarities * np.where(counts > 1, 1, _ONCE)
        return Ragged(np.log(discounted).astype(np.float32), bounds)


@kernel
def _count_place(slot: Whole, language: Whole) -> Whole:
    """Where in `TermCounts.terms` a term is counted for a language."""
    return (slot + language * _STRIDE) & (SLOTS - 1)


@kernel
def _tally(counts: TermCounts, slots: Ragged[np.int32], languages: Int64s) -> None:
    """Count articles, each with a row of distinct terms and a language."""
    for row in range(len(languages)):
        counts.articles[languages[row]] += 1
        for at in range(slots.bounds[row], slots.bounds[row + 1]):
            counts.terms[_count_place(slots.values[at], languages[row])] += 1


@kernel
def _subjects(in_title: TitleTerms, languages: Int64s, counts: TermCounts) -> Subjects:
    """Pick the term of each title that scores highest by weight, rarity and role."""
    named, prominence, roles = in_title
    subjects, their_roles = np.full(len(languages), -1), np.zeros(len(languages), np.uint8)
    for row, language in enumerate(languages):
        best = 0.0
        for at in range(named.bounds[row], named.bounds[row + 1]):
            count = max(counts.terms[_count_place(named.values[at], language)], 1)
            score = prominence[at] * np.log1p(counts.articles[language] / count)
            opening = _OPENS_TITLE_FACTOR if roles[at] & OPENS_TITLE else 1
            score *= opening * (_OPENS_BODY_FACTOR if roles[at] & OPENS_BODY else 1)
            if score > best:
                best, subjects[row], their_roles[row] = score, named.values[at], roles[at]
    return Subjects(subjects, their_roles)


@kernel
def keep_top(values: Float32s, most: int, chosen: Int64s) -> int:
    """Put in `chosen` the places of the `most` highest positive values, in order of place.

    Gives how many there are.
    """
    low = high = np.float32(0)
    if len(values) > most:
        for at in range(len(values)):
            high = max(high, values[at])
        for _ in range(_BISECTIONS):  # for the cut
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
    terms: Ragged[np.int32],
    given: Float32s,
    languages: Int64s,
    counts: Int32s,
    worths: Ragged[np.float32],
    out: BestTerms,
) -> None:
    """Fill `out` with each row's best terms, whose weights are `given` beside `terms.values`.

    `counts` is `TermCounts.terms`. `worths` has a row for each language: what a term of each count is
    worth.
    """
    slots, weights = out
    chosen = np.empty(WIDTH, np.int64)
    for row in range(len(slots)):
        start, stop, language = terms.bounds[row], terms.bounds[row + 1], languages[row]
        own, heavy = terms.values[start:stop], given[start:stop]
        worth = worths.values[worths.bounds[language] : worths.bounds[language + 1]]
        scores = np.empty(len(own), np.float32)
        for at in range(len(own)):
            scores[at] = (
                heavy[at] * worth[min(counts[_count_place(own[at], language)], len(worth) - 1)]
            )
        for at in range(keep_top(scores, WIDTH, chosen)):
            slots[row, at], weights[row, at] = own[chosen[at]], heavy[chosen[at]]


@kernel
def _scale(
    terms: BestTerms,
    languages: Int64s,
    powers: Float64s,
    counts: Int32s,
    logs: Ragged[np.float32],
    scaled: Float32s,
) -> None:
    """Fill `scaled` as `unit_rows` says. `counts` is `TermCounts.terms`, and `logs` the log rarities."""
    slots, weights = terms
    for row in range(len(slots)):
        language, power, square = languages[row], np.float32(powers[row]), 1e-12
        log = logs.values[logs.bounds[language] : logs.bounds[language + 1]]
        for at in range(WIDTH):
            scaled[row, at] = 0
            if weights[row, at] > 0:
                count = min(counts[_count_place(slots[row, at], language)], len(log) - 1)
                scaled[row, at] = weights[row, at] * np.exp(power * log[count])
                square += scaled[row, at] ** 2
        for at in range(WIDTH):
            scaled[row, at] *= np.float32(1 / np.sqrt(square))
