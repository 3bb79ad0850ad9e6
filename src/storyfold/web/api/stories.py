"""Lists of stories, search, votes, and an editor's changes."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import AwareDatetime, BaseModel, Field

from storyfold.newsroom import MOST_TRENDS, Card, SearchOrder, StoryEdit, StoryFilter
from storyfold.query.parsing import LONGEST_QUERY
from storyfold.web.api.conventions import (
    NEEDS_TOKEN,
    Count,
    Offset,
    RequestBody,
    StoryId,
    VoteKey,
    require_token,
)
from storyfold.web.api.schemas.search import FoundStories, found_stories_shape
from storyfold.web.api.schemas.stories import (
    Stories,
    Story,
    WholeStory,
    article_shape,
    stories_shape,
    story_shape,
)
from storyfold.web.api.searching import run_search
from storyfold.web.rate_limits import COST_OF_GROUPING, cost_of_offset
from storyfold.web.site import MOST_ROWS, CurrentSite, Site

router = APIRouter(tags=["stories"])
Sort = Annotated[
    Literal["heat", "newest", "size", "outlets"],
    Query(description="What comes first: the hottest, the newest, or most articles or outlets."),
]
Section = Annotated[str | None, Query(description="Only stories of this section.")]
Language = Annotated[
    str | None,
    Query(
        description="Only stories in this language or these, such as `fr` or `ko,en`; "
        "`other` is all but en, ja, ko and zh."
    ),
]
MinSize = Annotated[
    int, Query(ge=1, le=10**6, description="Only stories with at least so many articles.")
]


class Trend(BaseModel):
    term: str = Field(description="What was searched for.", examples=["bridge"])
    rise: int | None = Field(
        description="Places gained in the last hour; null if it is new.", examples=[2]
    )


class StoryVote(RequestBody):
    voter: str | None = Field(
        None, description="Who votes. Without one the vote is anonymous.", examples=["u1"]
    )
    action: str = Field(
        "click",
        description="`click`, `list` or `collect`, unless the weights were changed.",
        examples=["collect"],
    )
    key: VoteKey = None


class Changed(BaseModel):
    changed: bool = Field(
        description="False for a repeat, or if there was no vote to take back.", examples=[True]
    )


class Edit(RequestBody):
    title: str | None = Field(
        None,
        description="An editor's title. null gives the automatic title back.",
        examples=["Marlow bridge closed"],
    )
    hidden: bool | None = Field(None, description="Whether to keep it from readers.")


def present_story(site: Site, id: str) -> Story:
    """As it is now, for the answer to an edit."""
    return _with_storyline(site, site.newsroom.details(id).card)


def _with_storyline(site: Site, card: Card) -> Story:
    return story_shape(card, site.newsroom.storylines_by_story([card]).get(card.id))


@router.get("/stories")
def list_stories(
    site: CurrentSite,
    request: Request,
    sort: Sort = "heat",
    count: Count = 30,
    offset: Offset = 0,
    section: Section = None,
    language: Language = None,
    min_size: MinSize = 1,
    since: Annotated[
        AwareDatetime | None, Query(description="Only stories with an article from this time on.")
    ] = None,
    hidden: Annotated[
        bool, Query(description="The hidden stories instead. Needs the token.")
    ] = False,
    now: Annotated[
        Literal["latest"] | AwareDatetime | None,
        Query(description="Rank as of this time, or of the `latest` article or vote."),
    ] = None,
) -> Stories:
    """The ranked list of stories."""
    may_read_whole_board = isinstance(now, datetime)
    site.charge(request, COST_OF_GROUPING if may_read_whole_board else 1 + cost_of_offset(offset))
    if hidden:
        require_token(request)
    wanted = StoryFilter(
        section=section, language=language, min_size=min_size, since=since, hidden=hidden
    )
    cards = site.newsroom.cards(count + 1, offset=offset, sort=sort, wanted=wanted, now=now)
    return stories_shape(cards, site.newsroom.storylines_by_story(cards), count, offset)


@router.get(
    "/stories/{id}",
    response_model=WholeStory,
    responses={308: {"description": "It was merged into the story that `Location` names."}},
)
def get_story(site: CurrentSite, request: Request, id: StoryId) -> WholeStory | Response:
    """One story with its articles, earliest first. A hidden one needs the token."""
    details = site.newsroom.details(id)
    card = details.card
    if card.id != id:
        return RedirectResponse(f"{site.base}/api/v1/stories/{card.id}", 308)
    if card.hidden:
        require_token(request)
    return WholeStory(
        **dict(_with_storyline(site, card)),
        members=[article_shape(member) for member in details.members],
        why=str(details.why) if details.why else None,
    )


@router.patch("/stories/{id}", dependencies=NEEDS_TOKEN)
def edit_story(site: CurrentSite, id: StoryId, edit: Edit) -> Story:
    """Retitle, hide or unhide a story."""
    title = (edit.title or "") if "title" in edit.model_fields_set else None
    site.newsroom.edit(id, StoryEdit(hidden=edit.hidden, title=title))
    return present_story(site, id)


@router.post("/stories/{id}/merges", dependencies=NEEDS_TOKEN)
def merge_story(
    site: CurrentSite,
    id: Annotated[str, Path(description="The story that is merged away.", examples=["s2"])],
    into: Annotated[str, Body(embed=True, description="The story that lives on.", examples=["s1"])],
) -> Story:
    """Merge this story into another, which is given back."""
    site.newsroom.merge(id, into=into)
    return present_story(site, into)


@router.post("/stories/{id}/splits", dependencies=NEEDS_TOKEN)
def split_story(
    site: CurrentSite,
    id: StoryId,
    articles: Annotated[
        list[str],
        Body(embed=True, max_length=MOST_ROWS, description="Their ids.", examples=[["a3"]]),
    ],
) -> Story:
    """Move articles, with their copies, to a new story, which is given back."""
    new_story = site.newsroom.split(id, articles)
    return present_story(site, new_story)


@router.post("/stories/{id}/links", dependencies=NEEDS_TOKEN)
def link_story(
    site: CurrentSite,
    id: StoryId,
    to: Annotated[
        str, Body(embed=True, description="A story in another language.", examples=["s4"])
    ],
) -> Story:
    """Make this story the counterpart of another, and of that one's counterparts."""
    site.newsroom.link(id, to=to)
    return present_story(site, id)


