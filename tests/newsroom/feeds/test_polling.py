"""Feeds, from sites on loopback. Names are resolved by a stub."""

import gzip
import logging
import threading
import time
from datetime import UTC, datetime
from html import escape

import pytest
from polled import Reader, item, poller_of
from samples import DAY, HOUR, INVENTED, NOON, invented, rss
from servers import eventually
from serving import Website

from storyfold import InputError, Newsroom
from storyfold.feeds.opml import Subscription
from storyfold.newsroom import InternalNewsroom, SettingChanges, StoryFilter


def test_one_link_in_two_feeds_is_one_article_credited_to_both(ready_sql_url, clock, website):
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        reader = Reader(room, website)
        reader.subscribe("/a", rss(item("a")), "World")
        reader.subscribe(
            "/b",
            rss(item("a", "http://www.example.com/a?utm_source=b", description="More")),
            "Local",
        )
        assert len(reader.poll()) == len(reader.poll()) == 1
        assert [(feed.status, feed.articles) for feed in reader.feeds] == [("ok", 1)] * 2
        assert all(
            room.cards(9, wanted=StoryFilter(section=section), now=NOON)
            for section in ("World", "Local")
        )


def test_a_changed_title_updates_the_article_and_its_votes_stay(reader):
    reader.subscribe("/a", rss(item("a")))
    (before,) = reader.poll()
    reader.room.vote(before["story_id"], voter="u")
    for title in ("Corrected", before["title"]):
        (after,) = reader.poll(a=rss(item("a", title=title)))
        assert (after["id"], after["story_id"], after["title"]) == (
            before["id"],
            before["story_id"],
            title,
        )
    assert reader.room.details(after["story_id"]).why.votes == {"click": 1}


@pytest.mark.parametrize(
    "same",
    [
        {"link": "https://example.com/"},
        {"guid": "1"},
        {"link": "https://example.com/x", "guid": "1"},
    ],
)
def test_different_items_with_one_link_or_id_stay_apart(reader, same):
    reader.subscribe("/a", "")
    for topics, total in (("a", 1), ("abc", 3), ("abc", 3), ("d", 4), ("e", 5)):
        assert len(reader.poll(a=rss(*(item(topic, **same) for topic in topics)))) == total


@pytest.mark.parametrize("same", ["guid", "link"])
def test_an_id_or_link_that_is_used_again_for_other_news_overwrites_nothing(reader, same):
    reader.subscribe("/a", "")
    for total, topic in enumerate("abc", 1):
        own = {
            "guid": topic,
            "link": f"https://example.com/{topic}",
            same: "https://example.com/today",
        }
        for _ in range(2):
            assert len(reader.poll(a=rss(item(topic, **own)))) == total
    assert len(reader.poll(a=rss(item("c", **{**own, "title": item("c")["title"] + " more"})))) == 3


def test_a_feeds_address_never_becomes_an_outlets_name(reader, website):
    website.pages["/a"] = rss(item("a"), title=f"{website.url}/a?key=secret")
    reader.room.import_feeds(
        [Subscription(f"{website.url}/a?key=secret", f"{website.url}/a?key=secret")]
    )
    assert reader.poll()[0]["outlet"] == "example.com"


def test_an_item_that_misses_one_poll_is_still_remembered(reader, clock):
    reader.room.configure(SettingChanges(retention=3 * DAY))
    reader.subscribe("/a", "")
    items = {}
    for topics in (["old"], ["old", "b"], ["c"], ["old", "c"]):
        listed = [items.setdefault(topic, item(topic, pubDate=clock.now)) for topic in topics]
        rows = reader.poll(a=rss(*listed))
        clock.now += 40 * DAY if topics == ["old"] else 4 * DAY
    assert [row["url"] for row in rows] == ["https://example.com/c"]


