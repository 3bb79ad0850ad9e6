"""Lists of stories, search, votes, and an editor's changes."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import AwareDatetime, BaseModel, Field

from storyfold.newsroom import editing
from storyfold.newsroom.ranking.boards import TRENDS
from storyfold.newsroom.ranking.lists import Filter
from storyfold.web.api.conventions import TOKEN, Count, Given, Offset, require_token
from storyfold.web.api.shapes import (
    Stories,
    Story,
    WholeStory,
    article_shape,
    stories_shape,
    story_shape,
)
from storyfold.web.site import COST_OF_GROUPING, COST_OF_SEARCH, MOST_ROWS, Here, address_of

router = APIRouter(tags=["stories"])


class Trend(BaseModel):
    term: str
    rise: int | None = Field(description="Places gained in the last hour; null if it is new.")


class StoryVote(Given):
    voter: str | None = None
    action: str = "click"
    key: str | None = None


class Changed(BaseModel):
    changed: bool


class Edit(Given):
    title: str | None = Field(None, description="null gives the automatic title back.")
    hidden: bool | None = None


@router.get("/stories")
def list_stories(
    site: Here,
    request: Request,
    sort: Literal["heat", "newest", "size", "outlets"] = "heat",
    count: Count = 30,
    offset: Offset = 0,
    section: str | None = None,
    language: Annotated[
        str | None,
        Query(description="A code such as fr; other is all but en, ja, ko and zh."),
    ] = None,
    min_size: Annotated[int, Query(ge=1, le=10**6)] = 1,
    since: Annotated[
        AwareDatetime | None, Query(description="Only stories with an article from this time on.")
    ] = None,
    hidden: Annotated[
        bool, Query(description="The hidden stories instead. Needs the token.")
    ] = False,
    now: Annotated[
        Literal["latest"] | AwareDatetime | None, Query(description="Rank as of this time.")
    ] = None,
) -> Stories:
    """The ranked list."""
    site.charge(request, COST_OF_GROUPING if isinstance(now, datetime) else 1 + offset // 100)
    if hidden:
        require_token(request)
    wanted = Filter(section, language, min_size, since, hidden)
    return stories_shape(
        site.desk.listing.cards(sort, wanted, count + 1, offset, site.desk.moment(now)),
        count,
        offset,
    )


@router.get(
    "/stories/{id}",
    response_model=WholeStory,
    responses={308: {"description": "It was merged into another."}},
)
def get_story(site: Here, request: Request, id: str) -> WholeStory | Response:
    """One story with its articles, earliest first."""
    card, members, why = site.desk.story(id)
    if card.id != id:
        return RedirectResponse(f"{site.base}/api/v1/stories/{card.id}", 308)
    if card.hidden:
        require_token(request)
    return WholeStory(
        **dict(story_shape(card)),
        members=list(map(article_shape, members)),
        why=str(why) if why else None,
    )


@router.patch("/stories/{id}", dependencies=TOKEN)
def edit_story(site: Here, id: str, edit: Edit) -> Story:
    """Retitle, hide or unhide a story."""
    values: dict[str, Any] = {} if edit.hidden is None else {"hidden": edit.hidden}
    if "title" in edit.model_fields_set:
        values["retitled"] = editing.title_of(edit.title)
    site.desk.edit(lambda turn: editing.mark(turn, id, **values))
    return story_shape(site.desk.story(id)[0])


@router.post("/stories/{id}/merges", dependencies=TOKEN)
def merge_story(site: Here, id: str, into: Annotated[str, Body(embed=True)]) -> Story:
    """Merge this story into another, which is given back."""
    return story_shape(
        site.desk.story(site.desk.edit(lambda turn: editing.merge(turn, id, into)))[0]
    )


@router.post("/stories/{id}/splits", dependencies=TOKEN)
def split_story(
    site: Here, id: str, articles: Annotated[list[str], Body(embed=True, max_length=MOST_ROWS)]
) -> Story:
    """Move articles, with their copies, to a new story, which is given back."""
    return story_shape(
        site.desk.story(site.desk.edit(lambda turn: editing.split(turn, id, articles)))[0]
    )


@router.post("/stories/{id}/votes", dependencies=TOKEN)
def vote_for_story(site: Here, id: str, vote: StoryVote) -> Changed:
    """Record a reader's vote."""
    return Changed(changed=site.desk.vote(id, **dict(vote)))


@router.post("/stories/{id}/withdrawals", dependencies=TOKEN)
def withdraw_from_story(site: Here, id: str, vote: StoryVote) -> Changed:
    """Take a reader's vote back."""
    return Changed(changed=site.desk.vote(id, undo=True, **dict(vote)))


@router.get("/search")
def search(
    site: Here,
    request: Request,
    q: Annotated[str, Query(max_length=200)],
    count: Count = 30,
    offset: Offset = 0,
    voter: Annotated[
        str | None,
        Query(
            description="Who searches, for the trending terms. Needs the token; else it is the address."
        ),
    ] = None,
) -> Stories:
    """The stories that have every word of the query."""
    site.charge(request, COST_OF_SEARCH)
    if voter is not None:
        require_token(request)
    if (cards := site.desk.listing.found(q, Filter(), count + 1, offset)) and not offset:
        site.desk.count_search(q, voter or site.signature("address", address_of(request)))
    return stories_shape(cards, count, offset)


@router.get("/trending")
def trending(site: Here, count: Annotated[int, Query(ge=0, le=TRENDS)] = 10) -> list[Trend]:
    """The search terms that at least two voters have used lately."""
    return [Trend(term=term, rise=rise) for term, rise in site.desk.heat.trending()[:count]]
