"""Feeding a long list of texts or rows to kernels, on several threads."""

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from storyfold import progress
from storyfold.errors import InputError
from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.arrays.ragged import lengths_of

Item = TypeVar("Item", bound=Sized)
Result = TypeVar("Result")
OtherResult = TypeVar("OtherResult")

_MOST_THREADS = 8  # unless the user asks for more
# Characters to a chunk. Between two kernels, threads wait for the GIL, so grouping has larger ones.
_CHUNK = 1 << 19
SIGNING_CHUNK = 1 << 18  # few enough for the same memory to serve each chunk
# An item costs as much as this many characters even when empty: its fingerprint has to be made.
_ITEM_COST = 32
_ROWS_IN_SPAN = 1024
_SPANS_TO_THREAD = 3


def thread_count() -> int:
    """The number that STORYFOLD_THREADS asks for, or else one for each usable core."""
    if chosen := os.environ.get("STORYFOLD_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"STORYFOLD_THREADS is {chosen!r}. Set it to 1 or more, or unset it.")
        return int(chosen)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def in_spans(work: Callable[[int, int], Result], cuts: Sequence[int], stage: str) -> list[Result]:
    """Run `work(start, stop)` between each two cuts, on threads, and give the results in order.

    Progress is reported under the name `stage`.
    """

    def collected(results: Iterator[Result]) -> list[Result]:
        done = []
        for stop, result in zip(cuts[1:], results, strict=True):
            done.append(result)
            progress.report(stage, stop, cuts[-1])
        return done

    if len(cuts) <= 2 or thread_count() == 1:
        return collected(work(start, stop) for start, stop in pairwise(cuts))
    pool = ThreadPoolExecutor(thread_count())
    try:
        futures = [
            pool.submit(copy_context().run, work, start, stop) for start, stop in pairwise(cuts)
        ]
        return collected(future.result() for future in futures)
    finally:
        pool.shutdown(cancel_futures=True)


def in_chunks(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item], stage: str
) -> list[Result]:
    """Run `work` on each chunk of the items, as `in_spans` does."""
    return in_spans(lambda start, stop: work(items[start:stop]), chunk_cuts(items), stage)


def concurrently(
    one: Callable[[], Result], other: Callable[[], OtherResult]
) -> tuple[Result, OtherResult]:
    """Run two independent pieces of work, so that each has the cores that the other leaves idle."""
    if thread_count() == 1:
        return one(), other()
    with ThreadPoolExecutor(1) as pool:
        aside = pool.submit(partial(copy_context().run, other))
        return one(), aside.result()


def chunk_cuts(items: Sequence[Sized]) -> list[int]:
    """Cuts that give each chunk about as many characters. There is always at least one chunk."""
    return size_cuts(lengths_of(items))


def size_cuts(sizes: Int64s, size: int = _CHUNK) -> list[int]:
    """`chunk_cuts`, for items that have so many characters."""
    chunks = np.cumsum(sizes + _ITEM_COST) // size
    between = np.flatnonzero(np.diff(chunks)) + 1
    return [0, *between.tolist(), len(sizes)]


def row_cuts(count: int) -> list[int]:
    """Cuts for so many rows of like cost. There is always at least one span."""
    return [*range(0, max(count, 1), _ROWS_IN_SPAN), count]


def even_cuts(count: int) -> list[int]:
    """As `row_cuts`, but into only a few spans for each thread, for work that is costly to set up."""
    rows_in_span = max(count // (_SPANS_TO_THREAD * thread_count()) + 1, _ROWS_IN_SPAN)
    return [*range(0, max(count, 1), rows_in_span), count]
