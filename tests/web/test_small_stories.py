"""What the feed and the page make of a story with one bare headline."""

import asyncio
from datetime import timedelta

import httpx
import lxml.html
import pytest

from storyfold.web.app import create_app
from storyfold.web.site import Site, SiteOptions


@pytest.fixture
def room(internal_room):
    return internal_room


def get(room, path):
    transport = httpx.ASGITransport(create_app(Site(room, SiteOptions())))
    client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")
    return asyncio.run(client.get(path))


def page_of(room, **row):
    (story,) = room.add([row]).story_ids
    return lxml.html.fromstring(get(room, f"/stories/{story}").text)


def test_a_feeds_entry_with_nothing_else_to_show_has_its_title(room, clock):
    room.add([{"title": "Storm closes B&B", "published": clock.now}])
    (entry,) = get(room, "/feed.json").json()["items"]
    assert entry["content_html"] == "<p>Storm closes B&amp;B</p>"


@pytest.mark.parametrize(
    ("minutes", "shown"), [(171, "2.85 hours"), (60, "1 hour"), (30, "0.5 hours")]
)
def test_the_age_is_that_in_the_formula(room, clock, minutes, shown):
    page = page_of(room, title="Storm", published=clock.now - timedelta(minutes=minutes))
    assert page.xpath("//tr[th='Age of the coverage']/td/text()") == [shown]
    assert f"({shown.split()[0]} + " in page.findtext(".//code")


@pytest.mark.parametrize(
    ("title", "language"),
    [("Port Aldren", "und"), ("금리", "ko"), ("The storm has closed the port for days", "en")],
)
def test_no_language_is_guessed_for_a_name_in_latin_letters(room, clock, title, language):
    assert page_of(room, title=title, published=clock.now).find(".//h1").get("lang") == language