@router.delete("/stories/{id}/links", dependencies=NEEDS_TOKEN)
def unlink_story(site: CurrentSite, id: StoryId) -> Story:
    """Part this story from its counterparts, which stay each other's."""
    site.newsroom.unlink(id)
    return present_story(site, id)


@router.post("/stories/{id}/votes", dependencies=NEEDS_TOKEN)
def vote_for_story(site: CurrentSite, id: StoryId, vote: StoryVote) -> Changed:
    """Record a reader's vote."""
    return Changed(changed=site.newsroom.vote_with_key(id, **dict(vote)))


@router.post("/stories/{id}/withdrawals", dependencies=NEEDS_TOKEN)
def withdraw_from_story(site: CurrentSite, id: StoryId, vote: StoryVote) -> Changed:
    """Take a reader's vote back. Name it by its `voter` or its `key`."""
    return Changed(changed=site.newsroom.withdraw_with_key(id, **dict(vote)))


@router.get("/search")
def search(
    site: CurrentSite,
    request: Request,
    q: Annotated[
        str,
        Query(
            max_length=LONGEST_QUERY,
            description='Words, `OR`, `-word`, parentheses, `"a phrase"`, and `title:`, `outlet:`, '
            "`language:`, `section:`, `since:` and `until:`.",
            examples=["Marlow bridge"],
        ),
    ],
    count: Count = 30,
    offset: Offset = 0,
    voter: Annotated[
        str | None,
        Query(
            description="Who searches, for the trending terms. Needs the token; else it is the address."
        ),
    ] = None,
) -> FoundStories:
    """The stories that a query finds, each with its matching passage. Headlines come first."""
    if voter is not None:
        require_token(request)
    voter = voter or site.address_as_voter(request)
    findings = run_search(site, request, SearchOrder(q, count + 1, offset), voter=voter)
    return found_stories_shape(findings, count, offset)


@router.get("/trending")
def trending(
    site: CurrentSite,
    count: Annotated[int, Query(ge=0, le=MOST_TRENDS, description="How many to give.")] = 10,
) -> list[Trend]:
    """The search terms that at least two voters have used lately."""
    return [Trend(term=trend.term, rise=trend.rise) for trend in site.newsroom.trends(count)]
