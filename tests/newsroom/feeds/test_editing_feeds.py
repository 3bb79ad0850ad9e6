"""Changing a feed's settings."""

import json
import shlex

import pytest
from polled import Reader, item
from samples import rss

from storyfold import InputError
from storyfold.newsroom import FeedEdit, InternalNewsroom


@pytest.fixture
def reader(ready_sql_url, clock, website):
    with InternalNewsroom(ready_sql_url, clock=clock) as room:
        yield Reader(room, website)


def test_a_feed_that_is_gone_lives_on_at_a_new_address(reader, website):
    reader.subscribe("/a", (200, {"ETag": "1"}, rss(item("x"))), section="TV∕Film")
    reader.subscribe("/other", rss())
    reader.poll()
    reader.poll(a=(410, {}, ""))
    gone = next(feed for feed in reader.feeds if feed.status == "gone")
    for path, cause in (("/other", "already has that address"), ("/typo", "404")):
        with pytest.raises(InputError, match=cause):
            reader.room.edit_feed(gone.id, FeedEdit(url=website.url + path, title="Not kept"))
    assert reader.room.feed(gone.id) == gone

    website.pages["/b"] = rss(item("x"), item("y"))
    reader.room.edit_feed(gone.id, FeedEdit(url=f"{website.url}/b", section=gone.section))
    assert len(reader.poll()) == 2
    feed = reader.room.feed(gone.id)
    assert (feed.status, feed.error_kind, feed.articles, feed.section) == ("ok", "", 2, "TV/Film")
    assert not any(
        "If-None-Match" in each.headers for each in website.requests if each.path == "/b"
    )
    assert b'text="TV/Film"' in reader.room.export_feeds()
    reader.subscribe("/a", rss())
    assert len(reader.feeds) == 3, "the old address is free again"


@pytest.mark.parametrize("answer", [rss(item("x")), (410, {}, "")])
def test_a_poll_that_is_under_way_does_not_undo_an_edit(reader, website, answer):
    def edit_meanwhile(edit):
        def answering(_):
            reader.room.edit_feed(feed.id, edit)
            return answer

        return answering

    reader.subscribe("/a", rss(), section="Old")
    (feed,) = reader.feeds
    assert reader.poll(a=edit_meanwhile(FeedEdit(title="Mine"))) == [], "it is polled again"
    reader.poll(a=edit_meanwhile(FeedEdit(section="New")))
    assert (reader.feeds[0].title, reader.room.stories(section="Old")) == ("Mine", [])
    reader.room.poll_soon(feed.id)
    reader.poll(a=edit_meanwhile(FeedEdit(url=f"{website.url}/b")), b=rss())
    (feed,) = reader.feeds
    assert (feed.url, feed.status, feed.next_poll) == (f"{website.url}/b", "new", None)


def test_the_command_changes_only_what_it_is_given(storyfold_command, tmp_path, website):
    website.pages["/a"] = rss()
    db = ("--db", tmp_path / "news.db")
    storyfold_command("feeds", "add", f"{website.url}/a", "--section", "A", "--title", "Mine", *db)
    storyfold_command("feeds", "edit", 1, "--section", "", "--timezone", "Asia/Seoul", *db)
    (feed,) = json.loads(storyfold_command("feeds", "list", "--json", *db).out)
    assert [feed[key] for key in ("title", "section", "timezone")] == ["Mine", "", "Asia/Seoul"]


def test_removing_prints_the_command_that_adds_the_feed_again(storyfold_command, tmp_path, website):
    def settings():
        (feed,) = json.loads(storyfold_command("feeds", "list", "--json", *db).out)
        return [feed[key] for key in ("url", "title", "section", "timezone")]

    website.pages["/a"] = rss()
    db = ("--db", tmp_path / "news.db")
    options = ("--title", "Ann's $5 news", "--section", "World/Asia", "--timezone", "Asia/Seoul")
    storyfold_command("feeds", "add", f"{website.url}/a", *options, *db)
    before = settings()
    _, command = storyfold_command("feeds", "remove", 1, *db).err.splitlines()
    storyfold_command(*shlex.split(command)[1:], *db)
    assert settings() == before

    storyfold_command("feeds", "edit", 2, "--url", f"{website.url}/a?key=secret", *db)
    told = storyfold_command("feeds", "remove", 2, *db).err
    assert "fill in each ***" in told
    assert "secret" not in told
