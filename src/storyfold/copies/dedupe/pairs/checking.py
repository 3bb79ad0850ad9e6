"""The exact similarity of many pairs, with only a few texts' shingles in memory."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np

from storyfold.copies.dedupe.pairs.candidates import Candidates
from storyfold.copies.dedupe.stepwise import step_numbers
from storyfold.sketch.arrays.dtypes import Cost, Float64s, Hashes, Int64s
from storyfold.sketch.arrays.hash_sets import count_in, distinct, fill_table, table_for
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.ragged import HashRows, concatenated, row_of
from storyfold.sketch.arrays.threads import even_cuts, in_spans
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.inputs.texts import Texts
from storyfold.sketch.shingles import Shingler


class _Side(NamedTuple):
    """One text of each of some pairs."""

    sets: HashRows
    rows: Int64s  # for each pair, its row in `sets`


class _Step(NamedTuple):
    """Those of some pairs whose texts on one side are in memory."""

    pairs: Int64s  # their places, in order
    side: _Side


def similarities_of(pairs: Candidates, texts: Texts, sizes: Int64s, shingler: Shingler) -> Float64s:
    """The Jaccard similarity of each pair, of which there is at least one.

    `sizes` counts each text's shingles.
    """

    def steps(rows: Int64s) -> Iterator[_Step]:
        needed, inverse = np.unique(rows, return_inverse=True)
        numbers = step_numbers(sizes[needed])
        by_step = np.argsort(numbers[inverse], kind="stable")
        for own in np.split(by_step, np.flatnonzero(np.diff(numbers[inverse[by_step]])) + 1):
            first, last = inverse[own].min(), inverse[own].max()
            chunks = texts.part(needed[first : last + 1]).in_chunks(
                lambda chunk: distinct(shingler.runs(chunk)), "Comparing"
            )
            yield _Step(own, _Side(concatenated(chunks), inverse[own] - first))

    similarities = np.empty(len(pairs.later))
    for outer, later in steps(pairs.later):
        for inner, earlier in steps(pairs.earlier[outer]):
            similarities[outer[inner]] = _between(_Side(later.sets, later.rows[inner]), earlier)
    return similarities


def _between(ones: _Side, others: _Side) -> Float64s:
    similarities = np.empty(len(ones.rows))

    def fill(start: int, stop: int) -> None:
        own = _Side(ones.sets, ones.rows[start:stop])
        theirs = _Side(others.sets, others.rows[start:stop])
        _compare(own, theirs, table_for(ones.sets), similarities[start:stop])

    in_spans(fill, even_cuts(len(similarities)), "Comparing")
    return similarities


@kernel
def _compare(
    ones: _Side, others: _Side, room: Hashes, similarities: Annotated[Float64s, Cost(100)]
) -> None:
    """Fill in each pair's. Pairs with the same text in `ones` should follow each other."""
    for pair in range(len(similarities)):
        own = row_of(ones.sets, ones.rows[pair])
        table = room[: table_size(len(own))]
        if pair == 0 or ones.rows[pair] != ones.rows[pair - 1]:
            fill_table(table, own)
        theirs = row_of(others.sets, others.rows[pair])
        shared = count_in(table, theirs)
        similarities[pair] = shared / (len(own) + len(theirs) - shared)
