"""Arrays by their dtype. An array's shape and meaning are stated where it is used.

A kernel is compiled for the types in its annotations, so there the marks below matter.
"""

from dataclasses import dataclass
from typing import Annotated, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = TypeVar("Array")


@dataclass(frozen=True)
class Cost:
    """Marks an array each of whose values takes a kernel so many times as long as is usual."""

    times: int


Matrix: TypeAlias = Annotated[Array, "matrix"]  # has two dimensions; any other array has one
Lookup: TypeAlias = Annotated[Array, Cost(0)]  # a table whose size says nothing of a call's work

Bools: TypeAlias = NDArray[np.bool_]
UInt8s: TypeAlias = NDArray[np.uint8]
UInt32s: TypeAlias = NDArray[np.uint32]
UInt64s: TypeAlias = NDArray[np.uint64]
Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
Float32s: TypeAlias = NDArray[np.float32]
Float64s: TypeAlias = NDArray[np.float64]
Strings: TypeAlias = NDArray[np.object_]  # of Python strings; no kernel takes these

Hashes: TypeAlias = UInt64s  # well mixed, so that any of their bits may pick a slot in a table
CharacterTable: TypeAlias = Lookup[UInt32s]  # that of `text.characters`
