"""Queries on the search page, in the API and in feeds, and watches as readers see them."""

import asyncio
import threading
import warnings
from datetime import UTC, datetime

import feedparser
import httpx
import lxml.html
import pytest
from samples import about
from servers import eventually
from serving import TOKEN

from storyfold.newsroom import InternalNewsroom, WatchEdit
from storyfold.web.app import create_app
from storyfold.web.pages.reader.charts import chart_of
from storyfold.web.site import Site, SiteOptions

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about its choice of HTTP client
    from fastapi.testclient import TestClient

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
OWNER = {"Authorization": f"Bearer {TOKEN}"}
FILLER = "The harbour board met again and talked for a long time about dredging. " * 6
DEEP = "(" * 11 + "norvik" + ")" * 11


def row(id, title, published, outlet="Wire", **fields):
    fields |= {"url": f"https://example.com/{id}", "published": f"2026-03-{published}Z"}
    return {"id": id, "title": title, "outlet": outlet, **fields}


ROWS = [
    row("plant-1", "Norvik opens battery plant in Tromsdal", "08T09:00"),
    row("plant-2", "Battery plant in Tromsdal opened by Norvik", "08T20:00", "Herald"),
    row("ball", "Norvik Giants win the baseball cup", "09T10:00", "Sport"),
    row(
        "port",
        "Harbour board delays dredging",
        "10T08:00",
        "Courier",
        body=f"{FILLER}Shipping firm Norvik said 1 < 2 & left.",
    ),
    row("rate", "한국은행 기준금리 동결 결정했다", "10T09:00", "연합"),
    row("loi", "Le gouvernement présente une nouvelle loi sur les retraites", "10T10:00", "Matin"),
]


def client_of(room, rate_limit=0):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STORYFOLD_TOKEN", TOKEN)
        return TestClient(create_app(Site(room, SiteOptions(rate_limit=rate_limit))))


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with InternalNewsroom(tmp_path_factory.mktemp("search") / "news.db", clock=lambda: NOW) as room:
        room.add(ROWS)
        room.create_watch(WatchEdit(name="Norvik", query="Norvik -baseball"))
        for number in range(2, 9):
            room.create_watch(WatchEdit(name=f"Rival {number}", query="baseball"))
        yield room


@pytest.fixture(scope="module")
def web(room):
    return client_of(room)


@pytest.fixture(scope="module")
def story(room):
    return lambda article: room.article(article).story_id


def page_of(web, path, headers=None, **params):
    answer = web.get(path, params=params or None, headers=headers)
    assert answer.status_code == 200, answer.text
    return lxml.html.fromstring(answer.text)


def texts(element, xpath):
    return [" ".join(each.text_content().split()) for each in element.xpath(xpath)]


def listed(page):
    return [each.get("id") for each in page.find_class("story")]


def in_feed(web, path, **params):
    return [item["url"].rpartition("/")[2] for item in web.get(path, params=params).json()["items"]]


def test_a_result_shows_its_passage_with_its_source_and_says_nothing_twice(web, story):
    page = page_of(web, "/search", q="norvik")
    ball, port = (page.get_element_by_id(story(each)) for each in ("ball", "port"))
    assert listed(page)[-1] == story("port")
    assert (texts(ball, ".//h2//mark"), ball.find_class("passage")) == (["Norvik"], [])
    (passage,) = port.find_class("passage")
    assert texts(passage, ".//mark") == ["Norvik"]
    assert "said 1 < 2 & left. Courier" in texts(passage, ".")[0]
    assert passage.xpath(".//a/@href") == ["/out?article=port"]
    assert port.find_class("snippet")
    assert not page_of(web, "/search", q="talked").find_class("snippet")
    assert page.xpath("//link[@rel='alternate']/@href")[0] == "/feed.atom?q=norvik"
    assert "Watch this search" not in page.text_content()


@pytest.mark.parametrize("query", ['"norvik', "norvik)", "(norvik OR", "norvik -", "norvik !?"])
def test_stray_punctuation_is_no_error(web, query):
    assert len(listed(page_of(web, "/search", q=query))) == 3
    assert len(web.get("/api/v1/search", params={"q": query}).json()["stories"]) == 3


@pytest.mark.parametrize("query", [DEEP, "a OR " * 500 + "b"], ids=["deep", "long"])
def test_a_query_past_a_limit_is_explained_beside_the_box(web, query):
    page = page_of(web, "/search", q=query, ui="ko")
    web.cookies.clear()
    assert "2,000자" in page.get_element_by_id("fault").text_content()
    assert page.xpath("//input[@aria-describedby='fault']/@value") == [query]
    for path in ("/api/v1/search", "/feed.atom"):
        assert web.get(path, params={"q": query}).status_code == 422


