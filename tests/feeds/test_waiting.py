from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from storyfold.feeds.fetching import waiting

NOW = 1_772_452_800


def in_seconds(seconds):
    return formatdate(NOW + seconds, usegmt=True)


@pytest.fixture(autouse=True)
def still_clock(monkeypatch):
    monkeypatch.setattr(waiting, "time", SimpleNamespace(time=lambda: NOW))


@pytest.mark.parametrize(
    ("cache_control", "others", "seconds"),
    [
        ("", {}, 0),
        ("private, max-age=600", {}, 600),
        ('Public,MAX-AGE="600"', {}, 600),
        ("max-age=600, max-age=900", {}, 600),
        ("max-age=600", {"Age": "100"}, 500),
        ("max-age=600", {"Age": "100, 200"}, 500),
        ("max-age=600", {"Age": "900"}, 0),
        ("max-age=600", {"Age": "-100"}, 600),
        ("max-age=600", {"Age": "100", "Date": in_seconds(-200)}, 400),
        ("max-age=600", {"Date": in_seconds(200)}, 600),
        ("max-age=600, No-Cache", {}, 0),
        ("no-store, max-age=600", {}, 0),
        ('no-cache="Set-Cookie, X-Key", max-age=600', {}, 600),
        ('note="a, no-store, max-age=5", max-age=600', {}, 600),
        ("s-maxage=600", {}, 0),
        ("x-max-age=600", {}, 0),
        ("max-age=6e2", {"Expires": in_seconds(900)}, 0),
        ("max-age=600", {"Expires": in_seconds(900)}, 600),
        ("no-cache", {"Expires": in_seconds(900)}, 0),
        ("s-maxage=60", {"Expires": in_seconds(900), "Age": "100"}, 800),
        ("", {"Expires": in_seconds(7800), "Date": in_seconds(7200)}, 600),
        ("", {"Expires": "Mon Mar  2 12:10:00 2026"}, 600),
        ("", {"Expires": "0"}, 0),
        ("", {"Expires": "Mon, 02 Mar 99999 12:00:00 GMT"}, 0),
        pytest.param(f"max-age={'9' * 5000}", {"Age": "9" * 5000}, 0, id="endless numbers"),
    ],
)
def test_freshness_is_that_of_a_private_cache(cache_control, others, seconds):
    headers = httpx.Headers({"Cache-Control": cache_control, **others})
    assert waiting.fresh_seconds(headers) == seconds


@pytest.mark.parametrize(
    ("asked", "seconds"), [("90", 90), (in_seconds(90), 90), (in_seconds(-90), 0), ("soon", 0)]
)
def test_retry_after_is_a_number_or_a_date(asked, seconds):
    assert waiting.retry_seconds(httpx.Headers({"Retry-After": asked})) == seconds
