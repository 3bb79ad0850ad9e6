"""Dashboards and alerts name metrics, so a name that was released stays, with its meaning."""

import re

import pytest
from samples import NOON, about
from serving import Served

RENAMED = {
    "storyfold_articles_accepted": "storyfold_articles_accepted_total",
    "storyfold_latest_article_seconds": "storyfold_latest_article_timestamp_seconds",
    "storyfold_request_seconds_count": "storyfold_request_duration_seconds_count",
    "storyfold_request_seconds_sum": "storyfold_request_duration_seconds_sum",
    'storyfold_request_seconds_bucket{le="10.0"}': 'storyfold_request_duration_seconds_bucket{le="10.0"}',
}


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    with Served("--db", tmp_path_factory.mktemp("metrics") / "news.db") as server:
        server.api("POST", "articles", [about("a", n, published=NOON.isoformat()) for n in (1, 2)])
        return server.client().get("/metrics").text.splitlines()


@pytest.fixture(scope="module")
def values(lines):
    samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in samples}


def test_the_names_and_their_values(values):
    expected = {
        "storyfold_database_up": 1,
        "storyfold_articles_accepted_total": 2,
        "storyfold_articles_waiting": 0,
        "storyfold_articles_live": 2,
        "storyfold_latest_article_timestamp_seconds": NOON.timestamp(),
        'storyfold_feeds{status="ok"}': 0,
        "storyfold_request_duration_seconds_count": 1,
    }
    assert {name: values[name] for name in expected} == expected
    (requests,) = [name for name in values if name.startswith("storyfold_requests_total")]
    assert re.fullmatch(r'storyfold_requests_total\{route=".*/articles",status="200"\}', requests)
    assert values[requests] == 1


@pytest.mark.parametrize(("older", "present"), RENAMED.items())
def test_an_older_name_has_the_value_of_the_present_one(values, older, present):
    assert values[older] == values[present] > 0


def test_just_the_counters_end_in_total(lines):
    kinds = dict(line.split()[2:] for line in lines if line.startswith("# TYPE storyfold"))
    counters = {name for name, kind in kinds.items() if kind == "counter"}
    assert counters == {name for name in kinds if name.endswith("_total")}
    assert "storyfold_articles_accepted_total" in counters
