"""Each text's original, with only the keys and a few texts in memory.

Each step fetches some texts, and the earlier originals that they could see in their buckets. So the
result does not depend on where the steps end.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from storyfold import progress
from storyfold.copies.buckets import Buckets, empty_buckets, enter, shared_band_keys
from storyfold.copies.by_bits import copies_by_bits
from storyfold.copies.by_shingles import MOST_MATES
from storyfold.copies.components import connect, point_at_roots
from storyfold.copies.dedupe.method import TEXT_COST, DedupeMethod, TextKeys
from storyfold.copies.originals import (
    NearMisses,
    Originals,
    all_original,
    exact_copies,
    no_near_misses,
)
from storyfold.sketch.arrays.dtypes import Bools, Int64s
from storyfold.sketch.arrays.ragged import Ragged
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.texts import Texts

STEP = 2 << 20  # shingles, each of which takes 16 bytes while it is compared
_MOST_EARLIER = 6  # steps' worth of earlier originals; a step that needs more is halved...
_FEW_EARLIER = 8192  # ...unless they are so few that a single text might see them all


class Folded(NamedTuple):
    """What was found among some texts, which are counted in the order in which they were taken."""

    originals: Originals
    near_misses: NearMisses


def originals_of(texts: Texts, method: DedupeMethod) -> Originals:
    """Find the copies among texts that are given in the order in which they are to be kept."""
    return folded(texts, method.keys(texts), np.arange(len(texts)), method).originals


def folded(texts: Texts, keys: TextKeys, order: Int64s, method: DedupeMethod) -> Folded:
    """Go through the texts at the positions in `order`, and point each at its original."""
    exact = exact_copies(keys.contents[order], keys.sizes[order])
    shared = shared_band_keys(keys.buckets, order[exact.distinct])
    is_proposed = shared.sizes > 0
    shared = Ragged(shared.values, shared.bounds[np.append(True, is_proposed)])
    places = exact.distinct[is_proposed]
    rows = order[places]
    near_misses = no_near_misses(len(order))
    if method.distance is not None:  # a SimHash is all that is compared
        found = copies_by_bits(shared, keys.contents[rows], method.distance)
    else:
        found, misses = _compared_in_steps(texts.part(rows), keys.sizes[rows], shared, method)
        near_misses.take_over(places, misses)
    return Folded(exact.for_all_texts(found, places), near_misses)


def step_numbers(sizes: Int64s) -> Int64s:
    """For texts with so many shingles, the step that each is in."""
    return np.cumsum(sizes + TEXT_COST) // STEP


def steps_of(sizes: Int64s) -> list[Int64s]:
    """Cut the positions of texts with so many shingles into steps."""
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(step_numbers(sizes))) + 1)


def _compared_in_steps(
    texts: Texts, sizes: Int64s, keys: Ragged[np.int64], method: DedupeMethod
) -> Folded:
    """Give what `DedupeMethod.compared` would for all the texts at once."""
    costs = sizes + TEXT_COST
    if costs.sum() <= STEP:
        whole = method.compared(keys, texts, method.rule)
        return Folded(whole.copies, whole.near_misses)
    found = all_original(len(texts))
    misses = no_near_misses(len(texts))
    buckets = empty_buckets(keys)
    for step, earlier in _steps_with_earlier(keys, buckets, costs):
        both = np.concatenate([earlier, step])
        known = len(earlier)
        rule = method.rule._replace(known_originals=known)
        with progress.quietly():
            part = method.compared(_renumbered(keys.take(both)), texts.part(both), rule)
        found.original[step] = both[part.copies.original[known:]]
        found.similarity[step] = part.copies.similarity[known:]
        found.bounded[step] = part.copies.bounded[known:]
        misses.other[step] = both[part.near_misses.other[known:]]
        misses.similarity[step] = part.near_misses.similarity[known:]
        _enter_all(buckets, step[found.original[step] == step])
    return Folded(found, misses)


def _steps_with_earlier(
    keys: Ragged[np.int64], buckets: Buckets, costs: Int64s
) -> Iterator[tuple[Int64s, Int64s]]:
    """Each step's texts, and the originals that they could see in the buckets as those then are."""
    # Texts that share no key, even through others, can be taken in any order. So those that do are
    # taken together, and few originals have to be fetched twice.
    order = np.argsort(_components(buckets), kind="stable")
    costs_until = np.cumsum(costs[order])
    done = 0
    size = STEP
    while done < len(order):
        progress.report("Comparing", done, len(order))
        step = order[done : np.searchsorted(costs_until, costs_until[done] + size)]
        while True:
            wanted = np.unique(keys.take(step).values)
            earlier = np.flatnonzero(_in_sight(buckets, wanted, MOST_MATES))
            cost = int(costs[earlier].sum())
            are_few = len(earlier) <= _FEW_EARLIER
            if are_few or cost <= _MOST_EARLIER * STEP or len(step) == 1:
                break
            step = step[: len(step) // 2]
        yield step, earlier
        done += len(step)
        # Long originals that every step needs should not be fetched for only a few texts.
        size = max(cost // 2, STEP) if are_few else STEP


def _renumbered(keys: Ragged[np.int64]) -> Ragged[np.int64]:
    """The keys numbered from 0 again, so that a step makes only the buckets that it needs."""
    _, numbers = np.unique(keys.values, return_inverse=True)
    return Ragged(numbers, keys.bounds)


def _components(buckets: Buckets) -> Int64s:
    """For each text, the first that it is connected with by its buckets."""
    roots = np.arange(len(buckets.bounds) - 1)
    _connect_mates(buckets, np.full(len(buckets.filled), -1), roots)
    return roots


def _in_sight(buckets: Buckets, wanted: Int64s, most: int) -> Bools:
    """Marks the texts that `bucket_mates` could see in the wanted buckets.

    One more of a bucket is marked, to show that it is overfull.
    """
    seen = np.zeros(len(buckets.bounds) - 1, np.bool_)
    _mark_in_sight(buckets, wanted, most, seen)
    return seen


@kernel
def _connect_mates(buckets: Buckets, firsts: Int64s, roots: Int64s) -> None:
    """Fill in `roots`, which counts from 0. `firsts` is for each bucket's first text, and all -1."""
    for text in range(len(roots)):
        for bucket in buckets.ids[buckets.bounds[text] : buckets.bounds[text + 1]]:
            if firsts[bucket] < 0:
                firsts[bucket] = text
            connect(roots, text, firsts[bucket])
    point_at_roots(roots)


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
