"""Subscriptions. Even reading them needs the token, since a feed's address may hold a secret."""

from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field

from storyfold.feeds.opml import read_opml
from storyfold.newsroom import Feed
from storyfold.web.api.conventions import NEEDS_TOKEN, RequestBody
from storyfold.web.site import CurrentSite

router = APIRouter(prefix="/feeds", tags=["feeds"], dependencies=NEEDS_TOKEN)
OPML = "text/x-opml"


class NewFeed(RequestBody):
    url: str = Field(description="Of a feed, or of a site that has one.")
    title: str = ""
    section: str = ""
    timezone: str = Field(
        "", description="Of times that name none; by default it follows the feed's language."
    )
    full_text: bool | None = None


class Imported(BaseModel):
    feeds: int
    new: int


@router.get("")
def list_feeds(site: CurrentSite) -> list[Feed]:
    """Every feed, with its health."""
    return site.newsroom.feeds()


@router.post("")
def add_feed(site: CurrentSite, feed: NewFeed) -> Feed:
    """Subscribe to a feed, or change one's options."""
    return site.newsroom.subscribe(**dict(feed))


@router.get("/opml", response_class=Response, responses={200: {"content": {OPML: {}}}})
def export_feeds(site: CurrentSite) -> Response:
    """The subscriptions as OPML."""
    return opml_download(site.newsroom.export_feeds())


@router.post("/opml")
def import_feeds(site: CurrentSite, document: Annotated[bytes, Body(media_type=OPML)]) -> Imported:
    """Subscribe to the feeds of an OPML document. Its folders become sections."""
    subscribed = site.newsroom.import_feeds(read_opml("The body", document))
    return Imported(feeds=len(subscribed.feed_ids), new=subscribed.new)


@router.post("/{id}/polls", status_code=204)
def poll_feed(site: CurrentSite, id: int) -> None:
    """Have a feed polled within a second."""
    site.newsroom.poll_soon(id)


@router.delete("/{id}", status_code=204)
def remove_feed(site: CurrentSite, id: int) -> None:
    """Unsubscribe. The feed's articles stay."""
    site.newsroom.unsubscribe(id)


def opml_download(document: bytes) -> Response:
    headers = {"Content-Disposition": "attachment; filename=feeds.opml"}
    return Response(document, media_type=OPML, headers=headers)
