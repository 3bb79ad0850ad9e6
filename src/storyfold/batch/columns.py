"""The columns that results add to a table."""

from typing import NamedTuple


class StoryCells(NamedTuple):
    """What grouping adds to one row. The fields' names are the columns'."""

    story_id: str | None
    story_title: str | None
    story_size: int | None
    duplicate_of: str | None
    similarity: float | None


COLUMNS = StoryCells._fields
COPY_COLUMNS = ("duplicate_of", "similarity")
