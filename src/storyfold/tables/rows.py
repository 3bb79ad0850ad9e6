"""Rows that are made only as they are read, and what is done alike to those and to lists."""

from abc import abstractmethod
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Generic, TypeVar, overload

Item = TypeVar("Item")
Source = TypeVar("Source")

_FEW_ROWS = 8  # in a part, which then shares a batch with its neighbours
_PARTS_TO_BATCH = 64


class LazyRows(Sequence[Item]):
    """More rows than memory should hold. Each pass makes them anew; a slice is a list."""

    @abstractmethod
    def batches_at(self, positions: Sequence[int]) -> Iterator[list[Item]]:
        """The rows at these rising positions, in lists that are small and never empty."""

    def __iter__(self) -> Iterator[Item]:
        return chain.from_iterable(batches_of(self))

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...

    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        every = range(len(self))
        if not isinstance(index, slice):
            return next(self.batches_at([every[index]]))[0]
        positions = every[index]
        direction = 1 if positions.step > 0 else -1
        rising = chain.from_iterable(self.batches_at(positions[::direction]))
        return list(rising)[::direction]


def batches_of(
    rows: Sequence[Item], positions: Sequence[int] | None = None
) -> Iterator[list[Item]]:
    """All rows, or those at rising positions, in lists that are not empty. A list is one batch."""
    if isinstance(rows, LazyRows):
        yield from rows.batches_at(range(len(rows)) if positions is None else positions)
    elif batch := list(rows if positions is None else map(rows.__getitem__, positions)):
        yield batch


def bounded_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], *, full_size: int, most_items: int
) -> Iterator[list[Item]]:
    """The items in lists that are not empty, each ended once it reaches either bound."""
    batch = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= full_size or len(batch) >= most_items:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def changed(rows: Sequence[Source], change: Callable[[Source], Item]) -> Sequence[Item]:
    """What `change` makes of each row. It is lazy if the rows are."""
    if isinstance(rows, LazyRows):
        return _ChangedRows(rows, range(len(rows)), lambda _, batch: list(map(change, batch)))
    return list(map(change, rows))


def picked(rows: Sequence[Item], positions: Sequence[int]) -> Sequence[Item]:
    """The rows at these rising positions. It is lazy if the rows are."""
    if isinstance(rows, LazyRows):
        return _ChangedRows(rows, positions, lambda _, batch: batch)
    return [rows[position] for position in positions]


def picked_and_changed(
    rows: Sequence[Source], positions: Sequence[int], change: Callable[[int, Source], Item]
) -> Sequence[Item]:
    """What `change` makes of each rising position and its row. It is lazy if the rows are."""
    if isinstance(rows, LazyRows):
        return _ChangedRows(rows, positions, lambda own, batch: list(map(change, own, batch)))
    return [change(position, rows[position]) for position in positions]


def end_to_end(parts: Sequence[Sequence[Item]]) -> Sequence[Item]:
    """The rows of all parts. It is lazy if any of them is."""
    if any(isinstance(part, LazyRows) for part in parts):
        return _JoinedRows(parts)
    return list(chain.from_iterable(parts))


def by_part(starts: Sequence[int], positions: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each part that has some of the rising positions, and those as counted from its own start.

    Args:
        starts: The position at which each part starts, and then that at which the last one ends.
        positions: In the whole.
    """
    done = 0
    while done < len(positions):
        part = bisect_right(starts, positions[done]) - 1
        stop = bisect_left(positions, starts[part + 1], done)
        yield part, _counted_from(starts[part], positions[done:stop])
        done = stop


def _counted_from(start: int, positions: Sequence[int]) -> Sequence[int]:
    if isinstance(positions, range):
        return range(positions.start - start, positions.stop - start, positions.step)
    return array("q", (position - start for position in positions))


class _ChangedRows(LazyRows[Item], Generic[Source, Item]):
    """`change` is given a batch of the rows at `positions`, after their own positions."""

    def __init__(
        self,
        rows: LazyRows[Source],
        positions: Sequence[int],
        change: Callable[[Sequence[int], list[Source]], list[Item]],
    ) -> None:
        self._rows = rows
        self._positions = positions
        self._change = change

    def __len__(self) -> int:
        return len(self._positions)

    def batches_at(self, positions: Sequence[int]) -> Iterator[list[Item]]:
        if len(positions) == len(self):
            positions = self._positions
        else:
            positions = array("q", map(self._positions.__getitem__, positions))
        done = 0
        for batch in self._rows.batches_at(positions):
            yield self._change(positions[done : done + len(batch)], batch)
            done += len(batch)


class _JoinedRows(LazyRows[Item]):
    def __init__(self, parts: Sequence[Sequence[Item]]) -> None:
        self._parts = parts
        self._starts = list(accumulate(map(len, parts), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def batches_at(self, positions: Sequence[int]) -> Iterator[list[Item]]:
        joined: list[Item] = []
        for number, (part, own) in enumerate(by_part(self._starts, positions), 1):
            if len(own) > _FEW_ROWS:
                yield from batches_of(joined)
                yield from batches_of(self._parts[part], own)
                joined = []
                continue
            # Or each file of one article would be a batch, which Parquet writes slowly.
            joined += chain.from_iterable(batches_of(self._parts[part], own))
            if number % _PARTS_TO_BATCH == 0:
                yield joined
                joined = []
        yield from batches_of(joined)