def test_future_items_get_the_time_first_seen_and_old_ones_stay_old(reader, clock):
    reader.subscribe(
        "/a",
        rss(item("a", pubDate=NOON + 30 * DAY), item("b", pubDate=NOON - 365 * DAY), item("c")),
    )
    for _ in range(2):
        assert [row["published"] for row in reader.poll()] == [NOON, NOON - 365 * DAY, NOON]
        clock.now += HOUR


def test_a_pruned_item_that_is_still_in_its_feed_does_not_come_back(reader, clock):
    reader.room.configure(SettingChanges(retention=3 * DAY))
    reader.subscribe("/a", rss(item("old", pubDate=NOON)))
    reader.poll()
    clock.now += 50 * DAY
    new = item("new", pubDate=clock.now)
    for edit in ({}, {}, {"description": "edited"}):
        assert [
            row["url"] for row in reader.poll(a=rss(item("old", pubDate=NOON, **edit), new))
        ] == ["https://example.com/new"]


def test_an_undated_item_gets_the_time_first_seen_but_leaves_an_archive_one(reader):
    then = NOON - 400 * DAY
    reader.room.configure(SettingChanges(retention=3 * DAY))
    reader.subscribe("/a", rss(item("old", pubDate=then)))
    reader.poll()
    rows = reader.poll(a=rss(item("undated"), item("future", pubDate=NOON + 30 * DAY)))
    assert [row["published"] for row in rows] == [then, NOON, NOON]
    assert reader.room.ranking_time().time == then
    assert len(reader.poll(a=rss(item("in another zone", pubDate=NOON + 9 * HOUR)))) == 4
    assert reader.room.ranking_time().time == then


def test_a_feed_that_is_always_some_hours_ahead_keeps_a_newsroom_live(reader, clock):
    reader.subscribe("/a", rss(item("first", pubDate=NOON)))
    for day in range(6):
        reader.poll()
        clock.now += DAY
        reader.poll(a=rss(item(f"day-{day}", pubDate=clock.now + 9 * HOUR)))
    assert reader.room.ranking_time().time == clock.now


def test_an_export_that_is_added_again_keeps_guesses_for_guesses(
    website, storyfold_command, tmp_path
):
    website.pages["/feed"] = rss(item("undated"))
    one, two, out = (tmp_path / name for name in ("one.db", "two.db", "all.csv"))
    storyfold_command("add", INVENTED, "--db", one, "--retention", "30d")
    storyfold_command("feeds", "add", f"{website.url}/feed", "--db", one)
    storyfold_command("feeds", "poll", "--db", one)
    storyfold_command("export", "-o", out, "--db", one)
    for db in (one, two):
        storyfold_command("add", out, "--db", db, "--retention", "30d")
        with Newsroom(db) as room:
            assert sum(story.size for story in room.stories()) == len(invented()) + 1
    website.pages["/feed"] = rss(item("dated", pubDate=datetime.now(UTC)))
    said = storyfold_command("feeds", "poll", "--db", one).err
    dated = [row for row in invented() if row["published"]]
    assert f"retention deleted {len(dated)} old articles" in said


def test_markup_is_read_once_on_the_way_from_a_feed_to_a_card(ready_sql_url, clock, website):
    text = "Write <b>bold</b> and &lt; as here"
    written = f"<![CDATA[<p>{escape(text)}</p>]]>"
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        reader = Reader(room, website)
        reader.subscribe("/a", rss(item("a", title=written, description=f"So: {written}")))
        assert [row["title"] for row in reader.poll()] == [text]
        (card,) = room.cards(9, now=NOON)
        assert (card.title, card.snippet) == (text, f"So: {text}")
    with Newsroom(ready_sql_url) as room:
        (member,) = room.story(card.id).members
        assert type(member.title) is type(member.body) is str


