"""Stories in the shapes in which they are written."""

from collections.abc import Callable, Sequence
from typing import Any

from storyfold.files.writing import Output
from storyfold.model import Story
from storyfold.tables.table import Table


def story_output(
    table: Table, stories: Callable[[], Sequence[Story]], verbatim: bool, page: Callable[[], str]
) -> Output:
    """Each shape is made only if some file asks for it."""
    return Output(
        table,
        document=lambda: list(map(story_document, stories())),
        verbatim=verbatim,
        sheets=lambda: {"stories": _story_table(stories())},
        page=page,
    )


def _story_table(stories: Sequence[Story]) -> Table:
    """A row for each story, as a workbook lists them."""
    columns = [
        "story_id",
        "story_title",
        "story_size",
        "outlets",
        "heat",
        "first",
        "last",
        "keywords",
    ]
    cells = (
        (s.id, s.title, s.size, len(s.outlets), s.heat, s.first, s.last, ", ".join(s.keywords))
        for s in stories
    )
    return Table("stories", columns, [dict(zip(columns, row, strict=True)) for row in cells])


def story_document(story: Story) -> dict[str, Any]:
    """A story as it is written in JSON."""
    shown = ("id", "row", "title", "outlet", "url", "published", "duplicate_of", "language")
    own = ("id", "title", "size", "heat", "keywords", "outlets", "first", "last", "language")
    return {
        **{name: getattr(story, name) for name in own},
        "members": [{name: getattr(member, name) for name in shown} for member in story.members],
    }
