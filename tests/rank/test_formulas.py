"""What every formula must do. A new one is tested here as soon as it is in FORMULAS."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
from samples import HOUR, NOON

from storyfold import Board, Vote, rank
from storyfold.rank.formulas import FORMULAS
from storyfold.rank.settings import BoardSettings

every_formula = pytest.mark.parametrize("formula", FORMULAS)


def fill(board):
    board.add("old", created=NOON - 60 * HOUR, base_points=3, penalty=0.5)
    board.add("unvoted", created=NOON - HOUR)
    board.vote_many(
        Vote(item=item, voter=f"u{hours % 3}", at=NOON - hours * HOUR, action=action)
        for item, action in [("old", "collect"), ("new", "list")]
        for hours in (30, 7, 4, 3, 0)
    )


def test_the_script_has_the_same_formulas():
    script = (Path(rank.__file__).parent / "stores/redis/script/formulas.lua").read_text("utf-8")
    assert re.findall(r"^  (\w+) = function\(settings\)", script, re.M) == list(FORMULAS)


@every_formula
def test_a_formula_has_only_stored_settings_and_tunes_only_its_own(formula):
    own = set(FORMULAS[formula].setting_names())
    assert set(FORMULAS[formula].tuning_grid) <= own <= {f.name for f in fields(BoardSettings)}


@every_formula
def test_the_lua_twin_counts_and_scores_as_the_class_does(formula, redis_server, clock):
    """The script's scores show only as bounds, so a list could be right by luck."""
    with (
        Board("posts", store="sqlite://", formula=formula, clock=clock) as in_sql,
        Board("posts", store=redis_server.fresh_url(), formula=formula, clock=clock) as in_redis,
    ):
        fill(in_sql)
        fill(in_redis)
        expected = in_sql.top()
        assert in_redis.top() == [
            (item, pytest.approx(score), points) for item, score, points in expected
        ]
        for ranked in expected:
            in_redis.add(ranked.item)  # makes its bound afresh
    order = redis_server.client().zrange("storyfold:{posts}:order", 0, -1, withscores=True)
    bounds = [-minus_bound for _, minus_bound in order]
    assert bounds == pytest.approx([ranked.score for ranked in expected], rel=1e-12)


@every_formula
def test_time_alone_never_raises_a_score_nor_makes_it_negative(formula, clock):
    with Board("posts", store="sqlite://", formula=formula, clock=clock) as board:
        fill(board)
        for item in ("old", "new", "unvoted"):
            scores = [board.explain(item, now=NOON + n * HOUR).score for n in range(0, 99, 3)]
            assert scores == sorted(scores, reverse=True)
            assert scores[-1] >= 0
