"""Stories in the shapes in which they are written: as JSON, and as a workbook's sheet."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict

from storyfold.model import Member, Story
from storyfold.tables.result_columns import StorySheetRow, story_sheet_row
from storyfold.tables.table import Table


class MemberDocument(TypedDict):
    id: str
    row: int
    title: str
    outlet: str
    url: str
    published: datetime | None
    duplicate_of: str | None
    language: str


class StoryDocument(TypedDict):
    id: str
    title: str
    size: int
    heat: float
    keywords: tuple[str, ...]
    outlets: tuple[str, ...]
    first: datetime | None
    last: datetime | None
    language: str
    members: list[MemberDocument]


def story_document(story: Story) -> StoryDocument:
    """A story as it is written in JSON."""
    return StoryDocument(
        id=story.id,
        title=story.title,
        size=story.size,
        heat=story.heat,
        keywords=story.keywords,
        outlets=story.outlets,
        first=story.first,
        last=story.last,
        language=story.language,
        members=[_member_document(member) for member in story.members],
    )


def _member_document(member: Member) -> MemberDocument:
    return MemberDocument(
        id=member.id,
        row=member.row,
        title=member.title,
        outlet=member.outlet,
        url=member.url,
        published=member.published,
        duplicate_of=member.duplicate_of,
        language=member.language,
    )


def story_table(stories: Sequence[Story]) -> Table:
    """A row for each story, as a workbook lists them."""
    columns = list(StorySheetRow._fields)
    return Table("stories", columns, [story_sheet_row(story)._asdict() for story in stories])
