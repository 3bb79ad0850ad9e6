"""A token and a title come from the shell, which may pass bytes that are not text."""

import asyncio
from xml.etree import ElementTree

import httpx
import pytest

from storyfold.errors import InputError
from storyfold.newsroom import InternalNewsroom
from storyfold.web.app import create_app
from storyfold.web.site import Site, SiteOptions

UNDECODABLE = b"caf\xe9".decode(errors="surrogateescape")


@pytest.fixture
def room(sqlite_blank, tmp_path):
    with InternalNewsroom(sqlite_blank.copy_to(tmp_path / "news.db")) as opened:
        yield opened


def test_a_token_that_no_request_could_match_is_refused_at_the_start(room, monkeypatch):
    monkeypatch.setenv("STORYFOLD_TOKEN", UNDECODABLE)
    with pytest.raises(InputError, match="STORYFOLD_TOKEN has bytes that are not text"):
        Site(room, SiteOptions())
    monkeypatch.setenv("STORYFOLD_TOKEN", "café")
    assert Site(room, SiteOptions()).is_token("café")


def test_the_feeds_can_be_read_whatever_the_sites_title_is(room):
    app = create_app(Site(room, SiteOptions(title=UNDECODABLE)))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1")
    atom, json_feed = (asyncio.run(client.get(path)) for path in ("/feed.atom", "/feed.json"))
    assert ElementTree.fromstring(atom.content).findtext("{*}author/{*}name") == "caf\ufffd"
    assert json_feed.json()["title"] == UNDECODABLE
