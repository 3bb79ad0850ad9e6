"""Writing stories as Atom and as JSON Feed, with one entry a story whose id never changes."""

import uuid
from html import escape
from typing import NamedTuple, TypedDict
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import Request, Response

from storyfold.feeds.addresses import is_web
from storyfold.model import utc_time
from storyfold.newsroom import Card, FoundStory
from storyfold.query.passages import Passage
from storyfold.text.markup.xml import xml_safe
from storyfold.web.api.conventions import json_response
from storyfold.web.api.searching import excerpt_of
from storyfold.web.site import Site

ATOM = "application/atom+xml"
JSON_FEED = "application/feed+json"


class Entry(TypedDict):
    """With the keys of an item in JSON Feed."""

    id: str
    url: str
    title: str
    content_html: str
    date_published: str
    date_modified: str
    tags: list[str]


class StoryFeed(NamedTuple):
    name: str  # of which its id is made
    title: str
    page: str  # the path of the page that has the same stories
    entries: list[Entry]
    remarks: str = ""


def entry_of(site: Site, request: Request, card: Card, found: FoundStory | None = None) -> Entry:
    content = (_opening_of_found(found) if found else _snippet(card)) + _links(card)
    return {
        "id": _lasting_id(site, card.id),
        "url": site.url(request, f"/stories/{card.id}"),
        "title": card.title,
        "content_html": content or f"<p>{escape(card.title)}</p>",  # an entry must have some
        "date_published": utc_time(card.first or 0).isoformat(timespec="seconds"),
        "date_modified": utc_time(card.last or 0).isoformat(timespec="seconds"),
        "tags": card.keywords,
    }


def as_json_feed(site: Site, request: Request, feed: StoryFeed) -> Response:
    document = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": feed.title,
        "home_page_url": site.url(request, feed.page),
        "feed_url": _own_url(site, request),
        **({"description": feed.remarks} if feed.remarks else {}),
        "items": feed.entries,
    }
    return json_response(document, media_type=JSON_FEED)


def as_atom(site: Site, request: Request, feed: StoryFeed) -> Response:
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    times = (entry["date_modified"] for entry in feed.entries)
    _add_link_and_texts(
        root,
        site.url(request, feed.page),
        id=_lasting_id(site, feed.name),
        title=feed.title,
        updated=max(times, default="2000-01-01T00:00:00Z"),
    )
    if feed.remarks:
        SubElement(root, "subtitle").text = xml_safe(feed.remarks)
    SubElement(root, "link", rel="self", href=_own_url(site, request))
    SubElement(SubElement(root, "author"), "name").text = xml_safe(site.options.title)
    for entry in feed.entries:
        element = SubElement(root, "entry")
        _add_link_and_texts(
            element,
            entry["url"],
            id=entry["id"],
            title=entry["title"],
            published=entry["date_published"],
            updated=entry["date_modified"],
        )
        SubElement(element, "content", type="html").text = xml_safe(entry["content_html"])
    return Response(tostring(root, "utf-8", xml_declaration=True), media_type=ATOM)


def _own_url(site: Site, request: Request) -> str:
    return site.url(request, f"{quote(request.url.path)}?{request.url.query}".rstrip("?"))


def _add_link_and_texts(element: Element, link: str, **children: str) -> None:
    for name, text in children.items():
        SubElement(element, name).text = xml_safe(text)
    SubElement(element, "link", href=link)


def _lasting_id(site: Site, name: str) -> str:
    """The same at any address, and another in another newsroom."""
    return uuid.UUID(site.signature("entry", name), version=4).urn


def _snippet(card: Card) -> str:
    return f"<p>{escape(card.snippet)}</p>" if card.snippet else ""


def _opening_of_found(found: FoundStory) -> str:
    passage, replaces_snippet = excerpt_of(found)
    snippet = "" if replaces_snippet else _snippet(found.card)
    if passage is None:
        return snippet
    match = found.match
    source = escape(match.title if passage.field == "outlet" else match.outlet or match.title)
    if is_web(match.url):
        source = f'<a href="{escape(match.url)}">{source}</a>'
    return f"{snippet}<blockquote>{_marked(passage)} — {source}</blockquote>"


def _marked(passage: Passage) -> str:
    """Bold as well, since many feed readers drop <mark>."""
    return "".join(
        f"<mark><b>{escape(run.text)}</b></mark>" if run.is_marked else escape(run.text)
        for run in passage.runs
    )


def _links(card: Card) -> str:
    lines = "".join(
        f'<li>{escape(each.outlet)} <a href="{escape(each.url)}">{escape(each.title)}</a></li>'
        for each in (card.lead, *card.others)
        if is_web(each.url)
    )
    return f"<ul>{lines}</ul>" if lines else ""
