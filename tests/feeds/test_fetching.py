"""Packed answers, cookies and discovery, from a site on loopback. Names are resolved by a stub."""

import asyncio
import gzip
import zlib

import pytest
from polled import to_loopback
from samples import rss

from storyfold.feeds.discovery import discover, feed_links
from storyfold.feeds.fetch_error import FetchError
from storyfold.feeds.fetching import connecting
from storyfold.feeds.fetching.fetcher import Fetcher


def fetch(url):
    return asyncio.run(Fetcher(to_loopback).get(url, trusted=url))


def headerless(content):
    return zlib.compress(content, wbits=-zlib.MAX_WBITS)


def redirect(status, location, cookie=None):
    return status, {"Location": location} | ({"Set-Cookie": cookie} if cookie else {}), ""


def behind_cookie(otherwise):
    return lambda request: "news" if request.headers["Cookie"] else otherwise


@pytest.mark.parametrize("pack", [headerless, zlib.compress, gzip.compress])
def test_deflate_is_read_in_each_form_that_servers_send(website, pack):
    website.pages["/"] = (200, {"Content-Encoding": "Deflate"}, pack(b"news " * 99))
    assert fetch(website.url).content == b"news " * 99


def test_headerless_deflate_has_the_limit_of_any_answer(website):
    website.pages["/"] = (200, {"Content-Encoding": "deflate"}, headerless(bytes(20 << 20)))
    with pytest.raises(FetchError, match="over 16 MB"):
        fetch(website.url)


def test_a_packed_file_is_unpacked_though_no_header_says_so(website):
    website.pages["/feed.xml.gz"] = gzip.compress(b"news")
    assert fetch(f"{website.url}/feed.xml.gz").content == b"news"


def test_an_answer_that_is_not_packed_as_it_says_is_refused_in_words(website):
    website.pages["/"] = (200, {"Content-Encoding": "gzip"}, rss())
    with pytest.raises(FetchError, match="not the gzip that it claims"):
        fetch(website.url)


@pytest.mark.parametrize("cookie", ["seen=1", "seen=é"])
@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_to_itself_that_sets_a_cookie_is_followed_and_is_no_move(
    website, status, cookie
):
    website.pages["/feed"] = behind_cookie(redirect(status, "/feed", cookie))
    fetched = fetch(website.url.replace("//", "//me:pass@") + "/feed")
    assert (fetched.content, fetched.moved_to) == (b"news", None)


def test_cookies_last_for_one_chain_of_redirects(website):
    website.pages["/"] = behind_cookie(redirect(302, "/", "seen=1"))

    async def fetch_twice():
        fetcher = Fetcher(to_loopback)
        for _ in range(2):
            await fetcher.get(website.url, trusted=website.url)

    asyncio.run(fetch_twice())
    assert [each.headers["Cookie"] for each in website.requests] == [None, "seen=1"] * 2


def test_only_the_redirects_before_a_cookies_detour_are_a_move(website):
    website.pages["/old"] = redirect(301, "/feed")
    website.pages["/feed"] = behind_cookie(redirect(301, "/gate"))
    website.pages["/gate"] = redirect(302, "/feed", "seen=1")
    assert fetch(f"{website.url}/old").moved_to == f"{website.url}/feed"
    assert fetch(f"{website.url}/feed").moved_to is None


def test_a_load_balancers_cookie_does_not_hide_a_move(website):
    website.pages["/old"] = redirect(301, "/feed", "node=7")
    website.pages["/feed"] = "news"
    assert fetch(f"{website.url}/old").moved_to == f"{website.url}/feed"


def test_an_address_that_needs_its_cookie_is_no_move(website):
    website.pages["/feed"] = redirect(301, "/inside", "seen=1")
    website.pages["/inside"] = behind_cookie((403, {}, ""))
    fetched = fetch(f"{website.url}/feed")
    assert (fetched.content, fetched.moved_to) == (b"news", None)


@pytest.mark.parametrize(
    ("attributes", "host", "is_sent"),
    [
        ("", "news.example", True),
        ("", "other.example", False),
        ("", "www.news.example", False),
        ("; Domain=news.example", "www.news.example", True),
        ("; Domain=other.example", "other.example", False),
        ("; Domain=example", "other.example", False),
        ("; Path=/elsewhere", "news.example", False),
        ("; Secure", "news.example", False),
        ("; Max-Age=0", "news.example", False),
    ],
)
def test_a_cookie_goes_only_where_it_may(website, monkeypatch, attributes, host, is_sent):
    monkeypatch.setattr(connecting, "is_public", lambda address: True)
    monkeypatch.setenv("no_proxy", "*")
    port = website.server_port
    website.pages["/"] = redirect(302, f"http://{host}:{port}/feed", f"seen=1{attributes}")
    website.pages["/feed"] = "news"
    fetch(f"http://news.example:{port}/")
    assert website.requests[-1].headers["Cookie"] == ("seen=1" if is_sent else None)


LINK = '<link rel="alternate" type="application/rss+xml" href="news.xml">'


@pytest.mark.parametrize(
    ("page", "found"),
    [
        (LINK, "http://a.example/one/news.xml"),
        (f'<base href="../two/">{LINK}', "http://a.example/two/news.xml"),
        (f'{LINK}<BASE HREF=" //b.example/ ">', "http://b.example/news.xml"),
        (
            f'<base target="_top"><base href="/"><base href="/b/">{LINK}',
            "http://a.example/news.xml",
        ),
        (f'<base href="http://[">{LINK}', "http://a.example/one/news.xml"),
    ],
)
def test_a_pages_links_start_from_its_first_base(page, found):
    assert feed_links(page, "http://a.example/one/page") == [found]


def test_discovery_honours_a_base_but_looks_in_the_usual_places_at_the_site_itself(website):
    website.pages["/"] = f'<base href="/blog/">{LINK}'
    website.pages["/other"] = '<base href="http://elsewhere.example/">'
    website.pages["/blog/news.xml"] = website.pages["/feed"] = rss()
    for page, feed in (("/", "/blog/news.xml"), ("/other", "/feed")):
        url = website.url + page
        assert asyncio.run(discover(Fetcher(to_loopback), url, trusted=url)) == website.url + feed
