"""Which text of a family is kept: the order in which the texts are gone through."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyfold.errors import InputError
from storyfold.model import is_missing
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.inputs.columns import python_values

RULES = ("first", "longest")
LEAST_INEXACT = 2.0**53  # from here, floats skip whole numbers
_RANKED = (Real, Decimal, date, timedelta, np.bool_, np.datetime64)


def priorities_of(keep: object) -> NDArray[Any] | str:
    """Check the caller's choice, and give one of RULES or an array that `ordered` takes."""
    if isinstance(keep, str) and keep in RULES:
        return keep
    if isinstance(keep, str | bytes | Mapping | set) or not isinstance(keep, Iterable):
        raise InputError(
            f'keep is {keep!r:.40}. Give "first", "longest", or a priority for each text, such as '
            "frame['quality']."
        )
    is_column = hasattr(keep, "__array__") and hasattr(keep, "__len__")
    values = np.asarray(keep) if is_column else np.fromiter(keep, object)
    if values.ndim != 1:
        raise InputError(f"keep has the shape {values.shape}. Give one priority for each text.")
    # A column of whole numbers with a gap becomes floats, and a mask is lost.
    if np.ma.isMaskedArray(keep) or (
        values.dtype.kind == "f" and (np.abs(values) >= LEAST_INEXACT).any()
    ):
        return ranks_of([None if each is np.ma.masked else each for each in python_values(keep)])
    return values if values.dtype.kind in "biufmM" else ranks_of(values.tolist())


def ordered(keep: NDArray[Any] | str, lengths: Int64s, earliest_first: Int64s) -> Int64s:
    """The texts' positions, with those that are rather kept first, and the earliest on a tie.

    Raises:
        InputError: There is not one priority for each text.
    """
    if isinstance(keep, str) and keep == "first":
        return earliest_first
    priorities = lengths if isinstance(keep, str) else keep
    if len(priorities) != len(lengths):
        raise InputError(
            f"keep has {counted(len(priorities), 'priority', 'priorities')} for "
            f"{counted(len(lengths), 'text')}. Give one for each."
        )
    is_known: Bools = priorities == priorities  # unlike NaN and NaT
    ranks = np.full(len(priorities), -1)
    ranks[is_known] = np.unique(priorities[is_known], return_inverse=True)[1]
    return earliest_first[np.argsort(-ranks[earliest_first], kind="stable")]


def ranks_of(values: list[Any]) -> NDArray[np.int64]:
    """Numbers in the same order as the values, with the least for those that are missing."""
    for position, value in enumerate(values):
        if not isinstance(value, _RANKED) and not is_missing(value):
            raise InputError(
                f"keep[{position}] is {value!r:.40}. Give numbers or dates; the highest is kept."
            )
    try:
        in_order = sorted({value for value in values if not is_missing(value) and value == value})
    except (TypeError, ArithmeticError):
        raise InputError(
            "keep has priorities that cannot be compared. Give all numbers, or all dates of one kind."
        ) from None
    rank_of = {value: rank for rank, value in enumerate(in_order)}
    return np.array([rank_of.get(value, -1) for value in values], np.int64)
