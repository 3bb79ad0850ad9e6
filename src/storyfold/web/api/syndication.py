"""The stories as Atom and as JSON Feed, with one entry a story whose id never changes."""

import uuid
from html import escape
from typing import Annotated, TypedDict
from xml.etree.ElementTree import Element, SubElement, tostring

from fastapi import APIRouter, Depends, Request, Response

from storyfold.feeds.addresses import is_web
from storyfold.model import utc_time
from storyfold.newsroom import Card, StoryFilter
from storyfold.tables.cells import to_json
from storyfold.text.markup.xml import xml_safe
from storyfold.web.api.conventions import Count, example_answer
from storyfold.web.api.schemas import EXAMPLE_BODY, EXAMPLE_TIME, EXAMPLE_TITLE
from storyfold.web.api.stories import Language, MinSize, Section, Sort
from storyfold.web.site import CurrentSite, Site

router = APIRouter(tags=["syndication"])
_EXAMPLE_ID = "urn:uuid:5f0c2a9e-7b1d-4c38-9a64-0e3d8b7f21c5"
_EXAMPLE_JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "Storyfold",
    "home_page_url": "https://example.com/",
    "feed_url": "https://example.com/feed.json",
    "items": [
        {
            "id": _EXAMPLE_ID,
            "url": "https://example.com/stories/s1",
            "title": EXAMPLE_TITLE,
            "content_html": f"<p>{EXAMPLE_BODY}</p><ul>…</ul>",
            "date_published": EXAMPLE_TIME,
            "date_modified": EXAMPLE_TIME,
            "tags": ["Marlow", "bridge"],
        }
    ],
}
_EXAMPLE_ATOM = f"""\
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>Storyfold</title>
  …
  <entry>
    <id>{_EXAMPLE_ID}</id>
    <title>{EXAMPLE_TITLE}</title>
    <published>{EXAMPLE_TIME}</published>
    <updated>{EXAMPLE_TIME}</updated>
    <link href="https://example.com/stories/s1" />
    <content type="html">…</content>
  </entry>
</feed>"""


class _Entry(TypedDict):
    """With the keys of an item in JSON Feed."""

    id: str
    url: str
    title: str
    content_html: str
    date_published: str
    date_modified: str
    tags: list[str]


def _entries(
    site: CurrentSite,
    request: Request,
    sort: Sort = "heat",
    count: Count = 50,
    section: Section = None,
    language: Language = None,
    min_size: MinSize = 1,
) -> list[_Entry]:
    site.charge(request, 1)
    wanted = StoryFilter(section=section, language=language, min_size=min_size)
    cards = site.newsroom.cards(count, sort=sort, wanted=wanted)
    return [
        {
            "id": _lasting_id(site, card.id),
            "url": site.url(request, f"/stories/{card.id}"),
            "title": card.title,
            "content_html": _content(card),
            "date_published": utc_time(card.first or 0).isoformat(timespec="seconds"),
            "date_modified": utc_time(card.last or 0).isoformat(timespec="seconds"),
            "tags": card.keywords,
        }
        for card in cards
    ]


Entries = Annotated[list[_Entry], Depends(_entries)]


@router.get(
    "/feed.json",
    response_class=Response,
    responses=example_answer(_EXAMPLE_JSON_FEED, "application/feed+json"),
)
def json_feed(site: CurrentSite, request: Request, entries: Entries) -> Response:
    """The stories as JSON Feed. Each is one item, whose id never changes."""
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": site.options.title,
        "home_page_url": site.url(request, "/"),
        "feed_url": _own_url(site, request, "/feed.json"),
        "items": entries,
    }
    return Response(to_json(feed), media_type="application/feed+json")


@router.get(
    "/feed.atom",
    response_class=Response,
    responses=example_answer(_EXAMPLE_ATOM, "application/atom+xml"),
)
def atom_feed(site: CurrentSite, request: Request, entries: Entries) -> Response:
    """The stories as Atom. Each is one entry, whose id never changes."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = max((entry["date_modified"] for entry in entries), default="2000-01-01T00:00:00Z")
    _add_link_and_texts(
        feed,
        site.url(request, "/"),
        id=_lasting_id(site, request.url.query),
        title=site.options.title,
        updated=updated,
    )
    SubElement(feed, "link", rel="self", href=_own_url(site, request, "/feed.atom"))
    SubElement(SubElement(feed, "author"), "name").text = site.options.title
    for entry in entries:
        element = SubElement(feed, "entry")
        _add_link_and_texts(
            element,
            entry["url"],
            id=entry["id"],
            title=entry["title"],
            published=entry["date_published"],
            updated=entry["date_modified"],
        )
        SubElement(element, "content", type="html").text = xml_safe(entry["content_html"])
    return Response(
        tostring(feed, "utf-8", xml_declaration=True), media_type="application/atom+xml"
    )


def _own_url(site: Site, request: Request, path: str) -> str:
    return site.url(request, f"{path}?{request.url.query}".rstrip("?"))


def _add_link_and_texts(element: Element, link: str, **children: str) -> None:
    for name, text in children.items():
        SubElement(element, name).text = xml_safe(text)
    SubElement(element, "link", href=link)


def _lasting_id(site: Site, name: str) -> str:
    """The same at any address, and another in another newsroom."""
    return uuid.UUID(site.signature("entry", name), version=4).urn


def _content(card: Card) -> str:
    lines = (
        f'<li>{escape(each.outlet)} <a href="{escape(each.url)}">{escape(each.title)}</a></li>'
        for each in (card.lead, *card.others)
        if is_web(each.url)
    )
    return f"<p>{escape(card.snippet)}</p><ul>{''.join(lines)}</ul>"
