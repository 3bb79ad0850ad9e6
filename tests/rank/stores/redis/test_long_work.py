"""Work on an item with many votes, which Redis does in short calls, against SQL, which does it at once."""

import random
from collections import Counter
from contextlib import contextmanager

import pytest
from samples import DAY, HOUR, NOON, Clock
from servers import eventually

from storyfold import Board, Vote
from storyfold.rank.stores.redis import store
from storyfold.rank.stores.redis.connection import RedisConnection

SETTINGS = {"normalize": True, "min_voters": 3, "retention": 2 * DAY}


def votes(seed):
    """Many voters vote for both items, and some of them again and again."""
    chance = random.Random(seed)
    for number in range(5000):
        voter = chance.choice([None, f"u{chance.randrange(30)}", f"u{chance.randrange(2000)}"])
        at = NOON - chance.randrange(47 * 6) * HOUR / 6
        yield Vote(item=chance.choice(["A", "a", "b"]), voter=voter, key=f"k{number}", at=at)


@pytest.fixture
def twins(request, url_of, clock):
    """The same board in Redis with a backup, and in SQL."""
    options = {"clock": clock, "formula": getattr(request, "param", "gravity"), **SETTINGS}
    with (
        Board("posts", store=url_of("redis"), backup=url_of("sqlite"), **options) as in_redis,
        Board("posts", store="sqlite://", **options) as in_sql,
    ):
        for board in (in_redis, in_sql):
            board.vote_many(votes(1))
        yield in_redis, in_sql


@pytest.fixture
def calls(monkeypatch):
    made, script = Counter(), RedisConnection.script

    def counting(self, call, *arguments, **options):
        made[call] += 1
        return script(self, call, *arguments, **options)

    monkeypatch.setattr(RedisConnection, "script", counting)
    return made


@contextmanager
def dying_after_the_first_step():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "finish_merge", lambda run: None)
        yield


def listed(board):
    return [(ranked.item, round(ranked.score, 6), ranked.points) for ranked in board.top()]


def everything(board):
    return Counter(board.votes()), listed(board), getattr(board.explain("b"), "votes", None)


def test_a_merge_takes_many_calls(twins, calls):
    for board in twins:
        board.merge("a", into="b")
    assert calls["merge_step"] >= 3
    assert everything(twins[0]) == everything(twins[1])


def vote_and_withdraw(board, clock):
    done = []
    for number in range(60):
        done.append(
            board.vote("ab"[number % 2], voter=f"u{number}", at=clock.now - number % 9 * HOUR)
        )
        done.append(board.withdraw("ab"[number % 2], voter=f"u{number * 7}"))
        done.append(board.withdraw("a", key=f"k{number}"))
    return done


MEANWHILE = {
    "votes": vote_and_withdraw,
    "another merge": lambda board, _: board.merge("b", into="c"),
    "forgetting": lambda board, _: board.forget("u7"),
    "removal": lambda board, _: (board.remove("b"), board.vote("a", voter="u1")),
}


@pytest.mark.parametrize("twins", ["gravity", "decay"], indirect=True)
@pytest.mark.parametrize("meanwhile", MEANWHILE)
def test_what_happens_during_a_merge_ends_as_if_it_came_after(twins, clock, meanwhile):
    in_redis, in_sql = twins
    in_sql.merge("a", into="b")
    with dying_after_the_first_step():
        in_redis.merge("a", into="b")
    clock.now += 20 * HOUR  # so that some of the votes expire on their way
    for board in twins:
        board.vote_many(Vote(item="other", key=key) for key in "xy")
    assert MEANWHILE[meanwhile](in_redis, clock) == MEANWHILE[meanwhile](in_sql, clock)
    assert everything(in_redis) == everything(in_sql)


@pytest.mark.parametrize("finisher", ["a reader", "whoever opens it", "a new backup"])
def test_a_merge_whose_process_died_is_finished_by(finisher, url_of):
    url, backup = url_of("redis"), url_of("sqlite")
    board, in_sql = (Board("posts", store=s, clock=Clock(), **SETTINGS) for s in (url, "sqlite://"))
    for each in (board, in_sql):
        each.vote_many(votes(2))
        with dying_after_the_first_step():
            each.merge("a", into="b")
    if finisher == "a reader":
        eventually(lambda: listed(board) == listed(in_sql))
    elif finisher == "whoever opens it":
        assert listed(Board("posts", store=url, clock=Clock())) == listed(in_sql)
    else:
        Board("posts", store=url, backup=backup).close()
        assert everything(Board("posts", store=backup, clock=Clock())) == everything(in_sql)


def test_counting_again_takes_many_calls(url_of, calls):
    lists = []
    for url in (url_of("redis"), url_of("sqlite")):
        with Board("posts", store=url, clock=Clock(), normalize=True) as board:
            board.vote_many(votes(3))
        changed = {"formula": "rising", "min_voters": 2, "change_settings": True}
        with Board("posts", store=url, clock=Clock(), **changed) as board:
            board.forget("u1")
            lists.append(everything(board))
    assert calls["recount"] >= 3
    assert lists[0] == lists[1]


def test_votes_that_expire_together_are_deleted_over_later_calls(redis_server, clock):
    def stored():
        return redis_server.ask("HLEN storyfold:{posts}:voters:a")

    with Board("posts", store=redis_server.fresh_url(), clock=clock, retention=DAY) as board:
        board.vote_many(Vote(item="a") for _ in range(1500))
        left = []
        for _ in range(5):
            clock.now += 0.6 * DAY if len(left) < 2 else HOUR
            board.vote("a", voter=f"u{len(left)}")
            left.append(stored())
        assert 900 < left[1] < 1400
        assert left[-1] == board.top()[0].points == 5
