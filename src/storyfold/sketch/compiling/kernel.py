"""The `@kernel` decorator: one function that runs as Python for a little work, and else compiled.

Both ways must give the same bits. CONTRIBUTING.md has the rules for that, and a test compares them.
"""

import time
from collections.abc import Callable
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Any, cast

import numpy as np

from storyfold.sketch.compiling.parameters import TupleType, parameters_of
from storyfold.sketch.compiling.source import Function

# What a process does as Python before it turns to machine code for good. That takes about as long
# as loading Numba, and far less than compiling.
_UNCOMPILED_VALUES = 1_500_000  # in the arrays of all calls
_UNCOMPILED_SECONDS = 3.0  # of the processor, for work that its arrays do not show
_SMALL_CALL = 20_000  # values; such a call never waits for the compiler


class _Allowance:
    """The work that this process may still do uncompiled."""

    def __init__(self) -> None:
        self.values = _UNCOMPILED_VALUES
        self.seconds = _UNCOMPILED_SECONDS

    @property
    def is_spent(self) -> bool:
        return self.values < 0 or self.seconds < 0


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
        _allowance.values -= values
        if not _allowance.is_spent:
            return None
        from storyfold.sketch.compiling.cache import kernel_cache  # it loads Numba

        if values > _SMALL_CALL:
            return kernel_cache.code_of(self._function, _imported)
        if _allowance.seconds < 0:  # such as a server's, after many small batches
            kernel_cache.start([self._function, *_imported])
        return kernel_cache.code_at_hand(self._function)

    def _uncompiled(self, arguments: tuple[Any, ...]) -> Any:
        started = time.thread_time()
        with np.errstate(all="ignore"):  # hashes overflow, and an unknown time is 0 / 0
            result = self._function(*arguments)
        _allowance.seconds -= time.thread_time() - started
        return result


def kernel(function: Function) -> Function:
    """Make a kernel, for Python to call. Its annotations give the only types that it takes."""
    return cast(Function, Kernel(cast(FunctionType, function)))


def expect_much_work() -> None:
    """Run no more kernels as Python, since the allowance would soon be spent anyway."""
    _allowance.values = -1


def imported_kernels() -> list[FunctionType]:
    """Those of all the modules that have been imported."""
    return list(_imported)
