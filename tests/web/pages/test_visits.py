"""What depends on the present, such as the end of a visit. The server runs on a clock of ours."""

import asyncio
from datetime import timedelta

import httpx
import pytest
from samples import about

from storyfold.web.app import create_app
from storyfold.web.site import Site, SiteOptions


@pytest.fixture
def room(internal_room):
    return internal_room


@pytest.fixture
def get(room):
    app = create_app(Site(room, SiteOptions(rate_limit=0)))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    return lambda path, **options: asyncio.run(client.get(path, **options))


def test_marks_last_for_a_visit_and_only_a_list_that_was_seen_ends_them(room, get, clock):
    def marks_after(minutes, **headers):
        clock.now += timedelta(minutes=minutes)
        return get("/", headers=headers).text.count("New story")

    room.add([about("a")])
    assert marks_after(0) == 0
    room.add([about("b")])
    assert [marks_after(minutes) for minutes in (600, 29, 29, 31)] == [1, 1, 1, 0]
    room.add([about("c")])
    marks_after(600, **{"Sec-Purpose": "prefetch"})
    get("/saved")
    assert marks_after(600) == 1


def test_an_article_that_is_opened_from_a_search_is_no_longer_new(room, get):
    room.add([about("a")])
    get("/")
    room.add([about("b", url="https://example.com/b")])
    get("/out?article=b-0")
    page = get("/").text
    assert ("New story" in page, page.count(' opened"')) == (False, 1)


def test_a_guessed_time_is_marked_and_a_year_is_the_readers(room, get):
    room.add([about("a")])
    assert "≈" in get("/").text
    (story,) = room.add([about("b", published="2026-01-01T02:00:00Z")]).story_ids
    page = get(f"/stories/{story}", headers={"Cookie": "storyfold_zone=America/Los_Angeles"}).text
    assert ("Dec 31, 2025, 18:00" in page, "≈" in page) == (True, False)


def test_a_missing_pages_links_stay_on_the_site(get):
    page = get("http://127.0.0.1//elsewhere.example/x", headers={"Accept": "text/html"})
    assert (page.status_code, 'href="//' in page.text) == (404, False)


def test_a_keen_readers_cookies_fit_a_proxys_buffer(room, get):
    with room._storage.locked() as db:
        db.state.next_story = db.state.next_article = 10**8
    rows = [about(n, url=f"https://example.com/{n}") for n in range(130)]
    stories = room.add(rows).story_ids
    get("/")
    for row in rows:
        get("/out", params={"article": row["id"]})
    answer = get(f"/stories/{stories[0]}")
    assert sum(len(name) + len(value) + 4 for name, value in answer.headers.raw) < 3800
    assert get("/").text.count(' opened"') >= 20
