from dataclasses import replace

import pytest
from planted_votes import planted_log
from samples import DAY, HOUR, NOON

from storyfold import Board, Vote
from storyfold.rank.formulas import FORMULAS
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.replay import Replay


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_replay_draws_up_the_lists_that_a_board_would(formula):
    votes = [
        Vote(item=v.item, action=v.action, at=v.at + int(v.item) * HOUR / 99, count=v.count)
        for v in planted_log(40)
    ]
    replay = Replay(votes, {}, BoardSettings(formula), 5)
    board = Board("posts", store="sqlite://", formula=formula)
    board.vote_many(votes)
    for moment, places in list(
        zip(replay.moments, replay.lists(BoardSettings(formula)), strict=True)
    )[::6]:
        top = board.top(5, now=NOON.fromtimestamp(moment, NOON.tzinfo))
        assert [replay.items[place] for place in places] == [ranked.item for ranked in top]


def test_rising_is_judged_by_surges_and_decay_by_all_votes():
    """A list that has the steady item first is perfect for the one and worthless for the other."""
    votes = [Vote(item="steady", at=NOON + n * HOUR / 2, count=500) for n in range(2 * 72)]
    for hour in range(30, 70, 2):
        start = NOON + (hour - 0.1) * HOUR
        votes += [Vote(item=f"surge {hour}", at=start + n * HOUR / 2, count=40) for n in range(3)]
    for formula, lists in {"rising": 20, "decay": 40}.items():
        settings = BoardSettings(formula, long_half_life=6 * 3600.0)
        replay = Replay(votes, {}, settings, 1)
        assert list(replay.quality(settings)[-lists:]) == [1] * lists
        firsts = {replay.items[place] for (place,) in replay.lists(settings)[-lists:]}
        assert ("steady" in firsts) == (formula == "decay")


def assert_scores_as(board, replay, settings):
    for moment, scores in list(zip(replay.moments, replay.scores(settings), strict=True))[::6]:
        on_board = board.scores(replay.items, now=NOON.fromtimestamp(moment, NOON.tzinfo))
        assert any(on_board.values())
        assert dict(zip(replay.items, scores, strict=True)) == pytest.approx(on_board)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"short_half_life": HOUR / 4, "long_half_life": 3 * HOUR},
        {"retention": 2 * DAY, "weights": {"click": 1, "list": 0, "collect": 3}},
    ],
)
def test_the_replay_scores_a_rise_as_a_board_does(options):
    votes = planted_log(40)
    start = BoardSettings("rising")
    replay = Replay(votes, {}, start, 5)
    replay.scores(start)  # whose sums are kept for the next trial
    board = Board("posts", store="sqlite://", formula="rising", **options)
    board.vote_many(votes)
    assert_scores_as(board, replay, start.changed(options))


@pytest.mark.parametrize("formula", ["gravity", "rising"])
@pytest.mark.parametrize(("ignore_spaces", "terms"), [(False, 80), (True, 40)])
def test_the_replay_folds_terms_and_their_births_as_a_board_does(formula, ignore_spaces, terms):
    spellings = {"click": "Phone {}", "list": "phone{}", "collect": "PHONE  {}"}
    votes = [replace(v, item=spellings[v.action].format(v.item)) for v in planted_log(40)]
    births = {"Phone 7": NOON - DAY}
    options = {"formula": formula, "normalize": True, "ignore_spaces": ignore_spaces}
    settings = BoardSettings().changed(options)
    replay = Replay(votes, births, settings, 5)
    assert len(replay.items) == terms
    board = Board("searches", store="sqlite://", **options)
    board.vote_many(votes)
    board.add("Phone 7", created=births["Phone 7"])
    last = NOON.fromtimestamp(replay.moments[-1], NOON.tzinfo)
    expected = board.scores(replay.items, now=last)
    assert list(replay.scores(settings)[-1]) == pytest.approx(list(expected.values()))


@pytest.mark.parametrize("days", [1, 3, 7, 100])
def test_the_retention_outlasts_a_long_half_life_though_the_log_is_short(days):
    settings = BoardSettings().changed({"formula": "rising", "long_half_life": days * DAY})
    retention = Replay(planted_log(20), {}, settings, 5).safe_retention(settings)
    assert 0.5 ** (retention / settings.long_half_life) < 0.001
