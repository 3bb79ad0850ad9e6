"""Grouping and deduping without storing anything."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from storyfold.errors import InputError, collected_warnings
from storyfold.meaning.encoders.encoder import Encoder
from storyfold.web.api.articles import DateOrder, Rows, Timezone, table_of_body
from storyfold.web.api.conventions import Notes, described_as, json_response, require_token
from storyfold.web.api.schemas.stories import (
    EXAMPLE_TIME,
    DuplicateOf,
    Headline,
    Keywords,
    Link,
    Outlet,
    Outlets,
    Published,
    StoryLanguage,
    StorySize,
)
from storyfold.web.rate_limits import COST_OF_GROUPING
from storyfold.web.site import MOST_ROWS, CurrentSite, Site

router = APIRouter(tags=["stateless"])


class _GroupedArticle(BaseModel):
    model_config = ConfigDict(title="GroupedArticle")

    id: str = Field(description="The id that it was sent with, if any.", examples=["a1"])
    row: int = Field(description="Its place in the request, from 1.", examples=[1])
    title: Headline
    outlet: Outlet
    url: Link
    published: Published
    duplicate_of: DuplicateOf
    language: str = Field(description="An ISO 639 code, or `other`.", examples=["en"])


class _GroupedStory(BaseModel):
    model_config = ConfigDict(title="GroupedStory")

    id: str = Field(description="Numbered by size, within this answer only.", examples=["s1"])
    title: Headline
    size: StorySize
    heat: float = Field(description="Its score from coverage.", examples=[1.44])
    keywords: Keywords
    outlets: Outlets
    first: datetime | None = Field(
        description="The time of its earliest article, if any is dated.", examples=[EXAMPLE_TIME]
    )
    last: datetime | None = Field(description="That of its latest.", examples=[EXAMPLE_TIME])
    language: StoryLanguage
    members: list[Annotated[dict[str, Any], described_as(_GroupedArticle)]] = Field(
        description="Its articles, earliest first."
    )
    counterparts: list[str] = Field(
        description="The stories about its event in other languages; none without `counterparts`.",
        examples=[[]],
    )
    storyline_id: str = Field(
        default="",
        description="Only with `storylines`: its storyline, numbered by size within this answer.",
        examples=["t1"],
    )
    storyline_title: str = Field(
        default="",
        description="Only with `storylines`: that storyline's title.",
        examples=["Marlow bridge closed"],
    )


class Grouped(BaseModel):
    story_ids: list[str] = Field(
        description="Each row's story.", examples=[["s1", "s1", "s2", "s3", "s4"]]
    )
    stories: list[Annotated[dict[str, Any], described_as(_GroupedStory)]] = Field(
        description="The stories, largest first."
    )
    notes: Notes


class Deduped(BaseModel):
    original: list[int] = Field(
        description="For each text, the position of its original, from 0.", examples=[[0, 1, 0]]
    )
    similarity: list[float] = Field(
        description="Of each text to its original, from 0 to 1.", examples=[[1.0, 1.0, 1.0]]
    )
    notes: Notes


@router.post("/group", response_model=Grouped)
def group(
    site: CurrentSite,
    request: Request,
    rows: Rows,
    tightness: Annotated[
        float,
        Query(description="From 0.25 to 4. Above 1 gives narrower stories, and under 1 broader."),
    ] = 1.0,
    timezone: Timezone = "UTC",
    date_order: DateOrder = None,
    storylines: Annotated[
        bool,
        Query(
            description="Also join the stories about one running matter, and give each its "
            "storyline.",
            examples=[True],
        ),
    ] = False,
    counterparts: Annotated[
        bool,
        Query(
            description="Also link the stories about one event in other languages. Needs the "
            "token, and a server that has a model."
        ),
    ] = False,
) -> Response:
    """Group articles into stories: a story id for each row, and the stories, largest first."""
    from storyfold.batch.documents import story_documents
    from storyfold.batch.group import group

    site.charge(request, COST_OF_GROUPING)
    encoder = _encoder_for(site, request) if counterparts else None
    with collected_warnings() as notes:
        table = table_of_body(rows)
        result = group(
            table.rows,
            tightness=tightness,
            timezone=timezone,
            date_order=date_order,
            encoder=encoder,
        )
        stories = story_documents(
            result.stories, result.storylines if storylines else None, counterparts=True
        )
    return json_response({"story_ids": result.story_ids, "stories": stories, "notes": notes})


def _encoder_for(site: Site, request: Request) -> Encoder:
    require_token(request)
    if site.newsroom.encoder is None:
        raise InputError("counterparts needs a model. Start the server with --model.")
    return site.newsroom.encoder


@router.post("/dedupe")
def dedupe(
    site: CurrentSite,
    request: Request,
    texts: Annotated[
        list[str],
        Body(
            max_length=MOST_ROWS,
            description="The texts, the earliest first.",
            examples=[["Marlow bridge closed", "Ferry fares rise", "Marlow bridge closed"]],
        ),
    ],
    method: Annotated[
        Literal["minhash", "simhash"],
        Query(description="`simhash` compares fingerprints, and suits only long texts."),
    ] = "minhash",
    threshold: Annotated[
        float | None,
        Query(
            description="For `minhash`, the least Jaccard similarity of a copy to its original, "
            "above 0 and at most 1. By default 0.8."
        ),
    ] = None,
    distance: Annotated[
        int | None,
        Query(
            description="For `simhash`, the most bits in which a copy differs from its original, "
            "from 0 to 31. By default 3."
        ),
    ] = None,
    fold: Annotated[
        Literal["light", "standard", "spelling"],
        Query(
            description="`light` keeps punctuation and symbols. `spelling` also ignores accents and "
            "the two scripts of Chinese."
        ),
    ] = "standard",
    keep: Annotated[
        Literal["first", "longest"], Query(description="Which text of a family is its original.")
    ] = "first",
) -> Deduped:
    """Find the copies among texts. Each points at its original, and an original at itself."""
    from storyfold.copies.dedupe.library import dedupe

    site.charge(request, COST_OF_GROUPING)
    with collected_warnings() as notes:
        found = dedupe(
            texts, method=method, threshold=threshold, distance=distance, fold=fold, keep=keep
        )
    return Deduped(
        original=found.original.tolist(), similarity=found.similarity.tolist(), notes=notes
    )
