"""Storylines on the pages, in the feeds and in the API. The server runs in this process."""

import asyncio
from datetime import timedelta

import feedparser
import httpx
import lxml.html
import pytest
from samples import HOUR, NOON, about
from serving import post
from threads import merge_storylines, threaded

from storyfold.web.app import create_app
from storyfold.web.pages.reader.storylines import page as storyline_page
from storyfold.web.site import Site, SiteOptions


class Reader:
    """A client that keeps cookies."""

    def __init__(self, room):
        app = create_app(Site(room, SiteOptions(rate_limit=0)))
        transport = httpx.ASGITransport(app)
        self._client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    def get(self, path, **options):
        return asyncio.run(self._client.get(path, **options))

    def post(self, path, **options):
        return asyncio.run(self._client.post(path, **options))

    def find(self, path, xpath):
        answer = self.get(path)
        assert answer.status_code == 200
        return lxml.html.fromstring(answer.text).xpath(xpath)


PLACES = "//ol[contains(@class, 'stories')]/li/@id"
HEADLINES = "//@data-story"
FOLLOWED_NEWS = "//*[@class='since followed']//*[@class='badge']/text()"
TIMELINE = "//section[@class='one-day']//li/@id"


@pytest.fixture
def room(internal_room):
    return internal_room


@pytest.fixture
def stories(room):
    """The newest first. All but the last are in t1."""
    ids = room.add([about(n, published=NOON - 7 * n * HOUR) for n in range(6)]).story_ids
    assert threaded(room, ids[:5]) == "t1"
    return ids


@pytest.fixture
def reader(room):
    return Reader(room)


def test_only_the_hot_list_is_folded(stories, reader):
    assert reader.find("/", PLACES) == [stories[0], stories[5]]
    assert reader.find("/", HEADLINES) == stories[1:4]
    assert reader.find("/?sort=newest", PLACES) == stories
    listed = reader.get("/api/v1/stories").json()["stories"]
    assert [each["storyline_id"] for each in listed] == ["t1"] * 5 + [None]
    assert len(reader.get("/feed.json").json()["items"]) == 6


def test_a_new_story_shows_though_many_of_its_storyline_are_hotter(room, reader):
    hotter = room.add([about(n, published=NOON - n * HOUR) for n in range(15)]).story_ids
    reader.get("/")
    new = room.add([about(n, published=NOON - n * HOUR) for n in range(20, 25)]).story_ids
    threaded(room, hotter + new)
    assert reader.find("/", HEADLINES) == new[:3]
    assert reader.find("/?new=1", PLACES) == new


def test_a_form_leads_back_to_its_story_though_another_now_leads_the_storyline(stories, reader):
    held = f"/?hold={stories[1]}&at=2"
    assert reader.find(held, PLACES) == [stories[5], stories[1]]
    assert reader.find(held, HEADLINES) == [stories[0], *stories[2:4]]


def test_a_hidden_story_shows_nowhere(room, stories, reader):
    room.hide(stories[1])
    feeds = ("/storylines/t1/feed.atom", "/api/v1/storylines/t1", "/api/v1/storylines")
    for path in ("/", "/storylines", "/storylines/t1", f"/stories/{stories[2]}", *feeds):
        answer = reader.get(path)
        assert (answer.status_code, about(1)["title"][:13] in answer.text) == (200, False), path


def test_a_storylines_page_has_its_stories_in_order_page_by_page(stories, reader, monkeypatch):
    monkeypatch.setattr(storyline_page, "_PER_PAGE", 3)
    pages = [reader.find(f"/storylines/t1?page={page}", TIMELINE) for page in (1, 2, 300)]
    assert pages == [stories[4:1:-1], stories[1::-1], stories[1::-1]]
    assert reader.find("/storylines/t1?order=latest", TIMELINE) == stories[:3]
    assert reader.find("/storylines/t1?page=2", "//a[@rel='next']") == []
    assert reader.find("/storylines/t1", "//link[@rel='alternate']/@href")[:2] == [
        "/storylines/t1/feed.atom",
        "/storylines/t1/feed.json",
    ]


def test_a_storys_page_has_what_came_before_and_after(stories, reader):
    path = f"/stories/{stories[2]}"
    assert reader.find(path, f"//*[@class='came-before']{HEADLINES}") == stories[4:2:-1]
    assert reader.find(path, f"//*[@class='came-after']{HEADLINES}") == stories[1::-1]
    assert reader.find(f"/stories/{stories[5]}", "//*[@class='around']") == []


