"""How much each term says in its language, and an article's best terms."""

import math
import threading
from typing import NamedTuple, TypeVar

import numpy as np

from storyfold.sketch.arrays.dtypes import (
    Float32s,
    Float64s,
    Int32s,
    Int64s,
    Lookup,
    Matrix,
    UInt8s,
)
from storyfold.sketch.arrays.ragged import Ragged, bounds_of, row_of
from storyfold.sketch.arrays.threads import in_spans, row_cuts
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import inline_part, kernel_part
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
_TINY = 1e-12  # so that an article with no terms has a length


class TermCounts(NamedTuple):
    """What has been seen so far."""

    # (SLOTS,): in how many articles of a language a term stood, at `_count_place`
    terms: Lookup[Int32s]
    articles: Int64s  # of each language


class PackedCounts(NamedTuple):
    """`TermCounts` without its empty places, which take most of its memory after a small input."""

    places: Int32s
    terms: Int32s
    articles: Int64s

    @classmethod
    def of(cls, counts: TermCounts) -> "PackedCounts":
        places = np.flatnonzero(counts.terms != 0)
        return cls(places.astype(np.int32), counts.terms[places], counts.articles)

    def unpacked(self) -> TermCounts:
        terms = np.zeros(SLOTS, np.int32)
        terms[self.places] = self.terms
        return TermCounts(terms, self.articles)


class BestTerms(NamedTuple):
    """Both have shape (articles, WIDTH). A row with fewer terms is padded with weight 0."""

    slots: Matrix[Int32s]
    weights: Matrix[Float32s]


def room_for_best(articles: int) -> BestTerms:
    """With no terms yet."""
    return BestTerms(np.zeros((articles, WIDTH), np.int32), np.zeros((articles, WIDTH), np.float32))


class ChoosingRoom(NamedTuple):
    """The two arrays that `keep_top` takes."""

    values: Float32s
    chosen: Int64s


