"""Which stories could have a counterpart at all, by their languages and times. Others are not encoded."""

from collections.abc import Sequence

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Float64s
from storyfold.text.languages.detection import UNKNOWN


def within_reach(
    languages: Sequence[str], firsts: Float64s, lasts: Float64s, window: float
) -> Bools:
    """Whether each has a story in another known language within a window. NaN is near any time."""
    codes = np.array(languages, np.str_)
    is_known = ~np.isin(codes, ("", UNKNOWN))
    starts = np.nan_to_num(firsts, nan=-np.inf)
    ends = np.nan_to_num(lasts, nan=np.inf)
    found = np.zeros(len(codes), np.bool_)
    for language in np.unique(codes[is_known]):
        is_own = codes == language
        is_other = is_known & ~is_own
        begun = np.searchsorted(np.sort(starts[is_other]), ends[is_own] + window, side="right")
        over = np.searchsorted(np.sort(ends[is_other]), starts[is_own] - window, side="left")
        found[is_own] = begun > over
    return found
