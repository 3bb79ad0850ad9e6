"""Stories that a query found, as the API gives them."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from storyfold import newsroom
from storyfold.query import passages
from storyfold.web.api.conventions import NextOffset, Notes, next_offset_of
from storyfold.web.api.schemas.stories import Headline, Link, Outlet, Story, story_shape
from storyfold.web.api.searching import Findings

StoppedAt = Annotated[
    datetime | None,
    Field(
        description="Without the token a query gets only so much reading. If that ran out, "
        "articles from this time back were not all checked; `until:` goes on from there.",
        examples=[None],
    ),
]


class Run(BaseModel):
    text: str = Field(description="A piece of the passage.", examples=["Marlow"])
    marked: bool = Field(description="Whether the query asked for it.", examples=[True])


class Passage(BaseModel):
    field: str = Field(description="`title`, `body` or `outlet`.", examples=["title"])
    text: str = Field(
        description="Plain text, with … where it is cut.", examples=["Marlow bridge closed"]
    )
    runs: list[Run] = Field(
        description="The same text in pieces, to show the query's words in it.",
        examples=[
            [{"text": "Marlow", "marked": True}, {"text": " bridge closed", "marked": False}]
        ],
    )


class Match(BaseModel):
    id: str = Field(description="The article's id.", examples=["a1"])
    title: Headline
    outlet: Outlet
    url: Link


class FoundStory(Story):
    match: Match = Field(description="An article for which the story was found.")
    passage: Passage | None = Field(
        description="Of that article; null if the query has no word to show."
    )


class FoundStories(BaseModel):
    stories: list[FoundStory] = Field(description="One page of the list.")
    next_offset: NextOffset
    stopped_at: StoppedAt
    notes: Notes


def found_stories_shape(findings: Findings, count: int, offset: int) -> FoundStories:
    """`findings` has one story more than `count` if there is another page."""
    return FoundStories(
        stories=[_found_story_shape(found, findings) for found in findings.found[:count]],
        next_offset=next_offset_of(findings.found, count, offset),
        stopped_at=findings.stopped_at,
        notes=[*findings.notes, str(findings.slip)] if findings.slip else findings.notes,
    )


def _found_story_shape(found: newsroom.FoundStory, findings: Findings) -> FoundStory:
    match = found.match
    return FoundStory(
        **dict(story_shape(found.card, findings.storylines.get(found.card.id))),
        match=Match(id=match.article, title=match.title, outlet=match.outlet, url=match.url),
        passage=_passage_shape(found.passage) if found.passage else None,
    )


def _passage_shape(passage: passages.Passage) -> Passage:
    runs = [Run(text=run.text, marked=run.is_marked) for run in passage.runs]
    return Passage(field=passage.field, text=passage.text, runs=runs)
