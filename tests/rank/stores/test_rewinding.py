"""Taking a board in SQL back in time, as a newsroom does that turns out to be an archive."""

import pytest
from samples import HOUR, NOON

from storyfold import Vote
from storyfold.rank.internal import InternalBoard


@pytest.mark.parametrize("kind", ["sqlite", "mariadb", "postgresql"])
def test_a_vote_that_is_moved_onto_its_voters_earlier_one_counts_once(url_of, clock, kind):
    then = NOON - 10 * HOUR
    with InternalBoard("posts", store=url_of(kind), formula="window", clock=clock) as board:
        board.vote_many(
            [
                Vote(item="a", voter="twice", at=then),
                Vote(item="a", voter="twice", at=NOON),
                Vote(item="a", voter="twice", at=NOON - 2 * HOUR),
                Vote(item="a", voter="once", at=NOON),
            ]
        )
        board.rewind(then.timestamp())
        assert sorted((vote.voter, vote.at) for vote in board.votes()) == [
            ("once", then),
            ("twice", then - 2 * HOUR),
            ("twice", then),
        ]
        assert board.latest() == then
        assert board.explain("a").points == 3
