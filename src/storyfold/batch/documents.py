"""Stories and storylines in the shapes in which they are written: as JSON, and as a workbook's sheets."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NotRequired, TypedDict

from storyfold.model import Member, Story, Storyline
from storyfold.tables.result_columns import (
    COUNTERPART_COLUMN,
    STORYLINE_ID_COLUMN,
    StorylineSheetRow,
    StorySheetRow,
    counterpart_group,
    story_sheet_row,
    storyline_sheet_row,
)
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
    counterparts: NotRequired[list[str]]
    storyline_id: NotRequired[str]
    storyline_title: NotRequired[str]


def story_documents(
    stories: Sequence[Story],
    storylines: Sequence[Storyline] | None = None,
    *,
    counterparts: bool = False,
) -> list[StoryDocument]:
    """Stories as they are written in JSON, each with its storyline if those are given."""
    documents = [_story_document(story) for story in stories]
    if counterparts:
        for document, story in zip(documents, stories, strict=True):
            document["counterparts"] = story.counterparts
    if storylines is not None:
        storyline_of = _by_story_id(storylines)
        for document in documents:
            storyline = storyline_of[document["id"]]
            document["storyline_id"] = storyline.id
            document["storyline_title"] = storyline.title
    return documents


def _story_document(story: Story) -> StoryDocument:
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


def story_table(
    stories: Sequence[Story],
    storylines: Sequence[Storyline] | None = None,
    *,
    counterparts: bool = False,
) -> Table:
    """A row for each story, as a workbook lists them, with its storyline if those are given."""
    columns = list(StorySheetRow._fields)
    table = Table("stories", columns, [story_sheet_row(story)._asdict() for story in stories])
    if counterparts:
        languages: list[object] = [story.language for story in stories]
        groups: list[object] = [counterpart_group(each.id, each.counterparts) for each in stories]
        table = table.extended({"language": languages, COUNTERPART_COLUMN: groups})
    if storylines is None:
        return table
    storyline_of = _by_story_id(storylines)
    return table.extended({STORYLINE_ID_COLUMN: [storyline_of[story.id].id for story in stories]})


def storyline_table(storylines: Sequence[Storyline]) -> Table:
    """A row for each storyline, as a workbook lists them."""
    columns = list(StorylineSheetRow._fields)
    return Table(
        "storylines", columns, [storyline_sheet_row(each)._asdict() for each in storylines]
    )


def _by_story_id(storylines: Iterable[Storyline]) -> dict[str, Storyline]:
    return {story.id: storyline for storyline in storylines for story in storyline.stories}
