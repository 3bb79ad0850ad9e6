"""Imported feeds whose address is a site's page."""

import pytest
from polled import item
from samples import rss
from serving import Website

from storyfold import InputError
from storyfold.newsroom import FeedEdit


def page_naming(address):
    return f'<html><link rel="alternate" type="application/rss+xml" href="{address}"></html>'


@pytest.fixture
def imported(reader, website):
    website.pages["/news.xml"] = rss(item("a"))
    reader.subscribe("/home", page_naming("news.xml"), "World")
    return reader


@pytest.mark.parametrize("way", ["poll", "add", "edit"])
def test_an_imported_page_becomes_its_feed_and_stays_one(imported, website, way):
    home, address = f"{website.url}/home", f"{website.url}/news.xml"
    if way == "add":
        assert imported.room.subscribe(home).url == address
    if way == "edit":
        assert imported.room.edit_feed(1, FeedEdit(url=home)).url == address
    assert len(imported.poll()) == 1
    imported.subscribe("/home", page_naming("news.xml"))
    imported.room.subscribe(home)
    (feed,) = imported.feeds
    assert (feed.id, feed.url, feed.status, feed.section) == (1, address, "ok", "World")


@pytest.mark.parametrize(
    ("path", "page"), [("/news.xml", rss(item("a"))), ("/other", page_naming("news.xml"))]
)
def test_two_entries_never_become_the_same_feed(imported, website, path, page):
    imported.subscribe(path, page)
    imported.poll()
    failing, ok = sorted(imported.feeds, key=lambda feed: feed.status)
    assert (ok.url, ok.status, failing.error_kind) == (f"{website.url}/news.xml", "ok", "taken")
    assert f"Feed {ok.id} already has" in failing.error


def test_a_page_that_leads_to_a_known_feed_by_a_redirect_is_no_second_one(imported, website):
    imported.subscribe("/moved.xml", rss())
    website.pages["/news.xml"] = (301, {"Location": "/moved.xml"}, "")
    imported.poll()
    assert imported.room.feed(1).error_kind == "taken"


def test_a_feed_that_has_been_read_keeps_its_address_until_it_is_edited(reader, website):
    reader.subscribe("/a", rss())
    reader.poll()
    reader.poll(a=page_naming("b"), b=rss())
    (feed,) = reader.feeds
    assert (feed.url, feed.error_kind) == (f"{website.url}/a", "not_a_feed")
    assert reader.room.edit_feed(feed.id, FeedEdit(url=feed.url)).url == f"{website.url}/b"


def test_a_page_cannot_lead_to_another_private_address(reader):
    with Website() as inner:
        inner.pages["/"] = rss(item("secret"))
        reader.subscribe("/home", page_naming(inner.url))
        assert reader.poll() == []
        (feed,) = reader.feeds
        with pytest.raises(InputError, match="names none"):
            reader.room.edit_feed(feed.id, FeedEdit(url=feed.url))
        assert (feed.error_kind, inner.requests) == ("not_a_feed", [])


@pytest.mark.parametrize("path", ["/sport/rss.xml", "/sport/atom", "/sport.json"])
def test_a_passing_fault_at_the_first_poll_does_not_swap_the_feed(reader, website, path):
    website.pages["/feed"] = rss(item("general"))
    reader.subscribe(path, "<html>Back in five minutes</html>")
    assert reader.poll() == []
    (feed,) = reader.feeds
    assert (feed.url, feed.error_kind) == (website.url + path, "not_a_feed")


def test_an_edit_that_repeats_the_address_works_while_the_site_is_down(reader, website):
    reader.subscribe("/a", (404, {}, ""))
    (feed,) = reader.feeds
    assert reader.room.edit_feed(feed.id, FeedEdit(url=feed.url, title="New")).title == "New"
