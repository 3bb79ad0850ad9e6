"""The feeds that the site offers: of the ranked stories, of a search, of a watch, and of a storyline."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response

from storyfold.newsroom import FoundStory, Mutes, ReaderList, SearchOrder, StoryFilter
from storyfold.query.parsing import LONGEST_QUERY
from storyfold.rendering.templating import cut
from storyfold.web.api.conventions import Count, StorylineId, WatchId, example_answer
from storyfold.web.api.schemas.stories import EXAMPLE_BODY, EXAMPLE_TIME, EXAMPLE_TITLE
from storyfold.web.api.searching import Findings, run_search
from storyfold.web.api.stories import Language, MinSize, Section, Sort
from storyfold.web.api.storylines import MERGED, to_survivor
from storyfold.web.api.syndication.formats import (
    ATOM,
    JSON_FEED,
    StoryFeed,
    as_atom,
    as_json_feed,
    entry_of,
)
from storyfold.web.site import CurrentSite, Site

router = APIRouter()
_SORTED_AMONG = 200  # of the stories with the latest matches
_HOTTEST = 500  # stories of the whole list, whose order those that were found take
_LONGEST_QUERY_IN_TITLE = 100  # characters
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
_ATOM_ANSWER = example_answer(_EXAMPLE_ATOM, ATOM)
_JSON_ANSWER = example_answer(_EXAMPLE_JSON_FEED, JSON_FEED)


async def _wanted(
    section: Section = None, language: Language = None, min_size: MinSize = 1
) -> StoryFilter:
    return StoryFilter(section=section, language=language, min_size=min_size)


Wanted = Annotated[StoryFilter, Depends(_wanted)]


def _site_feed(
    site: CurrentSite,
    request: Request,
    wanted: Wanted,
    sort: Sort = "heat",
    count: Count = 50,
    q: Annotated[
        str,
        Query(
            max_length=LONGEST_QUERY,
            description="Only the stories that this search finds, with the latest match first. "
            f"If `sort` is given, it orders the latest {_SORTED_AMONG} of them.",
        ),
    ] = "",
) -> StoryFeed:
    site.charge(request, 1)
    feed = StoryFeed(request.url.query, site.options.title, "/", [])
    if not q.strip():
        now = site.newsroom.ranking_time().time
        asked = ReaderList(sort=sort, wanted=wanted, mutes=Mutes(), now=now)
        cards = site.newsroom.cards_for(asked, count)
        return feed._replace(entries=[entry_of(site, request, card) for card in cards])
    order = SearchOrder(q, count, wanted=wanted, is_by_time=True)
    if "sort" in request.query_params:
        findings = run_search(site, request, replace(order, count=max(count, _SORTED_AMONG)))
        findings = findings._replace(found=_sorted(site, findings.found, sort, wanted)[:count])
    else:
        findings = run_search(site, request, order)
    title = f"{site.options.title}: {cut(q.strip(), _LONGEST_QUERY_IN_TITLE)}"
    feed = feed._replace(title=title, page=f"/search?{urlencode({'q': q})}")
    return _with_findings(site, request, feed, findings)


def _watch_feed(
    site: CurrentSite, request: Request, id: WatchId, wanted: Wanted, count: Count = 50
) -> StoryFeed:
    watch = site.newsroom.watch(id)
    page = f"/watches/{watch.id}"
    feed = StoryFeed(f"{page}?{request.url.query}", f"{site.options.title}: {watch.name}", page, [])
    order = SearchOrder(watch.query, count, wanted=wanted, is_by_time=True)
    return _with_findings(site, request, feed, run_search(site, request, order))


SiteFeed = Annotated[StoryFeed, Depends(_site_feed)]
WatchFeed = Annotated[StoryFeed, Depends(_watch_feed)]


@router.get("/feed.json", tags=["syndication"], response_class=Response, responses=_JSON_ANSWER)
def json_feed(site: CurrentSite, request: Request, feed: SiteFeed) -> Response:
    """The stories as JSON Feed. Each is one item, whose id never changes."""
    return as_json_feed(site, request, feed)


@router.get("/feed.atom", tags=["syndication"], response_class=Response, responses=_ATOM_ANSWER)
def atom_feed(site: CurrentSite, request: Request, feed: SiteFeed) -> Response:
    """The stories as Atom. Each is one entry, whose id never changes."""
    return as_atom(site, request, feed)


@router.get(
    "/watches/{id}/feed.json", tags=["watches"], response_class=Response, responses=_JSON_ANSWER
)
def watch_json_feed(site: CurrentSite, request: Request, feed: WatchFeed) -> Response:
    """A watch's stories as JSON Feed, with the latest match first."""
    return as_json_feed(site, request, feed)


@router.get(
    "/watches/{id}/feed.atom", tags=["watches"], response_class=Response, responses=_ATOM_ANSWER
)
def watch_atom_feed(site: CurrentSite, request: Request, feed: WatchFeed) -> Response:
    """A watch's stories as Atom, with the latest match first."""
    return as_atom(site, request, feed)


@router.get(
    "/storylines/{id}/feed.json",
    tags=["storylines"],
    response_class=Response,
    responses={**_JSON_ANSWER, **MERGED},
)
@router.get(
    "/storylines/{id}/feed.atom",
    tags=["storylines"],
    response_class=Response,
    responses={**_ATOM_ANSWER, **MERGED},
)
def storyline_feed(
    site: CurrentSite, request: Request, id: StorylineId, count: Count = 50
) -> Response:
    """A storyline's stories as JSON Feed or Atom, the last to begin first."""
    file = request.url.path.rpartition("/")[2]
    storyline = site.newsroom.storyline_card(id)
    page = f"/storylines/{storyline.id}"
    if storyline.id != id:
        return to_survivor(site, request, f"{page}/{file}")
    cards = site.newsroom.cards_in(storyline, count, latest_first=True)
    entries = [entry_of(site, request, card) for card in cards]
    title = f"{site.options.title}: {storyline.title}"
    written = as_atom if file == "feed.atom" else as_json_feed
    return written(site, request, StoryFeed(page, title, page, entries))


def _with_findings(site: Site, request: Request, feed: StoryFeed, findings: Findings) -> StoryFeed:
    remarks = list(findings.notes)
    if findings.stopped_at:
        remarks.append(f"Articles up to {findings.stopped_at:%Y-%m-%d} were not all checked.")
    entries = [entry_of(site, request, found.card, found) for found in findings.found]
    return feed._replace(entries=entries, remarks=" ".join(remarks))


def _sorted(
    site: Site, found: list[FoundStory], sort: str, wanted: StoryFilter
) -> list[FoundStory]:
    """Of equals, the newer comes first."""
    newest_first = sorted(found, key=lambda each: each.card.first or 0, reverse=True)
    if sort == "size":
        return sorted(newest_first, key=lambda each: -each.card.size)
    if sort == "outlets":
        return sorted(newest_first, key=lambda each: -len(each.card.outlets))
    if sort == "heat":
        hottest = site.newsroom.cards(_HOTTEST, sort="heat", wanted=wanted)
        places = {card.id: place for place, card in enumerate(hottest)}
        return sorted(newest_first, key=lambda each: places.get(each.card.id, _HOTTEST))
    return newest_first
