"""Articles and stories as the API gives them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from storyfold.model import Member, utc_time
from storyfold.newsroom import Card, StorylineCard
from storyfold.web.api.conventions import NextOffset, next_offset_of

EXAMPLE_TITLE = "Marlow bridge closed after cracks are found"
EXAMPLE_BODY = "Engineers closed Marlow bridge on Monday after finding cracks in a pier."
EXAMPLE_URL = "https://example.com/bridge"
EXAMPLE_STORYLINE_TITLE = "Marlow bridge · ferry"
EXAMPLE_TIME = "2026-03-02T09:00:00Z"

Headline = Annotated[str, Field(description="Its headline.", examples=[EXAMPLE_TITLE])]
Outlet = Annotated[str, Field(description="Who published it.", examples=["Wire"])]
Link = Annotated[str, Field(description="Its link.", examples=[EXAMPLE_URL])]
Published = Annotated[
    datetime | None, Field(description="When it was published.", examples=[EXAMPLE_TIME])
]
DuplicateOf = Annotated[
    str | None, Field(description="The id of its original, if it is a copy.", examples=[None])
]
StorySize = Annotated[int, Field(description="How many articles it has.", examples=[2])]
Outlets = Annotated[
    list[str],
    Field(description="In the order in which they published.", examples=[["Wire", "Herald"]]),
]
Keywords = Annotated[
    list[str],
    Field(description="The few words that name the event.", examples=[["Marlow", "bridge"]]),
]
StoryLanguage = Annotated[str, Field(description="That of most of its articles.", examples=["en"])]


class Article(BaseModel):
    id: str = Field(description="What tells it from all others.", examples=["a1"])
    title: Headline
    outlet: Outlet
    url: Link
    published: Published
    duplicate_of: DuplicateOf
    similarity: float | None = Field(
        description="Of a copy to its original, from 0 to 1.", examples=[None]
    )
    language: str = Field(
        description="An ISO 639 code, or `other`. Empty until it is grouped.", examples=["en"]
    )


class WholeArticle(Article):
    body: str = Field(description="Its text.", examples=[EXAMPLE_BODY])
    story_id: str | None = Field(
        description="Its story; null while it waits, or if it was removed.", examples=["s1"]
    )


class Story(BaseModel):
    id: str = Field(
        description="It lasts, and after a merge leads to the survivor.", examples=["s1"]
    )
    title: str = Field(
        description="The headline that stands for the story, or an editor's.",
        examples=[EXAMPLE_TITLE],
    )
    url: str = Field(
        description="Of the article whose headline the story has.", examples=[EXAMPLE_URL]
    )
    snippet: str = Field(description="A short piece of its text.", examples=[EXAMPLE_BODY])
    heat: float = Field(
        description="Its score from coverage and votes, which fades with time. "
        "0 in a list that is not sorted by heat.",
        examples=[1.44],
    )
    size: StorySize
    copies: int = Field(description="How many of its articles are copies.", examples=[0])
    outlets: Outlets
    keywords: Keywords
    language: StoryLanguage
    first: datetime = Field(
        description="The time of its earliest article.", examples=[EXAMPLE_TIME]
    )
    last: datetime = Field(description="The time of its latest article.", examples=[EXAMPLE_TIME])
    hidden: bool = Field(description="Whether an editor has hidden it.", examples=[False])
    storyline_id: str | None = Field(
        description="Its storyline; null if it is hidden, or in none with another story.",
        examples=["t1"],
    )
    storyline_title: str | None = Field(
        description="That storyline's title.", examples=[EXAMPLE_STORYLINE_TITLE]
    )
    counterparts: list[str] = Field(
        description="The ids of the stories about the same event in other languages, the largest "
        "first. Empty unless a model or an editor has linked them.",
        examples=[[]],
    )


class WholeStory(Story):
    members: list[Article] = Field(description="Its articles, earliest first.")
    why: str | None = Field(
        description="How its heat comes about.", examples=["1.436 = (6 − 1) / (0 + 2)^1.8"]
    )


class Stories(BaseModel):
    stories: list[Story] = Field(description="One page of the list.")
    next_offset: NextOffset


def article_shape(member: Member) -> Article:
    return Article.model_validate(member, from_attributes=True)


def story_shape(card: Card, storyline: StorylineCard | None) -> Story:
    return Story(
        id=card.id,
        title=card.title,
        url=card.lead.url,
        snippet=card.snippet,
        heat=card.heat,
        size=card.size,
        copies=card.copies,
        outlets=card.outlets,
        keywords=card.keywords,
        language=card.language,
        first=utc_time(card.first or 0),
        last=utc_time(card.last or 0),
        hidden=card.hidden,
        storyline_id=storyline.id if storyline else None,
        storyline_title=storyline.title if storyline else None,
        counterparts=[each.id for each in card.counterparts],
    )


def stories_shape(
    cards: list[Card], storylines: Mapping[str, StorylineCard], count: int, offset: int
) -> Stories:
    """`cards` has one more than `count` if there is another page."""
    return Stories(
        stories=[story_shape(card, storylines.get(card.id)) for card in cards[:count]],
        next_offset=next_offset_of(cards, count, offset),
    )
