"""The changes that can be made to a board. Times are seconds since the epoch."""

from typing import NamedTuple


class AddItem(NamedTuple):
    """Make an item, or change it. None leaves a value as it is."""

    item: str
    clock: float
    created: float | None
    base_points: float | None
    penalty: float | None


class BlockItem(NamedTuple):
    item: str
    clock: float
    blocked: bool


class MergeItem(NamedTuple):
    item: str
    clock: float
    into: str


class RemoveItem(NamedTuple):
    item: str
