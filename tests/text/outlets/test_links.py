"""An outlet, as far as a link tells."""

import pytest

from storyfold.text.outlets.links import outlet_of


@pytest.mark.parametrize(
    ("name", "url", "outlet"),
    [
        ("", "https://news.paper.co.kr/a", "paper.co.kr"),
        ("", "https://one.blogspot.com/a", "one.blogspot.com"),
        ("", "https://m-paper-com.cdn.ampproject.org/c/s/m.paper.com/a", "paper.com"),
        ("", "https://one.substack.com/p/a", "one.substack.com"),
        ("", "http://127.0.0.1:8000/a", "127.0.0.1"),
        ("", "http://[broken", ""),
        ("https://www.paper.com/rss", "", "paper.com"),
        ("http://feeds.feedburner.com/paper", "", "http://feeds.feedburner.com/paper"),
        ("m.paper.co.uk", "", "paper.co.uk"),
        ("Paper.com", "https://portal.example/a", "Paper.com"),
    ],
)
def test_the_outlet_of_a_link(name, url, outlet):
    assert outlet_of(name, url) == outlet