def test_conditional_requests_redirects_and_passwords(reader, website):
    validators = {
        "ETag": '"1"',
        "Last-Modified": "Mon, 02 Mar 2026 09:00:00 GMT",
        "Content-Encoding": "gzip",
    }
    website.pages["/new"] = lambda request: (
        (304, {}, "")
        if request.headers["If-None-Match"]
        else (200, validators, gzip.compress(rss(item("a", "relative")).encode()))
    )
    website.pages["/old"] = (301, {"Location": "/new"}, "")
    reader.room.import_feeds([Subscription(website.url.replace("//", "//me:secret@") + "/old")])
    assert (
        [row["url"] for row in reader.poll()]
        == [row["url"] for row in reader.poll()]
        == [f"{website.url}/relative"]
    )
    assert [request.path for request in website.requests] == ["/old", "/new", "/new"]
    last = website.requests[-1].headers
    assert (last["If-Modified-Since"], last["Authorization"]) == (
        validators["Last-Modified"],
        "Basic bWU6c2VjcmV0",
    )


def with_ttl(minutes):
    return rss(item("a")).replace("<item>", f"<ttl>{minutes}</ttl><item>")


@pytest.mark.parametrize(
    ("headers", "ttl", "minutes"),
    [
        ({"Cache-Control": "max-age=3000", "Age": "600"}, 0, 40),
        ({"Cache-Control": "max-age=3000, no-cache"}, 0, 15),
        ({"Cache-Control": "max-age=31536000"}, 0, 60),
        ({}, 1, 15),
        ({"Cache-Control": "max-age=3000"}, 30, 50),
        ({"Cache-Control": "no-cache"}, 120, 120),
        ({}, 99999, 360),
    ],
)
def test_the_next_poll_waits_for_freshness_and_the_ttl(reader, headers, ttl, minutes):
    reader.subscribe("/a", (200, headers, with_ttl(ttl)))
    reader.poll()
    assert (reader.feeds[0].next_poll - NOON) / HOUR == pytest.approx(minutes / 60, rel=0.11)


def test_a_ttl_holds_while_the_feed_is_not_modified_and_no_longer(reader, website):
    reader.subscribe("/a", (200, {"ETag": '"1"'}, with_ttl(120)))
    reader.poll()
    for page, hours in (((304, {}, ""), 2), ((304, {}, ""), 2), (rss(item("a")), 0.25)):
        reader.poll(a=page)
        assert (reader.feeds[0].next_poll - NOON) / HOUR == pytest.approx(hours, rel=0.11)
        sent = website.requests[-1].headers
        assert (sent["If-None-Match"], sent["ttl"]) == ('"1"', None)


def dribble():
    while True:
        time.sleep(0.1)
        yield " "


@pytest.mark.parametrize(
    ("page", "error", "wait"),
    [
        ((500, {}, ""), "500 Internal Server Error", HOUR / 4),
        ((503, {"Retry-After": "7200"}, ""), "503", 2 * HOUR),
        ((410, {}, ""), "410 Gone", None),
        ((302, {"Location": "/a"}, ""), "More than 5 redirects", HOUR / 4),
        ((302, {"Location": "file:///nowhere"}, ""), "not http or https", HOUR / 4),
        ("<html>Sign in</html>", "not an RSS", HOUR / 4),
        (lambda _: (200, {}, dribble()), "No whole answer", HOUR / 4),
        (
            lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(20 << 20))),
            "over 16 MB",
            HOUR / 4,
        ),
    ],
)
def test_a_failure_is_visible_and_keeps_its_secret(reader, caplog, page, error, wait):
    caplog.set_level(logging.DEBUG)
    if error == "No whole answer":
        reader.poller = poller_of(reader.room, seconds=1.5)
    reader.subscribe("/a?key=secret", page)
    assert reader.poll() == []
    (feed,) = reader.feeds
    assert error in feed.error
    assert feed.status == "gone" if wait is None else 0.89 < (feed.next_poll - NOON) / wait < 1.11
    assert "Feed 1" in caplog.text
    assert "secret" not in caplog.text + feed.error


