"""Subscriptions. Even reading them needs the token, since a feed's address may hold a secret."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Response
from pydantic import BaseModel, Field

from storyfold.feeds.opml import read_opml
from storyfold.newsroom import Feed, FeedEdit
from storyfold.web.api.conventions import NEEDS_TOKEN, RequestBody, example_answer
from storyfold.web.site import CurrentSite

router = APIRouter(prefix="/feeds", tags=["feeds"], dependencies=NEEDS_TOKEN)
OPML = "text/x-opml"


FeedId = Annotated[int, Path(description="As the list of feeds has it.", examples=[1])]
_ADDRESS = "Of a feed, or of a site that has one."
_TITLE = "The outlet's name; else the feed's own title."
_SECTION = "Its section on the front page."
_TIMEZONE = "Of times that name none; by default it follows the feed's language."
_FULL_TEXT = "Fetch each short item's page for its text."
_EXAMPLE_OPML = '<opml><body><outline text="Wire" xmlUrl="https://example.com/feed"/></body></opml>'


class NewFeed(RequestBody):
    url: str = Field(description=_ADDRESS, examples=["https://example.com/feed"])
    title: str = Field("", description=_TITLE)
    section: str = Field("", description=_SECTION, examples=["World"])
    timezone: str = Field("", description=_TIMEZONE)
    full_text: bool | None = Field(None, description=_FULL_TEXT)


class FeedSettings(RequestBody):
    url: str | None = Field(None, description=_ADDRESS)
    title: str | None = Field(None, description=_TITLE)
    section: str | None = Field(None, description=_SECTION, examples=["Business"])
    timezone: str | None = Field(None, description=_TIMEZONE)
    full_text: bool | None = Field(None, description=_FULL_TEXT)


class Imported(BaseModel):
    feeds: int = Field(description="How many the document has.", examples=[1])
    new: int = Field(description="How many of them were not there before.", examples=[1])


@router.get("")
def list_feeds(site: CurrentSite) -> list[Feed]:
    """Every feed, with its health."""
    return site.newsroom.feeds()


@router.post("")
def add_feed(site: CurrentSite, feed: NewFeed) -> Feed:
    """Subscribe to a feed, or change one's options."""
    return site.newsroom.subscribe(**dict(feed))


@router.get("/opml", response_class=Response, responses=example_answer(_EXAMPLE_OPML, OPML))
def export_feeds(site: CurrentSite) -> Response:
    """The subscriptions as OPML."""
    return opml_download(site.newsroom.export_feeds())


@router.post("/opml")
def import_feeds(
    site: CurrentSite, document: Annotated[bytes, Body(media_type=OPML, examples=[_EXAMPLE_OPML])]
) -> Imported:
    """Subscribe to the feeds of an OPML document. Its folders become sections."""
    subscribed = site.newsroom.import_feeds(read_opml("The body", document))
    return Imported(feeds=len(subscribed.feed_ids), new=subscribed.new)


@router.patch("/{id}")
def edit_feed(site: CurrentSite, id: FeedId, settings: FeedSettings) -> Feed:
    """Change a feed's settings. One that is left out stays, and an empty one is cleared."""
    return site.newsroom.edit_feed(id, FeedEdit(**dict(settings)))


@router.post("/{id}/polls", status_code=204)
def poll_feed(site: CurrentSite, id: FeedId) -> None:
    """Have a feed polled within a second."""
    site.newsroom.poll_soon(id)


@router.delete("/{id}", status_code=204)
def remove_feed(site: CurrentSite, id: FeedId) -> None:
    """Unsubscribe. The feed's articles stay."""
    site.newsroom.unsubscribe(id)


def opml_download(document: bytes) -> Response:
    headers = {"Content-Disposition": "attachment; filename=feeds.opml"}
    return Response(document, media_type=OPML, headers=headers)
