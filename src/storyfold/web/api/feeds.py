"""Subscriptions. Even reading them needs the token, since a feed's address may hold a secret."""

from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field

from storyfold.feeds.opml import read_opml
from storyfold.newsroom.feeds.subscriptions import Feed
from storyfold.web.api.conventions import TOKEN, Given
from storyfold.web.site import Here

router = APIRouter(prefix="/feeds", tags=["feeds"], dependencies=TOKEN)
OPML = "text/x-opml"


class NewFeed(Given):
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
def list_feeds(site: Here) -> list[Feed]:
    """Every feed, with its health."""
    return site.desk.subscriptions.all()


@router.post("")
def add_feed(site: Here, feed: NewFeed) -> Feed:
    """Subscribe to a feed, or change one's options."""
    id_ = site.poller.subscribe(**dict(feed))
    return next(each for each in site.desk.subscriptions.all() if each.id == id_)


@router.get("/opml", response_class=Response, responses={200: {"content": {OPML: {}}}})
def export_feeds(site: Here) -> Response:
    """The subscriptions as OPML."""
    return Response(
        site.desk.subscriptions.opml(),
        media_type=OPML,
        headers={"Content-Disposition": "attachment; filename=feeds.opml"},
    )


@router.post("/opml")
def import_feeds(site: Here, document: Annotated[bytes, Body(media_type=OPML)]) -> Imported:
    """Subscribe to the feeds of an OPML document. Its folders become sections."""
    ids, new = site.desk.subscriptions.add(read_opml("The body", document))
    return Imported(feeds=len(set(ids)), new=new)


@router.post("/{id}/polls", status_code=204)
def poll_feed(site: Here, id: int) -> None:
    """Have a feed polled within a second."""
    site.desk.subscriptions.make_due([site.desk.subscriptions.known(id)])


@router.delete("/{id}", status_code=204)
def remove_feed(site: Here, id: int) -> None:
    """Unsubscribe. The feed's articles stay."""
    site.desk.subscriptions.remove(id)
