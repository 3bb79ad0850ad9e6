"""The one signature of a kernel, read from its annotations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, get_args, get_origin, get_type_hints

import numpy as np

from storyfold.sketch.arrays.dtypes import Cost


@dataclass(frozen=True)
class NumberType:
    """An int, a float, a bool, or one of NumPy's numbers."""

    kind: type

    def conformed(self, value: Any) -> Any:
        # Beside a float32, only NumPy's own float keeps its precision, as it does when compiled.
        return np.float64(value) if self.kind is float else self.kind(value)

    def work_in(self, value: Any) -> int:
        return 0


@dataclass(frozen=True)
class ArrayType:
    """A contiguous array."""

    dtype: np.dtype[Any]
    dimensions: int
    cost: int  # of a value

    def conformed(self, value: Any) -> Any:
        # Machine code would read any other array as if it were this kind.
        if value.ndim != self.dimensions or value.dtype != self.dtype:
            raise TypeError(f"{self} is wanted, not {value.ndim} dimensions of {value.dtype}")
        flags = value.flags
        return value if flags.c_contiguous and flags.aligned else value.copy()

    def work_in(self, value: Any) -> int:
        return self.cost * int(value.size)


@dataclass(frozen=True)
class TupleType:
    """A named tuple, or a plain one."""

    kind: Any
    fields: "tuple[ParameterType, ...]"

    def conformed(self, value: Any) -> Any:
        items = [field.conformed(item) for field, item in zip(self.fields, value, strict=True)]
        return tuple(items) if self.kind is tuple else self.kind(*items)

    def work_in(self, value: Any) -> int:
        return sum(field.work_in(item) for field, item in zip(self.fields, value, strict=True))

    def __repr__(self) -> str:
        return f"{self.kind!r}{getattr(self.kind, '_fields', ())}{self.fields}"


ParameterType: TypeAlias = NumberType | ArrayType | TupleType


def parameters_of(function: Callable[..., Any]) -> TupleType:
    """The types of all of a function's parameters."""
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    return TupleType(tuple, tuple(_type_of(hint, ()) for hint in hints.values()))


def _type_of(hint: Any, marks: tuple[object, ...]) -> ParameterType:
    """`marks` are those of `dtypes` that stand around the hint."""
    kind = get_origin(hint) or hint
    arguments = get_args(hint)
    if kind is Annotated:
        return _type_of(arguments[0], (*marks, *arguments[1:]))
    if hasattr(kind, "__value__"):  # NDArray, where it is declared by a `type` statement
        return _type_of(kind.__value__[arguments], marks)
    if kind is np.ndarray:
        (scalar,) = get_args(arguments[1])
        cost = next((mark.times for mark in marks if isinstance(mark, Cost)), 1)
        return ArrayType(np.dtype(scalar), 2 if "matrix" in marks else 1, cost)
    if kind is tuple:
        return TupleType(tuple, tuple(_type_of(field, marks) for field in arguments))
    if issubclass(kind, tuple):
        fields = get_type_hints(kind, include_extras=True).values()
        filled_in = [
            field[arguments] if arguments and field.__parameters__ else field for field in fields
        ]
        return TupleType(kind, tuple(_type_of(field, marks) for field in filled_in))
    return NumberType(kind)
