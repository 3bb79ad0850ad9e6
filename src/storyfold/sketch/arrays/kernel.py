"""The `@kernel` decorator, which compiles a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from storyfold import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use. Numba's `parallel=True` is unsafe after fork, so threads are ours."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder for the cache is writable
        return cast(Function, numba.njit(**options)(function))


class _CompileReporter(event.Listener):  # type: ignore[misc]
    """Tells the progress display why a first run is slow."""

    def on_start(self, _: object) -> None:
        progress.report(progress.COMPILING, 0, 0)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileReporter())
