"""Every kernel's annotations against the types that Numba compiled it for."""

import importlib
import pkgutil
import types
import typing

import numba
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher
from numba.np.numpy_support import as_dtype
from samples import invented

import storyfold
from storyfold.copies.dedupe import DedupeMethod
from storyfold.copies.stepwise import in_steps
from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Hashes
from storyfold.sketch.arrays.ragged import CodeRows, HashRows, Ragged
from storyfold.stories.engine import Engine

PACKAGES = ["storyfold.sketch", "storyfold.copies", "storyfold.stories"]
SCALARS = {
    bool: numba.types.Boolean,
    int: numba.types.Integer,
    float: (numba.types.Float, numba.types.Integer),
    types.NoneType: numba.types.NoneType,
}


def kernels():
    for package in PACKAGES:
        for found in pkgutil.walk_packages(
            importlib.import_module(package).__path__, f"{package}."
        ):
            for value in vars(importlib.import_module(found.name)).values():
                if isinstance(value, Dispatcher) and value.__module__ == found.name:
                    yield pytest.param(value, id=f"{found.name}.{value.__name__}")


def fits(hint, compiled):
    """Whether an annotation describes a Numba type, down to the dtype of each array in it."""
    origin = typing.get_origin(hint) or hint
    arguments = typing.get_args(hint)
    if isinstance(hint, typing.TypeVar):
        choices = hint.__constraints__
        return not choices or any(fits(choice, compiled) for choice in choices)
    if origin in (typing.Union, types.UnionType):
        return any(fits(choice, compiled) for choice in arguments)
    if origin is np.ndarray:
        (dtype,) = typing.get_args(arguments[1])
        return isinstance(compiled, numba.types.Array) and fits(dtype, compiled.dtype)
    if origin is list:
        return isinstance(compiled, numba.types.List) and fits(*arguments, compiled.dtype)
    if origin is tuple:
        return len(arguments) == len(compiled) and all(map(fits, arguments, compiled))
    if origin is Ragged:
        is_ragged = getattr(compiled, "instance_class", None) is Ragged
        return is_ragged and all(map(fits, (*arguments, np.int64), (a.dtype for a in compiled)))
    if issubclass(origin, tuple):
        fields = typing.get_type_hints(origin).values()
        return getattr(compiled, "instance_class", None) is origin and all(
            map(fits, fields, compiled)
        )
    if origin in SCALARS:
        return isinstance(compiled, SCALARS[origin])
    is_scalar = isinstance(compiled, numba.types.Number | numba.types.Boolean)
    return is_scalar and as_dtype(compiled).type is origin


@pytest.fixture(scope="module")
def _every_kernel_has_run():
    texts = [row["body"] for row in invented()]
    engine = Engine()
    for number, text in enumerate(texts[:2]):
        engine.add([storyfold.Article(id=str(number), body=text)])
    in_steps(
        lambda rows: [texts[row] for row in rows], np.array(list(map(len, texts))), DedupeMethod()
    )
    storyfold.simhash([["own", "tokens"]])
    index = storyfold.SimHashIndex()
    index.add("key", 0)
    index.query(0)
    with pytest.warns(storyfold.StoryfoldWarning, match="too few"):
        storyfold.dedupe(["short"], method="simhash")


@pytest.mark.usefixtures("_every_kernel_has_run")
@pytest.mark.parametrize("kernel", list(kernels()))
def test_a_kernels_annotations_are_what_it_was_compiled_for(kernel):
    # A kernel that only other kernels call is not loaded when they come from the cache.
    for arguments, *_ in kernel._cache._cache_file._load_index():
        kernel.compile(arguments)
    assert kernel.nopython_signatures, "add a call that reaches it to _every_kernel_has_run"
    hints = typing.get_type_hints(kernel.py_func)
    for signature in kernel.nopython_signatures:
        compiled = zip(hints.items(), [*signature.args, signature.return_type], strict=True)
        assert {name: actual for (name, hint), actual in compiled if not fits(hint, actual)} == {}


def test_the_check_tells_dtypes_apart():
    floats = np.zeros(1, np.float32)
    rows = Ragged(np.zeros(1, np.uint64), np.zeros(2, np.int64))
    hints = [Float32s, Float64s, Hashes, HashRows, CodeRows, typing.Any, np.float32]
    assert [hint for hint in hints if fits(hint, numba.typeof(floats))] == [Float32s]
    assert [hint for hint in hints if fits(hint, numba.typeof(rows))] == [HashRows]
