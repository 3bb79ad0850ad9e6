import pytest
from planted_votes import planted_log
from samples import HOUR, NOON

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