def test_a_failing_feed_is_left_alone_for_longer_each_time_and_then_recovers(
    reader, clock, website
):
    reader.subscribe("/a", (500, {}, ""))
    for doubled in (1, 2, 4):
        reader.poll()
        reader.poll()
        assert (reader.feeds[0].next_poll - clock.now) / HOUR == pytest.approx(
            doubled / 4, rel=0.11
        )
        clock.now = reader.feeds[0].next_poll + HOUR
    assert len(website.requests) == 3
    assert (len(reader.poll(a=rss(item("a")))), reader.feeds[0].failures) == (1, 0)


def test_a_slow_host_gets_two_requests_at_a_time_and_holds_up_nobody(reader):
    release = threading.Event()
    with Website() as slow:
        slow.pages["/slow"] = lambda _: release.wait(20) and rss()
        reader.room.import_feeds([Subscription(f"{slow.url}/slow?{n}") for n in range(80)])
        reader.subscribe("/quick", rss(item("a")))
        (poller := poller_of(reader.room)).start()
        eventually(lambda: reader.feeds[-1].status == "ok" and len(slow.requests) >= 2)
        assert len(slow.requests) == 2
        release.set()
        eventually(lambda: all(feed.status == "ok" for feed in reader.feeds))
        poller.stop()


def test_the_owners_private_feed_works_but_cannot_lead_to_another_private_address(reader, website):
    text = (
        "The council voted on Tuesday to rebuild the harbour wall, which the storm had broken. " * 9
    )
    with Website() as inner:
        inner.pages["/"] = rss(item("secret"))
        website.pages["/page"] = f"<html><body><article><p>{text}</p></article></body></html>"
        named = f"http://harmless.example:{inner.server_port}/"
        reader.subscribe("/redirect", (302, {"Location": named}, ""))
        reader.subscribe(
            "/links",
            rss(
                item("a", f"{website.url}/page", title="Storm damages wall of harbour"),
                item("b", named),
                item("c", inner.url),
            ),
            full_text=True,
        )
        assert [row["body"] for row in reader.poll()] == [text.strip(), "", ""]
        assert "private address" in reader.feeds[0].error
        website.pages["/"] = f'<link type="application/rss+xml" href="{named}">'
        with pytest.raises(InputError, match="names none"):
            reader.room.subscribe(website.url)
        assert inner.requests == []


def test_the_feed_commands(storyfold_command, website, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    website.pages.update(
        {
            "/": '<link rel="alternate" type="application/atom+xml" href="x">',
            "/x": rss(item("a")),
            "/y": rss(item("b")),
        }
    )
    outlines = f'<outline text="국내"><outline text="R&D" xmlUrl="{website.url}/y?a=1&copy=2"/></outline><outline xmlUrl="ftp://x/y"/>'
    (tmp_path / "my.opml").write_text(
        f'<?xml version="1.0" encoding="euc-kr"?><opml><body>{outlines}</body></opml>', "cp949"
    )
    assert "/x." in storyfold_command("feeds", "add", website.url).err
    assert "not a web address" in storyfold_command("feeds", "add", "file:///nowhere").err
    assert "a feed is left out" in storyfold_command("feeds", "import", "my.opml").err
    assert "2 new articles" in storyfold_command("feeds", "poll").err
    storyfold_command("feeds", "export", "-o", "out.opml")
    storyfold_command("feeds", "remove", "1")
    assert "2 feeds, 1 of them new" in storyfold_command("feeds", "import", "out.opml").err
    assert f"ok 1 국내 R&D {website.url}/y?a=***&copy=***" in " ".join(
        storyfold_command("feeds", "list").out.split()
    )


def test_every_real_feed_is_taken_once(reader, data):
    for path in (data / "feeds").glob("*.*"):
        reader.subscribe(f"/{path.name}", path.read_bytes())
    assert len(reader.poll()) == len(reader.poll()) > 80
    assert {feed.status for feed in reader.feeds} == {"ok"}
