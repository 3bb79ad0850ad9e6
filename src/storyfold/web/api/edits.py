"""The log of edits, undoing one, and the edits that are about articles or storylines."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from storyfold.errors import InputError, collected_warnings
from storyfold.newsroom import Edit
from storyfold.web.api.articles import table_of_body
from storyfold.web.api.conventions import (
    NEEDS_TOKEN,
    Count,
    Offset,
    RequestBody,
    StoryId,
    StorylineId,
    described_as,
    example_answer,
)
from storyfold.web.api.schemas.stories import EXAMPLE_TIME, Story
from storyfold.web.api.stories import present_story
from storyfold.web.site import MOST_ROWS, CurrentSite

router = APIRouter(tags=["edits"], dependencies=NEEDS_TOKEN)
_EXAMPLE_CORRECTION = {
    "id": 8,
    "time": EXAMPLE_TIME,
    "kind": "correct",
    "description": 'Moved article "a2" from s1 to s6',
    "stories": ["s1", "s6"],
    "articles": ["a2"],
    "storylines": [],
}


@dataclass(frozen=True, kw_only=True)
class LoggedEdit(Edit):
    """Under a name of its own, since the schema Edit is a story's marks."""


class Corrected(BaseModel):
    edit: LoggedEdit | None = Field(
        description="The edit, for undoing it; null if no article had to move."
    )
    notes: list[str] = Field(description="On the rows that were left out, or may surprise.")


class Undoing(RequestBody):
    edit: int | None = Field(None, description="Its id; by default the latest edit.", examples=[1])


class StoryMove(RequestBody):
    into: str | None = Field(
        description="A storyline's id. Or another story's, for its storyline; if it has none, the "
        "two start one. Null takes the story out.",
        examples=["s1"],
    )


class StoryPlace(BaseModel):
    storyline_id: str | None = Field(
        description="The storyline that the story is now in; null if it was taken out.",
        examples=["t1"],
    )


class StorylineEdit(RequestBody):
    title: str | None = Field(
        description="Up to 400 characters. Null or an empty one gives the automatic title back.",
        examples=["Marlow's closed bridge"],
    )


class _Correction(BaseModel):
    model_config = ConfigDict(title="Correction", extra="allow")

    id: str = Field(description="The article's id.")
    story_id: str = Field(
        description="The story that it belongs in. Rows that share a word, such as `new`, "
        "make a new story."
    )


@router.get("/edits")
def list_edits(site: CurrentSite, count: Count = 30, offset: Offset = 0) -> list[LoggedEdit]:
    """The edits that can be undone, the latest first."""
    return list(map(_shape, site.newsroom.edits(count, offset=offset)))


@router.post("/undo")
def undo_edit(site: CurrentSite, request: Request, undoing: Undoing | None = None) -> LoggedEdit:
    """Undo an edit, which is given back. With its id, this is safe to send twice."""
    if request.query_params:  # or ?edit=7 would undo another edit
        raise InputError('This route takes no query. Name the edit in the body: {"edit": 7}.')
    return _shape(site.newsroom.undo(undoing.edit if undoing else None))


@router.post("/stories/{id}/moves")
def move_articles(
    site: CurrentSite,
    id: StoryId,
    articles: Annotated[
        list[str],
        Body(embed=True, max_length=MOST_ROWS, description="Their ids.", examples=[["a3"]]),
    ],
) -> Story:
    """Move articles, with their copies, into this story."""
    site.newsroom.move(articles, into=id)
    return present_story(site, id)


@router.post("/removals", status_code=204)
def remove_article(
    site: CurrentSite,
    article: Annotated[str, Body(embed=True, description="The article's id.", examples=["a3"])],
) -> None:
    """Take an article out of its story and out of view. Unlike deleting it, this can be undone."""
    site.newsroom.remove(article)


@router.post("/corrections", responses=example_answer({"edit": _EXAMPLE_CORRECTION, "notes": []}))
def correct_stories(
    site: CurrentSite,
    rows: Annotated[
        list[Annotated[dict[str, Any], described_as(_Correction)]],
        Body(
            max_length=MOST_ROWS,
            description="A row for each article.",
            examples=[[{"id": "a2", "story_id": "new"}]],
        ),
    ],
) -> Corrected:
    """Move each article to its row's story, all as one edit. A word in place of an id makes a new story."""
    with collected_warnings() as notes:
        edit = site.newsroom.correct_from(table_of_body(rows))
    return Corrected(edit=_shape(edit) if edit else None, notes=notes)


@router.put("/stories/{id}/storyline")
def move_story(
    site: CurrentSite,
    id: Annotated[str, Path(description="The story that moves.", examples=["s6"])],
    move: StoryMove,
) -> StoryPlace:
    """Move a story into a storyline, or out of its own. Arrivals do not move it again."""
    return StoryPlace(storyline_id=site.newsroom.move_story(id, into=move.into))


@router.patch("/storylines/{id}", status_code=204)
def rename_storyline(
    site: CurrentSite,
    id: StorylineId,
    edit: StorylineEdit,
) -> None:
    """Give a storyline a title that stays, whatever stories join it."""
    site.newsroom.rename_storyline(id, edit.title)


def _shape(edit: Edit) -> LoggedEdit:
    return LoggedEdit(**asdict(edit))
