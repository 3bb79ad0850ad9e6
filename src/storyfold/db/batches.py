"""Many values, in parts that one request to a store can take. This needs no SQLAlchemy."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Value = TypeVar("Value")

_VALUES_PER_STATEMENT = 500


def statement_batches(
    values: Sequence[Value], size: int = _VALUES_PER_STATEMENT
) -> Iterator[Sequence[Value]]:
    """Parts that are small enough for one statement."""
    return (values[start : start + size] for start in range(0, len(values), size))
