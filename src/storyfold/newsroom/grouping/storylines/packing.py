"""Between the engine's profiles of stories and their stored rows."""

from collections.abc import Sequence

import numpy as np

from storyfold.newsroom.storage.storylines.profiles import StoredProfile
from storyfold.sketch.arrays.ragged import bounds_of, lengths_of
from storyfold.stories.features.weights import WIDTH, room_for_best
from storyfold.storylines.profiles import StoryProfiles
from storyfold.text.languages.detection import LANGUAGE_NUMBERS, LANGUAGES, UNKNOWN

# Part of the stored format. A term is its slot, and below that its weight.
_TERM = np.dtype("<u4")
_WEIGHT_BITS = 10
_FULL_WEIGHT = (1 << _WEIGHT_BITS) - 1


def packed(numbers: Sequence[int], profiles: StoryProfiles) -> list[StoredProfile]:
    """Given the number of each one's story."""
    is_held = profiles.weights > 0
    weights = np.round(profiles.weights[is_held] * _FULL_WEIGHT).clip(1, _FULL_WEIGHT)
    terms = profiles.slots[is_held].astype(np.int64) << _WEIGHT_BITS | weights.astype(np.int64)
    data = terms.astype(_TERM).tobytes()
    bounds = (bounds_of(is_held.sum(axis=1)) * _TERM.itemsize).tolist()
    return [
        StoredProfile(
            story_number=number,
            terms=data[bounds[row] : bounds[row + 1]],
            size=int(profiles.sizes[row]),
            time=float(profiles.times[row]),
            language=LANGUAGES[profiles.languages[row]],
            outlet=int(profiles.outlets[row]),
            is_sure=bool(profiles.is_sure[row]),
            fullness=float(profiles.fullness[row]),
            formulaic=float(profiles.formulaic[row]),
            subject=int(profiles.subjects[row]),
        )
        for row, number in enumerate(numbers)
    ]


def unpacked(rows: Sequence[StoredProfile]) -> StoryProfiles:
    data = [row.terms for row in rows]
    terms = np.frombuffer(b"".join(data), _TERM)
    is_held = np.arange(WIDTH) < (lengths_of(data) // _TERM.itemsize)[:, None]
    best = room_for_best(len(rows))
    best.slots[is_held] = terms >> _WEIGHT_BITS
    best.weights[is_held] = (terms & _FULL_WEIGHT) / _FULL_WEIGHT
    unknown = LANGUAGE_NUMBERS[UNKNOWN]
    return StoryProfiles(
        slots=best.slots,
        weights=best.weights,
        sizes=np.array([row.size for row in rows]),
        times=np.array([row.time for row in rows]),
        languages=np.array([LANGUAGE_NUMBERS.get(row.language, unknown) for row in rows]),
        outlets=np.array([row.outlet for row in rows]),
        is_sure=np.array([row.is_sure for row in rows], np.bool_),
        fullness=np.array([row.fullness for row in rows]),
        formulaic=np.array([row.formulaic for row in rows]),
        subjects=np.array([row.subject for row in rows]),
    )