def test_a_warning_reaches_whoever_searched(web):
    query = "norvik " * 101
    assert "first 100 words" in page_of(web, "/search", q=query).text_content()
    assert "first 100 words" in web.get("/api/v1/search", params={"q": query}).json()["notes"][0]
    assert "first 100 words" in web.get("/feed.json", params={"q": query}).json()["description"]


def test_a_search_that_finds_nothing_names_a_slip_that_it_passed_over(web):
    assert "At character 8" in page_of(web, "/search", q="norvik lang:ko").text_content()
    assert "no field lang:" in web.get("/api/v1/search?q=norvik+lang:ko").json()["notes"][0]
    assert web.get("/api/v1/search?q=norvik,+shipping").json()["notes"] == []


def test_the_api_gives_the_passage_as_plain_runs(web):
    (found,) = web.get("/api/v1/search?q=shipping+norvik").json()["stories"]
    passage = found["passage"]
    assert (found["match"]["id"], passage["field"]) == ("port", "body")
    assert "".join(run["text"] for run in passage["runs"]) == passage["text"]
    assert [run["text"] for run in passage["runs"] if run["marked"]] == ["Shipping", "Norvik"]
    assert passage["text"].endswith("1 < 2 & left.")


def test_a_strangers_search_says_where_it_stopped_and_goes_on_from_there(tmp_path, monkeypatch):
    monkeypatch.setattr("storyfold.newsroom.search.searching.STRANGERS_EFFORT", 1)
    rows = [about(n, published=f"2026-03-09T{n // 60:02}:{n % 60:02}:30Z") for n in range(110)]
    with InternalNewsroom(tmp_path / "news.db", clock=lambda: NOW) as room:
        stories = room.add(rows).story_ids
        web = client_of(room)
        path = "/api/v1/search?q=outlet:Outlet&count=200"
        assert web.get(path).json()["stopped_at"] == "2026-03-09T00:09:30Z"
        assert web.get(path, headers=OWNER).json()["stopped_at"] is None
        page = page_of(web, "/search", q="outlet:Outlet", page=4)
        (older,) = page.xpath("//p[contains(@class, 'unchecked')]/a/@href")
        assert set(listed(page_of(web, older))) == set(stories[:10])
        feed = "/feed.json?q=outlet:Outlet&count=200"
        sizes = [len(web.get(feed, headers=each).json()["items"]) for each in ({}, OWNER, {})]
        assert sizes == [100, 110, 100]


def test_a_searchs_feed_has_the_latest_match_first_unless_it_is_sorted(web, story):
    plant, ball, port = map(story, ("plant-1", "ball", "port"))
    assert in_feed(web, "/feed.json", q="norvik") == [port, ball, plant]
    assert in_feed(web, "/feed.json", q="norvik -baseball", count=1) == [port]
    assert in_feed(web, "/feed.json", q="norvik", min_size=2) == [plant]
    assert in_feed(web, "/feed.json", q="norvik", language="ko") == []
    for sort in ("heat", "newest", "size", "outlets"):
        whole = [each for each in in_feed(web, "/feed.json", sort=sort) if each in (plant, ball)]
        assert in_feed(web, "/feed.json", q="title:norvik", sort=sort) == whole


def test_a_story_has_one_id_in_every_feed_and_its_entry_shows_the_passage(web):
    paths = ("/feed.atom", "/feed.atom?q=shipping", "/watches/1/feed.atom")
    whole, searched, watched = feeds = [feedparser.parse(web.get(path).content) for path in paths]
    assert len({feed.feed.id for feed in feeds}) == 3
    assert not any(feed.bozo for feed in feeds)
    assert searched.entries[0].id == watched.entries[0].id
    assert watched.entries[0].id in [entry.id for entry in whole.entries]
    content = web.get("/watches/1/feed.json").json()["items"][0]["content_html"]
    assert "<mark><b>Norvik</b></mark> said 1 &lt; 2 &amp; left." in content


def test_several_languages_may_be_asked_for(web, story):
    wanted = {story("rate"), story("loi")}
    assert set(in_feed(web, "/feed.json", language="ko,fr")) == wanted
    stories = web.get("/api/v1/stories?language=KO, fr").json()["stories"]
    assert {each["id"] for each in stories} == wanted
    page = page_of(web, "/?language=ko,fr", headers={"Cookie": "storyfold_languages=en"})
    web.cookies.clear()
    assert set(listed(page)) == wanted