def room_to_choose(values: int) -> ChoosingRoom:
    """For choosing among at most so many values."""
    return ChoosingRoom(np.empty(values, np.float32), np.empty(values + 1, np.int64))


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
        self._counting = threading.Lock()

    def fix(self, counts: TermCounts) -> None:
        """Take counts that already cover every article to come."""
        self.counts = counts
        self._is_fixed = True

    def fade(self) -> None:
        """Halve the counts if they have grown large. This comes before each batch."""
        if not self._is_fixed and self.counts.articles.sum() > _MEMORY:
            self.counts = TermCounts(self.counts.terms // 2, self.counts.articles // 2)

    def count(self, terms: Terms) -> None:
        """Add these articles to the counts, unless those are fixed. Any thread may call it."""
        if not self._is_fixed:
            with self._counting:
                _tally(self.counts, terms.slots, terms.languages)

    def worths(self) -> Ragged[np.float32]:
        """For `choose`: for each language, what a term that stood in 0, 1, 2... articles is worth."""
        logs = self._log_rarities()
        return Ragged(np.exp(_CHOOSING_POWER * logs.values), logs.bounds)

    def choose(self, terms: Terms, worths: Ragged[np.float32], best: BestTerms) -> None:
        """Fill in each article's terms that are weightiest and rarest."""
        room = room_to_choose(int(terms.slots.sizes.max(initial=0)))
        _choose(terms.slots, terms.weights, terms.languages, self.counts.terms, worths, room, best)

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
            own = scaled[rows]
            _look_up_logs(slots[rows], languages[rows], self.counts.terms, logs, own)
            own *= powers[rows, None].astype(np.float32)
            np.exp(own, out=own)
            own *= weights[rows]
            own /= np.sqrt(np.einsum("ij,ij->i", own, own) + _TINY)[:, None]

        in_spans(scale, row_cuts(len(slots)), "Weighing")
        return scaled

    def holders(self, slots: Int32s | Int64s, languages: Int64s) -> Int32s:
        """How many of its language's articles have had each term, as if at least one did."""
        places = _count_place(slots.astype(np.int64), languages.astype(np.int64))
        return np.asarray(self.counts.terms[places].clip(1))

    def shares(self, slots: Int32s | Int64s, languages: Int64s) -> Float64s:
        """The share of its language's articles that have each term, as if at least one did."""
        in_language = self.counts.articles[languages].clip(1)
        return np.asarray(self.holders(slots, languages) / in_language).clip(max=1)

    def subjects(self, terms: Terms) -> Subjects:
        """Choose each article's subject."""
        count = len(terms.languages)
        subjects = Subjects(np.full(count, -1), np.zeros(count, np.uint8))
        _pick_subjects(terms.in_title, terms.languages, self.counts, subjects)
        return subjects

    def _log_rarities(self) -> Ragged[np.float32]:
        """For each language, the logarithm of the IDF of a term that stood in 0, 1, 2... articles."""
        articles = self.counts.articles.clip(1)
        sizes = np.minimum(articles, _MOST_COUNT) + 1
        bounds = bounds_of(sizes)
        counts = np.arange(bounds[-1]) - np.repeat(bounds[:-1], sizes)
        rarities = np.log1p(np.repeat(articles, sizes) / (counts.clip(1) + _SMOOTHING))
        discounted = rarities * np.where(counts > 1, 1, _ONCE)
        return Ragged(np.log(discounted).astype(np.float32), bounds)


@inline_part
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
def _pick_subjects(
    in_title: TitleTerms, languages: Int64s, counts: TermCounts, out: Subjects
) -> None:
    """Pick the term of each title that scores highest by weight, rarity and role."""
    named, prominence, roles = in_title
    subjects, their_roles = out
    for row in range(len(languages)):
        best, language = 0.0, languages[row]
        for at in range(named.bounds[row], named.bounds[row + 1]):
            count = max(counts.terms[_count_place(named.values[at], language)], 1)
            score = np.float64(prominence[at]) * math.log1p(counts.articles[language] / count)
            opening = _OPENS_TITLE_FACTOR if roles[at] & OPENS_TITLE else 1.0
            score *= opening * (_OPENS_BODY_FACTOR if roles[at] & OPENS_BODY else 1.0)
            if score > best:
                best, subjects[row], their_roles[row] = score, named.values[at], roles[at]


@kernel_part
def keep_top(values: Float32s, most: int, chosen: Int64s) -> int:
    """Put in `chosen` the places of the `most` highest positive values, in order of place.

    Gives how many there are. `chosen` needs room for one more.
    """
    low = high = np.float32(0)
    spare = most  # for those between low and high
    if len(values) > most:
        for at in range(len(values)):
            high = values[at] if values[at] > high else high
        for _ in range(_BISECTIONS):  # for the cut
            middle, above = (low + high) * np.float32(0.5), 0
            for at in range(len(values)):
                above += values[at] > middle
            if above > most:
                low = middle
            else:
                high, spare = middle, most - above
                if above == most:
                    break
    count = 0
    for at in range(len(values)):  # which are kept cannot be foreseen, so there are no branches
        is_spare = (values[at] > low) & (values[at] <= high) & (spare > 0)
        spare -= is_spare
        chosen[count] = at
        count += is_spare | (values[at] > high)
    return count


@kernel
def _choose(
    terms: Ragged[np.int32],
    given: Float32s,
    languages: Int64s,
    counts: Lookup[Int32s],
    worths: Ragged[np.float32],
    room: ChoosingRoom,
    out: BestTerms,
) -> None:
    """Fill `out` with each row's best terms, whose weights are `given` beside `terms.values`.

    `counts` is `TermCounts.terms`. `worths` has a row for each language: what a term of each count is
    worth.
    """
    slots, weights = out
    chosen = room.chosen
    for row in range(len(slots)):
        start, stop, language = terms.bounds[row], terms.bounds[row + 1], languages[row]
        own, heavy = terms.values[start:stop], given[start:stop]
        worth = row_of(worths, language)
        scores = room.values[: len(own)]
        for at in range(len(own)):
            scores[at] = (
                heavy[at] * worth[min(counts[_count_place(own[at], language)], len(worth) - 1)]
            )
        for at in range(keep_top(scores, WIDTH, chosen)):
            slots[row, at], weights[row, at] = own[chosen[at]], heavy[chosen[at]]


@kernel
def _look_up_logs(
    slots: Matrix[Int32s],
    languages: Int64s,
    counts: Lookup[Int32s],
    logs: Ragged[np.float32],
    out: Matrix[Float32s],
) -> None:
    """Fill `out` with each term's log rarity, from `logs`. `counts` is `TermCounts.terms`."""
    for row in range(len(slots)):
        language = languages[row]
        log = row_of(logs, language)
        for at in range(WIDTH):
            out[row, at] = log[min(counts[_count_place(slots[row, at], language)], len(log) - 1)]
