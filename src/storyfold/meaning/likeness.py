"""How likely two stories in different languages are to tell one event."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from storyfold import progress
from storyfold.meaning.calibration import Calibration
from storyfold.meaning.encoders.encoder import centred_rows, check_widths
from storyfold.meaning.gists import Gist
from storyfold.sketch.arrays.dtypes import Float32s, Int64s
from storyfold.text.languages.stopwords import EAST_ASIAN

# A score is the cosine of two vectors, and these times what the method of that name gives.
_NAMES = 0.28
_CROWDING = 0.6
_GAP = 0.32
_SMALLNESS = 0.08
_OTHER_SCRIPT = 0.13  # where names are harder to match

_MOST_FROM_NAMES = 1.05
_ENOUGH_NAMES = 0.4
_RARE = 5.0  # the IDF of a name that counts in full
_UNSEEN_STORIES = 100  # are counted too, or among a few stories every name would be common
_CALIBRATION_WEIGHT = 12  # in stories, in a language's centre
_CROWD = slice(6, 22)  # of a story's nearest; those before them may all be its counterparts
_LEAST_CROWDING = 0.2
# A great storyline's stories are like each other, and still have their counterparts. A lone article
# that is like so many is one that the model cannot read, such as a list of local names.
_MOST_CROWDING = 0.5
_UNDATED_GAP = 0.1  # windows
_NEIGHBOURS = 16
_LEAST_COSINE = 0.3  # of a neighbour
_CELLS_AT_ONCE = 4_000_000
_MOST_ROWS_AT_ONCE = 256


class Likeness:
    """Among some stories, which are known by their rows. It looks around only those asked about.

    Args:
        gists: One or more.
        calibration: Of the model that made them.
        window: Seconds. Stories that are further apart are no counterparts.
    """

    def __init__(self, gists: Sequence[Gist], calibration: Calibration, window: float) -> None:
        self.gists = gists
        self._stretch = calibration.stretch
        self._window = window
        _, self._languages = np.unique([gist.language for gist in gists], return_inverse=True)
        self._firsts = np.array([gist.first for gist in gists])
        self._middles = np.array([gist.middle for gist in gists])
        vectors = np.array([gist.vector for gist in gists], np.float32)
        check_widths(calibration.centre, vectors)
        self._centres = _language_centres(vectors, self._languages, calibration.centre)
        # A model that knows nothing of a text may give it only zeros.
        is_known = vectors.any(axis=1, keepdims=True)
        self.vectors: Float32s = centred_rows(vectors, self._centres[self._languages]) * is_known
        hashes = np.concatenate([gist.names.hashes for gist in gists])
        self._name_hashes, counts = np.unique(hashes, return_counts=True)
        self._rarities = np.log((len(gists) + _UNSEEN_STORIES) / counts) / _RARE
        self._neighbours: dict[int, list[int]] = {}
        self._crowdings: dict[int, float] = {}
        self._scores: dict[tuple[int, int], float] = {}

    def neighbours(self, rows: Iterable[int]) -> dict[int, list[int]]:
        """For each, the stories in other languages that are worth a `score`."""
        wanted = list(rows)
        self._look_around(wanted)
        found = {row: self._neighbours[row] for row in wanted}
        self._look_around({other for own in found.values() for other in own})
        return found

    def score(self, one: int, other: int) -> float:
        """Of two rows that `neighbours` has taken or given."""
        pair = (min(one, other), max(one, other))
        if pair not in self._scores:
            names = self._names(*pair)
            self._scores[pair] = (
                self.cosine(self.vectors[one], self.vectors[other])
                + _NAMES * names
                - _CROWDING * self._crowding(*pair, names)
                - _GAP * self._gap(*pair)
                - _SMALLNESS * self._smallness(*pair)
                + _OTHER_SCRIPT * self._other_script(*pair)
            )
        return self._scores[pair]

    def cosine(self, one: Float32s, other: Float32s) -> float:
        """Of two centred vectors, on the scale that all models share."""
        return min(self._stretch * float(one @ other), 1)

    def centred(self, vectors: Float32s, row: int) -> Float32s:
        """Those of some texts in that story's language, less what all its texts have in common."""
        return centred_rows(vectors, self._centres[self._languages[row]])

    def _names(self, one: int, other: int) -> float:
        """The first shared name says the most."""
        own, others = self.gists[one].names, self.gists[other].names
        shared, in_own, in_others = np.intersect1d(
            own.hashes, others.hashes, assume_unique=True, return_indices=True
        )
        rarities = self._rarities[np.searchsorted(self._name_hashes, shared)]
        product = float((rarities * own.weights[in_own]) @ (rarities * others.weights[in_others]))
        return min(math.sqrt(math.log1p(product)), _MOST_FROM_NAMES)

    def _crowding(self, one: int, other: int, names: float) -> float:
        """How like its next best each is.

        Weather and accidents are like many others, so it counts more for two that share no name.
        """
        crowding = (self._crowdings[one] + self._crowdings[other]) / 2
        return crowding + (crowding - _LEAST_CROWDING) * max(1 - names / _ENOUGH_NAMES, 0)

    def _gap(self, one: int, other: int) -> float:
        """In windows. Two stories are near if they began together, or were at their height together."""
        own, others = self.gists[one], self.gists[other]
        seconds = min(abs(own.first - others.first), abs(own.middle - others.middle))
        return _UNDATED_GAP if math.isnan(seconds) else seconds / self._window

    def _smallness(self, one: int, other: int) -> float:
        return (1 / self.gists[one].size + 1 / self.gists[other].size) / 2

    def _other_script(self, one: int, other: int) -> bool:
        return any(self.gists[row].language in EAST_ASIAN for row in (one, other))

    def _gaps(self, rows: Int64s, columns: Int64s) -> Float32s:
        """The `_gap` of each row with each column. For one pair, NumPy would be far slower."""
        at_start = abs(self._firsts[rows, None] - self._firsts[columns])
        at_height = abs(self._middles[rows, None] - self._middles[columns])
        gaps = np.minimum(at_start, at_height) / self._window
        return np.asarray(np.nan_to_num(gaps, copy=False, nan=_UNDATED_GAP), np.float32)

    def _look_around(self, rows: Iterable[int]) -> None:
        unseen = np.array([row for row in rows if row not in self._neighbours], np.int64)
        unseen = unseen[np.argsort(self._middles[unseen], kind="stable")]
        step = int(np.clip(_CELLS_AT_ONCE // len(self.gists), 16, _MOST_ROWS_AT_ONCE))
        for start in range(0, len(unseen), step):
            progress.report("Comparing languages", start, len(unseen))
            self._look_around_block(unseen[start : start + step])

    def _look_around_block(self, rows: Int64s) -> None:
        columns = self._near_in_time(rows)
        gaps = self._gaps(rows, columns)
        cosines = self._stretch * (self.vectors[rows] @ self.vectors[columns].T) - _GAP * gaps
        cosines[gaps > 1] = 0
        nearest = np.take_along_axis(cosines, _greatest(cosines, _CROWD.stop), axis=1)
        crowdings = nearest[:, _CROWD].clip(min=0).sum(axis=1) / (_CROWD.stop - _CROWD.start)
        cosines[self._languages[rows, None] == self._languages[columns]] = 0
        for place, best in enumerate(_greatest(cosines, _NEIGHBOURS)):
            row = int(rows[place])
            most = _MOST_CROWDING if self.gists[row].size > 1 else math.inf
            self._crowdings[row] = min(max(float(crowdings[place]), _LEAST_CROWDING), most)
            self._neighbours[row] = columns[best[cosines[place, best] > _LEAST_COSINE]].tolist()

    def _near_in_time(self, rows: Int64s) -> Int64s:
        """All that may be within a window of one of these. NaN is far from nothing."""
        is_far = np.ones(len(self.gists), np.bool_)
        for times in (self._firsts, self._middles):
            earliest, latest = times[rows].min() - self._window, times[rows].max() + self._window
            is_far &= (times < earliest) | (times > latest)
        return np.flatnonzero(~is_far)


def _language_centres(vectors: Float32s, languages: Int64s, usual: Float32s) -> Float32s:
    """Each language's mean. That of a few stories stays near the usual, or it would be their own."""
    counts = np.bincount(languages)
    sums = np.array([vectors[languages == each].sum(axis=0) for each in range(len(counts))])
    centres = (sums + _CALIBRATION_WEIGHT * usual) / (counts[:, None] + _CALIBRATION_WEIGHT)
    return np.asarray(centres, np.float32)


def _greatest(values: Float32s, count: int) -> Int64s:
    """For each row, the places of so many of its greatest values, the greatest first."""
    count = min(count, values.shape[1])
    places = np.argpartition(-values, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(values, places, axis=1), axis=1, kind="stable")
    return np.take_along_axis(places, order, axis=1)
