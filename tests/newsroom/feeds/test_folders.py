"""OPML folders, through a newsroom and out again."""

from xml.etree import ElementTree

import pytest
from polled import Reader, item
from samples import NOON, rss

from storyfold.errors import StoryfoldWarning
from storyfold.feeds.opml import Subscription, read_opml
from storyfold.newsroom import InternalNewsroom, StoryFilter


def folder(name, *inside):
    return f'<outline text="{name}">{"".join(inside)}</outline>'


def feed(name):
    return f'<outline xmlUrl="http://news.example/{name}"/>'


def subscriptions(*outlines):
    return read_opml("my.opml", f"<opml><body>{''.join(outlines)}</body></opml>".encode())


def tree(element):
    """Folders by name, and feeds by the end of their address."""
    return {
        (each.get("xmlUrl", "").rpartition("/")[2] or each.get("text")): tree(each)
        for each in element
    }


def exported(room):
    return ElementTree.fromstring(room.export_feeds()).find("body")


def test_nested_folders_and_slashes_in_their_names_survive(ready_sql_url):
    outlines = [
        feed("top"),
        folder("세계", feed("a"), folder("Asia", folder("TV/Film", feed("b")), feed("c"))),
        folder("TV/Film", feed("d")),
        folder("TV", folder("Film", feed("e")), folder("Asia", feed("f"))),
    ]
    with InternalNewsroom(ready_sql_url) as room:
        room.import_feeds(subscriptions(*outlines))
        body = exported(room)
        assert tree(body) == tree(ElementTree.fromstring(f"<body>{''.join(outlines)}</body>"))
        assert len(body) == len(outlines)
        assert {each.url[-1]: each.section for each in room.feeds()} == {
            "p": "",
            "a": "세계",
            "b": "세계/Asia/TV/Film",
            "c": "세계/Asia",
            "d": "TV/Film",
            "e": "TV/Film",
            "f": "TV/Asia",
        }


@pytest.mark.parametrize("section", ["A/B", "A / B", "/A", "A/", "A//B", "/"])
def test_a_typed_section_is_the_same_after_export_and_import(section):
    with InternalNewsroom("sqlite://") as one, InternalNewsroom("sqlite://") as two:
        one.import_feeds([Subscription("http://news.example/", section=section)])
        two.import_feeds(read_opml("out.opml", one.export_feeds()))
        assert [each.section for each in two.feeds()] == [section]


def test_readers_find_a_folder_with_a_slash_by_its_own_name(tmp_path, clock, website):
    with InternalNewsroom(tmp_path / "news.db", clock=clock) as room:
        for name in ("TV/Film", "AC/DC"):
            room.import_feeds(subscriptions(folder(name, f'<outline xmlUrl="{website.url}/a"/>')))
            Reader(room, website).poll(a=rss(item("a")))
            assert len(room.cards(9, wanted=StoryFilter(section=name), now=NOON)) == 1


def test_folders_that_cannot_be_kept_are_reported():
    with pytest.warns(StoryfoldWarning, match="several folders, such as http://news.example/a"):
        subscriptions(folder("A", feed("a")), folder("B", feed("a")))
    with pytest.warns(StoryfoldWarning, match="cut to a section's 100 characters"):
        subscriptions(folder("A" * 60, folder("B" * 60, feed("a"))))


def test_a_feed_whose_address_is_called_url_is_kept_but_a_link_to_a_page_is_not():
    outlines = [
        f'<outline type="{kind}" url="http://a.example/{kind}"/>' for kind in ("rss", "link")
    ]
    assert [each.url for each in subscriptions(*outlines)] == ["http://a.example/rss"]
