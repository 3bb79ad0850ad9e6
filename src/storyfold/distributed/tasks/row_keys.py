"""Numbers that name a row within the whole input, and keep its order.

A key is the partition's number in the high bits, and the row's place within it in the low ones.
"""

import numpy as np
from numpy.typing import ArrayLike

from storyfold.sketch.arrays.dtypes import Int64s

_PLACE_BITS = 32


def row_keys(partition: int, places: ArrayLike) -> Int64s:
    return (partition << _PLACE_BITS) + np.asarray(places, np.int64)


def partitions_in(keys: Int64s) -> Int64s:
    return keys >> _PLACE_BITS


def places_in(keys: Int64s) -> Int64s:
    return keys & ((1 << _PLACE_BITS) - 1)
