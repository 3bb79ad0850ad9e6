"""Compiling a kernel, and its machine code as a file. Only this module loads Numba."""

import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from storyfold.atomic import write_whole
from storyfold.sketch.compiling.folder import SUFFIX
from storyfold.sketch.compiling.parameters import (
    ArrayType,
    NumberType,
    ParameterType,
    parameters_of,
)
from storyfold.sketch.compiling.source import is_inline, parts_called_by, source_digest

# Without Numba's runtime a kernel cannot allocate. It also counts no references to arrays, which
# is quicker both to compile and to run.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
ENOUGH_OPTIMISING = 2  # LLVM's level; Numba's own 3 takes longer, and its code is no faster

_in_use: list[Any] = []  # machine code lasts only as long as its CompileResult


def is_turned_off() -> bool:
    """Whether NUMBA_DISABLE_JIT is set."""
    return bool(numba.config.DISABLE_JIT)


def compiled(function: FunctionType) -> Callable[..., Any]:
    """Compile a kernel in this process. What is given checks none of its arguments."""
    return cast(Callable[..., Any], _result_of(function).entry_point)


def save(function: FunctionType, folder: Path) -> None:
    """Compile a kernel in this process, and write its file."""
    data = zlib.compress(pickle.dumps(_result_of(function)._reduce()))
    folder.mkdir(parents=True, exist_ok=True)  # it may have been deleted meanwhile
    write_whole({_path_of(function, folder): lambda stream: stream.write(data)})


def is_saved(function: FunctionType, folder: Path) -> bool:
    """Whether the kernel has a file, and that is whole."""
    return _read(function, folder) is not None


def loaded(function: FunctionType, folder: Path) -> Callable[..., Any] | None:
    """The kernel as `compiled` gives it, from its file. None if that is missing or damaged."""
    data = _read(function, folder)
    if data is None:
        return None
    with global_compiler_lock:
        result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data))
    _in_use.append(result)
    return cast(Callable[..., Any], result.entry_point)


def _read(function: FunctionType, folder: Path) -> bytes | None:
    try:
        return zlib.decompress(_path_of(function, folder).read_bytes())  # it has a checksum
    except (OSError, zlib.error):
        return None


def _path_of(function: FunctionType, folder: Path) -> Path:
    """A file is named for all that went into it, so that no file is ever stale."""
    facts = [source_digest(function), _toolchain()]
    digest = hashlib.sha256(repr(facts).encode()).hexdigest()
    return folder / f"{function.__name__.lstrip('_')}-{digest[:24]}{SUFFIX}"


@cache
def _toolchain() -> str:
    with global_compiler_lock:
        processor = cpu_target.target_context.codegen().magic_tuple()
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    settings = (_OPTIONS, min(int(numba.config.OPT), ENOUGH_OPTIMISING), numba.config.BOUNDSCHECK)
    return repr((processor, versions, settings))


def _result_of(function: FunctionType) -> Any:
    (result,) = _dispatcher_of(function, is_part=False).overloads.values()
    return result


@cache
def _dispatcher_of(function: FunctionType, *, is_part: bool) -> Any:
    """Compile a copy of the function, in which the names of its parts stand for compiled ones."""
    parts = {
        name: _dispatcher_of(part, is_part=True) for name, part in parts_called_by(function).items()
    }
    copy = FunctionType(function.__code__, function.__globals__ | parts)
    if is_inline(function):
        return numba.njit(inline="always", **_OPTIONS)(copy)
    signature = tuple(map(_numba_type, parameters_of(function).fields))
    return numba.njit([signature], no_cpython_wrapper=is_part, **_OPTIONS)(copy)


def _numba_type(declared: ParameterType) -> Any:
    if isinstance(declared, NumberType):
        return numba.from_dtype(np.dtype(declared.kind))
    if isinstance(declared, ArrayType):
        return numba.types.Array(numba.from_dtype(declared.dtype), declared.dimensions, "C")
    fields = [_numba_type(field) for field in declared.fields]
    return numba.types.BaseTuple.from_types(fields, declared.kind)
