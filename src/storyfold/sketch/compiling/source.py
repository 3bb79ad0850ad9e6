"""A kernel's source: its own code, and the parts and constants that it names."""

import hashlib
import math
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from storyfold.sketch.compiling.parameters import parameters_of

Function = TypeVar("Function", bound=Callable[..., Any])

_PARTS: set[Callable[..., Any]] = set()
_INLINE_PARTS: set[Callable[..., Any]] = set()


def kernel_part(function: Function) -> Function:
    """Mark a function that kernels call. It is compiled into them, and stays plain for Python."""
    _PARTS.add(function)
    return function


def inline_part(function: Function) -> Function:
    """Mark a part that is pasted into its callers, and so may take any types and give a view."""
    _INLINE_PARTS.add(function)
    return kernel_part(function)


def is_inline(function: FunctionType) -> bool:
    """Whether it was marked by `inline_part`."""
    return function in _INLINE_PARTS


def parts_called_by(function: FunctionType) -> dict[str, FunctionType]:
    """By the names that it has for them."""
    return {
        name: value
        for name, value in _globals_of(function)
        if isinstance(value, FunctionType) and value in _PARTS
    }


def code_size(function: FunctionType) -> int:
    """A measure of how long it takes to compile."""
    parts = parts_called_by(function).values()
    return len(function.__code__.co_code) + sum(map(code_size, parts))


@cache
def source_digest(function: FunctionType) -> str:
    """Changes with anything in the project that could change the function's machine code."""
    code = function.__code__
    facts: list[object] = [function.__module__, function.__name__]  # its file refers to it by these
    facts += [code.co_code, code.co_consts, code.co_names, code.co_varnames]
    facts.append(None if is_inline(function) else parameters_of(function))
    parts = parts_called_by(function)
    for name, value in _globals_of(function):
        facts.append(source_digest(parts[name]) if name in parts else _described(name, value))
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _globals_of(function: FunctionType) -> Iterator[tuple[str, Any]]:
    for name in function.__code__.co_names:
        if name in function.__globals__:
            yield name, function.__globals__[name]


def _described(name: str, value: Any) -> str:
    """All that a compiler takes from a global. One that cannot be told whole is refused."""
    if value is np or value is math:
        return str(value.__name__)
    if isinstance(value, int | float | np.number):
        return f"{type(value).__name__} {value}"
    if isinstance(value, tuple):
        return str([_described(name, item) for item in value])
    if isinstance(value, type) and hasattr(value, "_fields"):
        return f"{value!r}{value._fields}"
    raise TypeError(f"A kernel cannot use {name}. Pass it in, or mark it as a kernel_part.")
