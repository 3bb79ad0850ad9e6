"""The `@kernel` decorator: one function that runs as Python for a little work, and else compiled.

Both ways must give the same bits. CONTRIBUTING.md has the rules for that, and a test compares them.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Any, NamedTuple, cast

import numpy as np

from storyfold.sketch.compiling.folder import has_kernels
from storyfold.sketch.compiling.parameters import TupleType, parameters_of
from storyfold.sketch.compiling.source import Function


class _Work(NamedTuple):
    """An amount of work in kernels that run as Python."""

    values: int  # in the arrays of all calls, each times its `Cost`
    seconds: float  # of the processor, for work that arrays do not show


# What a process does as Python before it turns to machine code for good.
_AS_LONG_AS_LOADING = _Work(values=700_000, seconds=0.7)
_HALF_AS_LONG_AS_COMPILING = _Work(values=5_000_000, seconds=4.0)
_SMALL_CALL = 20_000  # values; such a call never waits for the compiler

_may_wait = ContextVar("may_wait", default=True)


class _Allowance:
    """The work that this process has done as Python, and whether that is enough."""

    def __init__(self) -> None:
        self.is_spent = False
        self.values = 0
        self.seconds = 0.0

    @cached_property
    def limit(self) -> _Work:
        return _AS_LONG_AS_LOADING if has_kernels() else _HALF_AS_LONG_AS_COMPILING

    def covers(self, values: int) -> bool:
        """Count a call, and say whether it is still to run as Python."""
        self.values += values
        self.is_spent |= self.values > self.limit.values or self.seconds > self.limit.seconds
        return not self.is_spent


_allowance = _Allowance()
_imported: list[FunctionType] = []  # the kernels that this process may come to need


class Kernel:
    """A function over arrays that allocates nothing, and runs without the GIL once compiled."""

    def __init__(self, function: FunctionType) -> None:
        update_wrapper(self, function)
        self._function = function
        self._code: Callable[..., Any] | None = None
        _imported.append(function)

    def __call__(self, *given: Any) -> Any:
        arguments = self._parameters.conformed(given)
        if self._code is None:
            self._code = self._code_for(self._parameters.work_in(arguments))
        return self._code(*arguments) if self._code else self._uncompiled(arguments)

    def __reduce__(self) -> str:
        return self._function.__qualname__

    @cached_property
    def _parameters(self) -> TupleType:
        return parameters_of(self._function)

    def _code_for(self, values: int) -> Callable[..., Any] | None:
        """None if a call with so many values is to run as Python."""
        if _allowance.covers(values):
            return None
        from storyfold.sketch.compiling.cache import kernel_cache  # it loads Numba

        if values > _SMALL_CALL and _may_wait.get():
            return kernel_cache.code_of(self._function, _imported)
        if _allowance.seconds > _HALF_AS_LONG_AS_COMPILING.seconds:  # as after many small batches
            _allowance.seconds = 0
            kernel_cache.start([self._function, *_imported])
        return kernel_cache.code_at_hand(self._function)

    def _uncompiled(self, arguments: tuple[Any, ...]) -> Any:
        started = time.thread_time()
        with np.errstate(all="ignore"):  # hashes overflow, and an unknown time is 0 / 0
            result = self._function(*arguments)
        _allowance.seconds += time.thread_time() - started
        return result


def kernel(function: Function) -> Function:
    """Make a kernel, for Python to call. Its annotations give the only types that it takes."""
    return cast(Function, Kernel(cast(FunctionType, function)))


def foresee(values: int) -> None:
    """Tell of a job of many calls. If it would not end as Python, it had better not start so."""
    _allowance.is_spent |= _allowance.values + values > _allowance.limit.values


@contextmanager
def never_waiting() -> Iterator[None]:
    """For work under a lock that others want: a kernel that is not yet compiled runs as Python."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


def imported_kernels() -> list[FunctionType]:
    """Those of all the modules that have been imported."""
    return list(_imported)