def test_the_feeds_and_the_api_have_the_same_stories(stories, reader):
    items = reader.get("/storylines/t1/feed.json").json()["items"]
    assert items == reader.get("/feed.json?sort=newest").json()["items"][:5]
    atom = reader.get("/storylines/t1/feed.atom")
    assert [each.id for each in feedparser.parse(atom.content).entries] == [
        each["id"] for each in items
    ]
    again = reader.get("/storylines/t1/feed.atom", headers={"If-None-Match": atom.headers["etag"]})
    assert again.status_code == 304

    whole = reader.get("/api/v1/storylines/t1?count=2&offset=1&timezone=Asia/Seoul").json()
    assert [each["id"] for each in whole["stories"]] == stories[3:1:-1]
    assert (whole["story_count"], whole["next_offset"]) == (5, 3)
    assert [(each["day"], each["articles"]) for each in whole["days"]] == [
        ("2026-03-01", 1),
        ("2026-03-02", 4),
    ]
    (listed,) = reader.get("/api/v1/storylines").json()["storylines"]
    assert listed.items() < whole.items()
    (found,) = reader.get("/api/v1/search", params={"q": about(0)["title"]}).json()["stories"]
    assert (
        found["storyline_title"]
        == reader.get(f"/api/v1/stories/{stories[0]}").json()["storyline_title"]
        == listed["title"]
    )


def test_the_api_lists_the_storylines_of_some_languages(room, stories, reader):
    titles = ["솔내버스 노조가 파업을 시작했다", "한빛시 의회가 예산안을 통과시켰다"]
    korean = threaded(
        room,
        room.add([{"title": each, "published": NOON - 99 * HOUR} for each in titles]).story_ids,
    )

    def listed(query):
        answer = reader.get(f"/api/v1/storylines?{query}").json()
        return [each["id"] for each in answer["storylines"]], answer["next_offset"]

    both = f"language=ko,{room.storyline_card('t1').language or 'und'}&count=1"
    assert listed("language=ko") == ([korean], None)
    assert (listed(both), listed(f"{both}&offset=1")) == ((["t1"], 1), ([korean], None))


def test_an_ended_id_leads_to_the_survivor_and_an_unknown_one_is_refused(room, stories, reader):
    merge_storylines(room, "t1", threaded(room, stories[5:]))
    for path in (
        "/storylines/{}?order=latest",
        "/storylines/{}/feed.atom?count=3",
        "/api/v1/storylines/{}",
    ):
        assert reader.get(path.format("t1")).headers["location"] == path.format("t2")
        for unknown in ("t9", "s1", "t" + "9" * 30, "%00"):
            assert reader.get(path.format(unknown)).status_code == 404
    page = reader.get("/storylines/t9", headers={"Accept": "text/html"})
    assert "This storyline is not here" in page.text
    assert reader.get("/api/v1/storylines/t2?timezone=Mars").status_code == 422


def test_news_in_a_followed_storyline_is_told_until_it_is_opened(room, stories, reader, clock):
    def badges():
        return [
            reader.find("/", FOLLOWED_NEWS),
            reader.find("/storylines", "//*[@class='badge']/text()"),
        ]

    post(reader, "/follow", "/", storyline="t1")
    assert badges() == [[], []]
    later, _, _ = room.add([about("later"), about(1, 1, published=NOON), about("other")]).story_ids
    room.move_story(later, into="t1")
    for _ in range(3):  # visits
        clock.now += timedelta(hours=1)
        assert badges() == [["2 new"], ["2 new"]]
    marks = reader.find("/storylines/t1?order=earliest", "//*[@class='new']/text()")
    assert (marks, badges()) == (["1 new report", "New story"], [[], []])

    room.add([about(1, 2, published=NOON)])
    assert badges() == [["1 new"], ["1 new"]]
    post(reader, "/seen", "/", moment=room.moment())
    assert badges() == [[], []]


@pytest.mark.parametrize("has_opened_survivor", [False, True])
def test_a_followers_count_lasts_through_a_merge(room, stories, reader, clock, has_opened_survivor):
    survivor = threaded(room, stories[4:])
    post(reader, "/follow", "/", storyline="t1")
    room.add([about(1, 1, published=NOON)])
    if has_opened_survivor:
        reader.get(f"/storylines/{survivor}")
    merge_storylines(room, "t1", survivor)
    for _ in range(3):  # visits
        clock.now += timedelta(hours=1)
        assert reader.find("/", FOLLOWED_NEWS) == ["1 new"]
    assert reader.find(f"/storylines/{survivor}?order=latest", "//*[@id='new']/../@id") == [
        stories[1]
    ]
    assert reader.find("/", FOLLOWED_NEWS) == []


def test_a_follow_goes_on_with_one_story_left(room, stories, reader):
    small = threaded(room, stories[4:])
    post(reader, "/follow", "/", storyline=small)
    room.hide(stories[5])
    room.add([about(4, 1, published=NOON)])
    assert reader.find("/", FOLLOWED_NEWS) == ["1 new"]
    assert reader.find("/storylines", "//ul[@class='storylines']/li/@id")[0] == small
    assert f"/storylines/{small}" in reader.find("/settings", "//a/@href")