def test_a_watchs_days_are_those_of_the_readers_zone(web, story):
    def busy_days(cookie):
        page = page_of(web, "/watches/1?days=7", headers={"Cookie": cookie})
        web.cookies.clear()
        assert listed(page) == [story("port"), story("plant-1")]
        assert texts(page, "//dl[@class='totals']//dd") == ["2", "3", "3"]
        rows = page.xpath("//details[@class='numbers']//tr[td != '0']")
        return [texts(each, "*") for each in rows]

    assert busy_days("storyfold_zone=UTC") == [["Mar 10", "1", "1"], ["Mar 8", "2", "1"]]
    in_seoul = busy_days("storyfold_browser_zone=Asia/Seoul")
    assert in_seoul == [["Mar 10", "1", "1"], ["Mar 9", "1", "1"], ["Mar 8", "1", "1"]]


def test_only_a_few_watches_are_counted_and_links_keep_the_choice(web):
    compared = "//table[@class='compared']/tbody/tr"
    page = page_of(web, "/watches")
    assert (len(page.xpath(compared)), len(page.xpath("//input[@name='watch']"))) == (6, 8)
    page = page_of(web, "/watches?watch=1&watch=8")
    assert [texts(each, "*") for each in page.xpath(compared)] == [
        ["Norvik", "2", "3", "3"],
        ["Rival 8", "1", "1", "1"],
    ]
    assert page.xpath("//a[. = '7 days']/@href") == ["/watches?watch=1&watch=8&days=7"]
    assert "Only 6" in page_of(web, "/watches", watch=list(range(1, 9))).text_content()
    one, other = web.get("/api/v1/coverage?watch=1&watch=8&days=3&timezone=Asia/Seoul").json()
    assert [[day["articles"] for day in each["days"]] for each in (one, other)] == [
        [1, 1, 1],
        [0, 1, 0],
    ]
    assert web.get("/api/v1/watches/1/coverage?days=3&timezone=%2B09:00").json() == one
    assert web.get("/api/v1/watches/1/coverage?timezone=Mars").status_code == 422


@pytest.mark.parametrize(
    ("highest", "levels"), [(0, [0, 1]), (4, [0, 1, 2, 3, 4]), (705, [0, 200, 400, 600, 800])]
)
def test_a_charts_scale_has_round_steps_and_holds_every_series(highest, levels):
    assert list(chart_of([NOW.date()] * 2, [[0, 0], [0, highest]]).levels) == levels


def test_a_watchs_feed_has_an_etag_and_follows_an_edit_at_once(web):
    watch = web.post(
        "/api/v1/watches", json={"name": "Brief", "query": "cup"}, headers=OWNER
    ).json()
    path = f"/watches/{watch['id']}"
    tag = {"If-None-Match": web.get(f"{path}/feed.json").headers["ETag"]}
    assert web.get(f"{path}/feed.json", headers=tag).status_code == 304
    web.patch(f"/api/v1{path}", json={"query": "norvik"}, headers=OWNER)
    assert len(web.get(f"{path}/feed.json", headers=tag).json()["items"]) == 3
    assert len(web.get(f"/api/v1{path}/stories").json()["stories"]) == 3
    web.delete(f"/api/v1{path}", headers=OWNER)
    assert web.get(f"{path}/feed.json").status_code == 404
    assert "may have been removed" in web.get(path, headers={"Accept": "text/html"}).text


def test_whatever_searches_is_charged_as_a_search(room):
    web = client_of(room, rate_limit=20)
    assert web.get("/api/v1/search?q=norvik").status_code == 200
    for path in (
        "/feed.atom?q=cup",
        "/watches/1/feed.json",
        "/watches",
        "/watches/1",
        "/search?q=cup",
        "/api/v1/watches/1/stories",
        "/api/v1/watches/1/coverage",
    ):
        assert web.get(path).status_code == 429
    assert web.get("/feed.atom").status_code == 200


def test_searches_queue_and_leave_threads_for_other_readers(room, monkeypatch):
    find, entered, may_go_on = room.find, [], threading.Event()

    def slow_find(order, **options):
        entered.append(order)
        may_go_on.wait(30)
        return find(order, **options)

    async def ask():
        transport = httpx.ASGITransport(client_of(room).app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as web:
            paths = ["/search?q=cup", "/feed.atom?q=cup", "/watches/1/feed.atom"]
            paths += ["/api/v1/search?q=cup", "/watches/1", "/api/v1/watches/1/stories"]
            searches = asyncio.gather(*map(web.get, paths))
            await asyncio.to_thread(eventually, lambda: len(entered) >= 2)
            assert (await web.get("/")).is_success
            at_once = len(entered)
            may_go_on.set()
            assert all(answer.is_success for answer in await searches)
            return at_once

    monkeypatch.setattr(room, "find", slow_find)
    assert asyncio.run(ask()) == 2  # from one address
