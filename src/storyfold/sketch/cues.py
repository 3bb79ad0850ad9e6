"""Finding, in one pass over many texts, those to which a rule of cleaning may apply.

A cue is a small pattern: alternatives parted by `|`, each a row of characters and of classes in
square brackets. All are matched at once by the shift-and method (Baeza-Yates and Gonnet, 1992), in
which each place of each alternative is a bit.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Lookup, UInt64s
from storyfold.sketch.arrays.ragged import CodeRows, row_of
from storyfold.sketch.arrays.threads import in_chunks
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.code_points import code_points

_PLACE = r"\[(?:\\.|[^\]])+\]|[^|]"
_ALTERNATIVE = f"(?:{_PLACE})+"
_MOST_PLACES = 64
_BEYOND = 0xFFFF  # stands for every character beyond the basic plane, and fits every place


class _Matcher(NamedTuple):
    """Some cues as bits."""

    fits: UInt64s  # for each character, the places that it fits
    firsts: int  # the first place of each alternative
    lasts: list[int]  # for each cue, the last places of its alternatives


def cues_in(texts: Sequence[str], cues: tuple[str, ...]) -> list[Bools]:
    """For each cue, mark the texts that have it. One with an emoji may be marked without."""
    matcher = _matcher(cues)

    def reached_in(chunk: Sequence[str]) -> UInt64s:
        reached = np.empty(len(chunk), np.uint64)
        _match(code_points(chunk), matcher.fits, np.uint64(matcher.firsts), reached)
        return reached

    reached = np.concatenate(in_chunks(reached_in, texts, "Searching"))
    return [reached & np.uint64(lasts) != 0 for lasts in matcher.lasts]


@cache
def _matcher(cues: tuple[str, ...]) -> _Matcher:
    plane = str(np.arange(_BEYOND, dtype="<u4").data, "utf-32-le", "surrogatepass")
    fits = np.zeros(_BEYOND + 1, np.uint64)
    firsts = count = 0
    last_of = {}
    for alternative in dict.fromkeys(re.findall(_ALTERNATIVE, "|".join(cues))):
        firsts |= 1 << count
        for place in re.findall(_PLACE, alternative):
            if count == _MOST_PLACES:
                raise ValueError(f"These cues have more than {_MOST_PLACES} places: {cues}")
            pattern = f"{place}+" if len(place) > 1 else re.escape(place)
            for run in re.finditer(pattern, plane):
                fits[run.start() : run.end()] |= np.uint64(1 << count)
            count += 1
        last_of[alternative] = 1 << count - 1
    fits[_BEYOND] = (1 << count) - 1
    lasts = [sum({last_of[each] for each in re.findall(_ALTERNATIVE, cue)}) for cue in cues]
    return _Matcher(fits, firsts, lasts)


@kernel
def _match(texts: CodeRows, fits: Lookup[UInt64s], firsts: np.uint64, reached: UInt64s) -> None:
    """Fill in, for each text, the places up to which an alternative matches somewhere in it."""
    for text in range(len(reached)):
        matching = seen = np.uint64(0)
        for code in row_of(texts, text):
            matching = (matching << np.uint64(1) | firsts) & fits[min(code, np.uint32(_BEYOND))]
            seen |= matching
        reached[text] = seen