def test_a_follower_is_led_to_the_news_or_can_mark_it_as_seen(room, stories, reader, clock):
    post(reader, "/follow", "/", storyline="t1")
    assert reader.find("/storylines/t1", TIMELINE) == stories[4::-1]
    room.add([about(1, 1, published=NOON)])
    for _ in range(3):  # visits, until only the follow's count is left
        clock.now += timedelta(hours=1)
        assert len(reader.find("/", "//form[@action='/seen']")) == 1
    assert reader.get("/storylines/t1").headers["location"] == "/storylines/t1?order=latest"


def test_following_and_muting_end_each_other_and_undo_brings_the_other_back(stories, reader):
    def after(path):
        post(reader, path, "/", storyline="t1")
        undo, *buttons = reader.find(
            "/storylines/t1", "//dialog/form/@action | //button[@name='storyline']/text()"
        )
        return undo, buttons

    assert after("/follow") == ("/unfollow", ["Following", "Mute"])
    assert after("/mute") == ("/follow", ["Follow", "Unmute"])
    assert after("/follow") == ("/mute", ["Following", "Mute"])


def test_followed_storylines_are_listed_first_and_in_any_language(room, stories, reader):
    small = threaded(room, stories[4:])
    listed = "//ul[@class='storylines']/li/@id"
    assert reader.find("/storylines", listed) == ["t1", small]
    post(reader, "/follow", "/", storyline=small)
    assert reader.find("/storylines", listed) == [small, "t1"]
    assert reader.find("/storylines?language=ko", listed) == [small]


def test_a_form_needs_its_key_and_a_storyline(stories, reader):
    for path in ("/follow", "/unfollow", "/mute"):
        assert reader.post(path, data={"storyline": "t1"}).status_code == 403
    for path, status in (("/follow", 404), ("/mute", 404), ("/unfollow", 303), ("/unmute", 303)):
        for unknown in ("t9", "\0<b>" * 999):
            answer = post(reader, path, "/", storyline=unknown, back="//elsewhere.example")
            assert (answer.status_code, answer.headers.get("location", "/")) == (status, "/")


@pytest.fixture
def pair(room):
    """Two stories, of which the first is larger and gives t1 its title."""
    rows = [about("large", n, published=NOON - 4 * 24 * HOUR - 14 * HOUR) for n in range(2)]
    large, _, small = room.add([*rows, about("small", 7, published=NOON)]).story_ids
    assert room.storyline_card(threaded(room, [large, small])).title == room.story(large).title
    return room.story(large), room.story(small)


def shown_text(reader, path):
    """Less the column beside a list, and the page's own title."""
    return " ".join(reader.find(path, "//main//text()[not(ancestor::*[@class='side'])]"))


@pytest.mark.parametrize("kind", ["story", "word", "outlet"])
def test_what_is_muted_does_not_come_back_as_a_storylines_title(room, pair, reader, kind):
    large, small = pair
    post(reader, "/follow", "/", storyline="t1")
    room.add(
        [
            about("large", 2, outlet="Outlet 0", published=large.first),
            about("small", 8, published=NOON),
        ]
    )
    title = room.storyline_card("t1").title
    values = {"story": [large.id], "word": title.split()[:1], "outlet": large.outlets}
    for value in values[kind]:
        post(reader, "/mute", "/", **{kind: value})
    reader.get("/")  # has the notice
    for path in ("/", "/?sort=newest", "/storylines"):
        text = shown_text(reader, path)
        assert (title in text, small.title[:30] in text) == (False, True), path
        assert reader.find(path, "//a[@href='/storylines/t1?order=latest']")


def test_a_headline_is_not_shown_again_as_its_storylines_title(room, pair, reader):
    large, small = pair
    room.add_watch("All", " OR ".join(each.title.split()[0] for each in pair))
    for path in ("/", "/storylines", f"/stories/{small.id}", "/watches/1"):
        assert reader.find(path, "//main//a[starts-with(@href, '/storylines/t1')]")
        texts = reader.find(path, "//main//a[not(ancestor::*[@class='side'])]")
        assert sum(large.title in each.text_content() for each in texts) == 1, path


def test_a_storyline_spans_as_many_days_as_its_chart_has(pair, reader):
    reader.get("/")
    post(reader, "/settings", "/", zone="UTC")
    assert len(reader.find("/storylines/t1", "//rect[@class='day']")) == 6
    assert "spanning 6 days" in shown_text(reader, "/storylines")


def test_a_listed_storyline_shows_its_largest_recent_story_and_its_latest(room, stories, reader):
    room.add([about(3, 1, published=NOON)])
    room.rename_storyline("t1", "The affair")
    assert reader.find("/storylines", HEADLINES) == [stories[3], stories[0]]
