"""The columns that results add to a table. Their names, order and types are given only here."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple, get_args, get_type_hints

from storyfold.model import Story, Storyline

_SIMILARITY_DIGITS = 4


class CopyCells(NamedTuple):
    """What finding copies adds to one row. The fields' names are the columns'."""

    duplicate_of: str | None  # the id of its original, if it is a copy
    similarity: float | None  # to that original


class ReferenceCells(NamedTuple):
    """What a reference adds to one row. The fields' names are the columns'."""

    reference_file: str | None  # that has a text which the row copies
    reference_id: str | None  # of that text, or its row's number
    reference_similarity: float | None


class PairCells(NamedTuple):
    """A row of the table of similar pairs. The fields' names are the columns'."""

    first_id: str | None
    second_id: str | None
    similarity: float | None


class StoryCells(NamedTuple):
    """What grouping adds to one row. The fields' names are the columns'."""

    story_id: str | None
    story_title: str | None
    story_size: int | None
    duplicate_of: str | None
    similarity: float | None


class StorylineCells(NamedTuple):
    """What finding storylines adds to one row. The fields' names are the columns'."""

    storyline_id: str
    storyline_title: str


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


class StorylineSheetRow(NamedTuple):
    """One storyline in a workbook's sheet of storylines. The fields' names are the columns'."""

    storyline_id: str
    storyline_title: str
    stories: int
    articles: int
    outlets: int
    first: datetime | None
    last: datetime | None


Cells = CopyCells | StoryCells

COLUMNS = StoryCells._fields
COPY_COLUMNS = CopyCells._fields
STORYLINE_COLUMNS = StorylineCells._fields
# The columns that messages name, or that are read back from an earlier result.
STORY_ID_COLUMN = "story_id"
STORYLINE_ID_COLUMN = "storyline_id"
ORIGINAL_COLUMN = "duplicate_of"
MATCHED_COLUMN = "matched"  # only with a query
COUNTERPART_COLUMN = "counterpart_group"  # only with a model, or an editor's links
EXTRA_COLUMNS = (*STORYLINE_COLUMNS, COUNTERPART_COLUMN)  # which fit only the stories beside them

NOT_A_COPY = CopyCells(duplicate_of=None, similarity=None)
NOT_IN_REFERENCE = ReferenceCells(None, None, None)


def rounded(similarity: float) -> float:
    return round(float(similarity), _SIMILARITY_DIGITS)


def copy_cells(original: str | None, similarity: float | None) -> CopyCells:
    if similarity is None:
        return NOT_A_COPY
    return CopyCells(duplicate_of=original, similarity=rounded(similarity))


def story_id_at(rank: int) -> str:
    """The id of the story that is the `rank`th largest, counted from 1."""
    return f"s{rank}"


def storyline_id_at(rank: int) -> str:
    """The id of the storyline that is the `rank`th largest, counted from 1."""
    return f"t{rank}"


def counterpart_group(story_id: str, counterparts: Iterable[str]) -> str:
    """What the stories of one event share: the id of the one with the lowest number."""
    return min([story_id, *counterparts], key=lambda id_: (len(id_), id_))


def earlier_extra_columns(columns: Container[object]) -> list[str]:
    """Those that an earlier result added. Without its stories beside them, they are the user's own."""
    return [name for name in EXTRA_COLUMNS if name in columns and STORY_ID_COLUMN in columns]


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


def storyline_sheet_row(storyline: Storyline) -> StorylineSheetRow:
    return StorylineSheetRow(
        storyline_id=storyline.id,
        storyline_title=storyline.title,
        stories=len(storyline.stories),
        articles=storyline.size,
        outlets=len({outlet for story in storyline.stories for outlet in story.outlets}),
        first=storyline.first,
        last=storyline.last,
    )


def as_columns(
    kind: type[Cells | StorylineCells], rows: Sequence[Cells | StorylineCells]
) -> dict[str, list[object]]:
    """Turn rows of cells into a list for each column. `kind` names them even if there is no row."""
    return {name: list(map(attrgetter(name), rows)) for name in kind._fields}


def column_types(kind: type) -> dict[str, type]:
    """What each column of a kind of cells holds where it is not empty: str, int or float."""
    types = {}
    for name, optional in get_type_hints(kind).items():
        types[name], _none = get_args(optional)
    return types


def count_copies(rows: Sequence[Cells]) -> int:
    return sum(row.duplicate_of is not None for row in rows)
