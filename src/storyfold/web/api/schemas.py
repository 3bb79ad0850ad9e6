"""Articles and stories as the API gives them. The classes' names are public, as OpenAPI schemas."""

from datetime import datetime

from pydantic import BaseModel, Field

from storyfold.model import Member, utc_time
from storyfold.newsroom import Card


class Article(BaseModel):
    id: str
    title: str
    outlet: str
    url: str
    published: datetime | None
    duplicate_of: str | None
    similarity: float | None
    language: str = Field(description="An ISO 639 code, or other. Empty until it is grouped.")


class WholeArticle(Article):
    body: str
    story_id: str | None


class Story(BaseModel):
    id: str
    title: str
    url: str = Field(description="Of the article whose headline the story has.")
    snippet: str
    heat: float = Field(description="0 in a list that is not sorted by heat.")
    size: int
    copies: int
    outlets: list[str]
    keywords: list[str]
    language: str
    first: datetime
    last: datetime
    hidden: bool


class WholeStory(Story):
    members: list[Article]
    why: str | None = Field(description="How its heat comes about.")


class Stories(BaseModel):
    stories: list[Story]
    next_offset: int | None


def article_shape(member: Member) -> Article:
    return Article.model_validate(member, from_attributes=True)


def story_shape(card: Card) -> Story:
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
    )


def stories_shape(cards: list[Card], count: int, offset: int) -> Stories:
    """`cards` has one more than `count` if there is another page."""
    return Stories(
        stories=[story_shape(card) for card in cards[:count]],
        next_offset=offset + count if len(cards) > count else None,
    )
