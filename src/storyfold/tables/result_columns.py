"""The columns that results add to a table. Their names, order and types are given only here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple, get_args, get_type_hints

from storyfold.model import Story

_SIMILARITY_DIGITS = 4


class CopyCells(NamedTuple):
    """What finding copies adds to one row. The fields' names are the columns'."""

    duplicate_of: str | None  # the id of its original, if it is a copy
    similarity: float | None  # to that original


class StoryCells(NamedTuple):
    """What grouping adds to one row. The fields' names are the columns'."""

    story_id: str | None
    story_title: str | None
    story_size: int | None
    duplicate_of: str | None
    similarity: float | None


class StorySheetRow(NamedTuple):
    """One story in a workbook's sheet of stories. The fields' names are the columns'."""

    story_id: str
    story_title: str
    story_size: int
    outlets: int
    heat: float
    first: datetime | None
    last: datetime | None
    keywords: str


Cells = CopyCells | StoryCells

COLUMNS = StoryCells._fields
COPY_COLUMNS = CopyCells._fields
# The two columns that messages name, or that are read back from an earlier result.
STORY_ID_COLUMN = "story_id"
ORIGINAL_COLUMN = "duplicate_of"
MATCHED_COLUMN = "matched"  # only with a query

NOT_A_COPY = CopyCells(duplicate_of=None, similarity=None)


def copy_cells(original: str | None, similarity: float | None) -> CopyCells:
    if similarity is None:
        return NOT_A_COPY
    return CopyCells(duplicate_of=original, similarity=round(similarity, _SIMILARITY_DIGITS))


def story_id_at(rank: int) -> str:
    """The id of the story that is the `rank`th largest, counted from 1."""
    return f"s{rank}"


def story_columns(
    story_ids: Sequence[str], copies: Sequence[CopyCells], headlines: Mapping[str, str]
) -> dict[str, list[object]]:
    """The columns of `StoryCells`. The rows must be whole stories, since their sizes are counted."""
    sizes = Counter(story_ids)
    return {
        STORY_ID_COLUMN: list(story_ids),
        "story_title": [headlines[story_id] for story_id in story_ids],
        "story_size": [sizes[story_id] for story_id in story_ids],
        **as_columns(CopyCells, copies),
    }


def story_sheet_row(story: Story) -> StorySheetRow:
    return StorySheetRow(
        story_id=story.id,
        story_title=story.title,
        story_size=story.size,
        outlets=len(story.outlets),
        heat=story.heat,
        first=story.first,
        last=story.last,
        keywords=", ".join(story.keywords),
    )


def as_columns(kind: type[Cells], rows: Sequence[Cells]) -> dict[str, list[object]]:
    """Turn rows of cells into a list for each column. `kind` names them even if there is no row."""
    columns = {}
    for name in kind._fields:
        columns[name] = list(map(attrgetter(name), rows))
    return columns


def column_types(kind: type) -> dict[str, type]:
    """What each column of a kind of cells holds where it is not empty: str, int or float."""
    types = {}
    for name, optional in get_type_hints(kind).items():
        types[name], _none = get_args(optional)
    return types


def count_copies(rows: Sequence[Cells]) -> int:
    return sum(row.duplicate_of is not None for row in rows)
