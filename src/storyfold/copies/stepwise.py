"""`dedupe` on more texts than fit in memory, with the same result.

Only the keys are held. Each step fetches some texts, and the earlier originals that they could see
in their buckets.
"""

from collections.abc import Callable

import numpy as np

from storyfold.copies.buckets import Buckets, empty_buckets, enter, shared_keys
from storyfold.copies.by_bits import copies_by_bits
from storyfold.copies.by_shingles import MOST_MATES
from storyfold.copies.dedupe import DedupeMethod
from storyfold.copies.originals import Copies, all_original, exact_copies
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.arrays.ragged import Ragged, concatenated, rows_of_matrix
from storyfold.sketch.compiling.kernel import kernel

STEP = 4 << 20  # bytes of text
_TEXT_COST = 64  # bytes that are counted for each text besides its own
_MOST_EARLIER = 3  # steps' worth of earlier originals; a step that needs more is halved

Fetch = Callable[[Int64s], list[str]]  # gives the texts at some positions


def in_steps(fetch: Fetch, sizes: Int64s, method: DedupeMethod) -> Copies:
    """Find the copies among texts whose lengths are `sizes`, fetching a few at a time."""
    steps = _steps(np.arange(len(sizes)), sizes)
    every = concatenated([method.keys(fetch(step)) for step in steps])
    exact = exact_copies(every.contents, every.sizes)
    rows = exact.distinct
    keys = shared_keys(rows_of_matrix(every.buckets[rows]))
    if method.distance is not None:  # a SimHash is all that is compared
        found = copies_by_bits(keys, every.contents[rows], method.distance)
    else:
        found = _compared_in_steps(lambda some: fetch(rows[some]), sizes[rows], keys, method)
    return exact.for_all_texts(found, rows)


def _compared_in_steps(
    fetch: Fetch, sizes: Int64s, keys: Ragged[np.int64], method: DedupeMethod
) -> Copies:
    """Give what `DedupeMethod.compared` would for all the texts at once."""
    found = all_original(len(sizes))
    buckets = empty_buckets(keys)
    waiting = _steps(np.flatnonzero(keys.sizes), sizes)[::-1]  # a stack, with the next on top
    while waiting:
        step = waiting.pop()
        step_keys = np.unique(keys.take(step).values)
        earlier = np.flatnonzero(_in_sight(buckets, step_keys, MOST_MATES))
        if sizes[earlier].sum() > _MOST_EARLIER * STEP and len(step) > 1:
            first_half, second_half = np.array_split(step, 2)
            waiting += [second_half, first_half]
            continue
        both = np.concatenate([earlier, step])
        known = len(earlier)
        part = method.compared(_renumbered(keys.take(both)), fetch(both), known_originals=known)
        found.original[step] = both[part.original[known:]]
        found.similarity[step] = part.similarity[known:]
        found.bounded[step] = part.bounded[known:]
        _enter_all(buckets, step[found.original[step] == step])
    return found


def _renumbered(keys: Ragged[np.int64]) -> Ragged[np.int64]:
    """The keys numbered from 0 again, so that a step makes only the buckets that it needs."""
    _, numbers = np.unique(keys.values, return_inverse=True)
    return Ragged(numbers, keys.bounds)


def _steps(texts: Int64s, sizes: Int64s) -> list[Int64s]:
    """Cut a list of texts' positions into runs of about STEP bytes."""
    step_numbers = np.cumsum(sizes[texts] + _TEXT_COST) // STEP
    return np.split(texts, np.flatnonzero(np.diff(step_numbers)) + 1)


def _in_sight(buckets: Buckets, wanted: Int64s, most: int) -> Bools:
    """Marks the texts that `bucket_mates` could see in the wanted buckets.

    One more of a bucket is marked, to show that it is overfull.
    """
    seen = np.zeros(len(buckets.bounds) - 1, np.bool_)
    _mark_in_sight(buckets, wanted, most, seen)
    return seen


@kernel
def _enter_all(buckets: Buckets, texts: Int64s) -> None:
    """`enter` each of the texts."""
    for text in texts:
        enter(buckets, text)


@kernel
def _mark_in_sight(buckets: Buckets, wanted: Int64s, most: int, seen: Bools) -> None:
    """Set the marks that `_in_sight` gives."""
    for bucket in wanted:
        members = buckets.members[buckets.starts[bucket] :][: buckets.filled[bucket]]
        for text in members[: most // 2]:
            seen[text] = True
        for text in members[max(len(members) - most // 2 - 1, 0) :]:
            seen[text] = True
