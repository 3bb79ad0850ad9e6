"""Storylines as the API gives them."""

from datetime import date, datetime

from pydantic import BaseModel, Field

from storyfold.newsroom import StorylineCard
from storyfold.web.api.conventions import NextOffset
from storyfold.web.api.schemas.stories import EXAMPLE_STORYLINE_TITLE, EXAMPLE_TIME, Story


class Storyline(BaseModel):
    id: str = Field(
        description="It lasts, and after a merge leads to the survivor.", examples=["t1"]
    )
    title: str = Field(
        description="What its stories' headlines have in common, or an editor's.",
        examples=[EXAMPLE_STORYLINE_TITLE],
    )
    story_count: int = Field(description="How many stories it has.", examples=[2])
    size: int = Field(description="How many articles those have.", examples=[3])
    language: str = Field(description="That of most of its stories.", examples=["en"])
    first: datetime = Field(
        description="The time of its earliest article.", examples=[EXAMPLE_TIME]
    )
    last: datetime = Field(description="The time of its latest article.", examples=[EXAMPLE_TIME])


class StorylineDay(BaseModel):
    day: date = Field(description="In the zone that was asked for.", examples=["2026-03-02"])
    stories: int = Field(description="With an article on that day.", examples=[2])
    articles: int = Field(description="Copies count.", examples=[3])


class WholeStoryline(Storyline):
    stories: list[Story] = Field(description="One page of its stories, the first to begin first.")
    next_offset: NextOffset
    days: list[StorylineDay] = Field(
        description="Every day from its first to its last, up to the latest 366."
    )
    stopped_at: datetime | None = Field(
        description="Null unless it has over 20,000 articles. Then `days` lacks stories "
        "from about this time back.",
        examples=[None],
    )


class Storylines(BaseModel):
    storylines: list[Storyline] = Field(description="One page of the list.")
    next_offset: NextOffset


def storyline_shape(card: StorylineCard) -> Storyline:
    return Storyline(
        id=card.id,
        title=card.title,
        story_count=card.stories,
        size=card.articles,
        language=card.language,
        first=card.first,
        last=card.last,
    )
