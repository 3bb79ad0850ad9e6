"""Heat from coverage, which is one rule for `group` and the newsroom."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import HOUR, NOON, Clock, about

from storyfold import Newsroom, group
from storyfold.rank.scores.coverage import CoveredArticle, coverage


def told(topic, hours_ago, outlet=None):
    outlets = {"outlet": outlet} if outlet is not None else {}
    return [
        about(topic, number, published=(NOON - hours * HOUR).isoformat(), **outlets)
        for number, hours in enumerate(hours_ago)
    ]


@pytest.fixture
def heats(tmp_path):
    """Each topic's heat in order, after checking that both ways agree."""

    def of(rows):
        with Newsroom(tmp_path / "news.db", clock=Clock()) as room:
            room.add(rows)
            live, batch = (
                {story.members[0].id.partition("-")[0]: story.heat for story in stories}
                for stories in (room.stories(), group(rows, sort="heat").stories)
            )
        assert live == pytest.approx(batch)
        return live

    return of


def test_a_running_storys_recent_coverage_counts_in_full(heats):
    today = range(9)
    rows = told("running", [*range(30, 50), *today]) + told("new", today) + told("pair", [0, 0])
    found = heats(rows)
    assert list(found) == ["running", "new", "pair"]
    assert found["pair"] == pytest.approx(5 / 2**1.8)


def test_one_outlet_cannot_make_a_story_young(heats):
    found = heats(told("old", [40, 40, 40, 0]) + told("same", [40] * 4) + told("clock", [0]))
    assert found["old"] == pytest.approx(found["same"]) == pytest.approx(15 / 42**1.8)


def test_a_newsroom_of_one_outlet_puts_what_it_follows_up_first(heats):
    sizes = {"big": [3, 2, 2, 1, 1, 1], "small": [2, 1], "single": [0], "stale": [30, 29, 28]}
    found = heats([row for topic, hours in sizes.items() for row in told(topic, hours, "Courier")])
    assert list(found) == ["big", "small", "single", "stale"]
    assert found["small"] > found["single"] == 0


def test_one_outlets_follow_ups_are_worth_less_than_a_second_outlet(heats):
    found = heats(told("captions", [0] * 60, "Pictures") + told("pair", [2, 2]))
    assert list(found) == ["pair", "captions"]


def test_articles_of_no_known_outlet_each_count_as_one(heats):
    assert heats(told("unnamed", [0] * 3, ""))["unnamed"] == pytest.approx(10 / 2**1.8)


@given(st.lists(st.integers(0, 100), min_size=2, max_size=20))
def test_at_its_birth_a_story_is_as_hot_as_its_reports_summed(hours):
    covered = coverage(
        CoveredArticle(str(outlet), hour * 3600, False) for outlet, hour in enumerate(hours)
    )
    *counted, _ = sorted(hours)
    age = counted[-1] - covered.born / 3600
    summed = sum(5 / (counted[-1] - hour + 2) ** 1.8 for hour in counted)
    assert (covered.points - 1) / (age + 2) ** 1.8 == pytest.approx(summed)
