"""A voter who is forgotten leaves no effect and no name."""

import random
from dataclasses import replace

import pytest
import sqlalchemy as sa
from samples import DAY, HOUR, NOON, Clock

from storyfold import Board, StoryfoldWarning, Vote
from storyfold.db.database import Database
from storyfold.rank.formulas import FORMULAS
from storyfold.rank.stores.sql.tables import metadata

ITEMS = [f"item {n}" for n in range(12)]
SPAMMER = "the spammer"


def live_through(seed, clock, everyone, without_spammer):
    chance = random.Random(seed)
    for step in range(40):
        clock.now += chance.randrange(1, 90) * HOUR / 60
        item, other = chance.sample(ITEMS, 2)
        voter = chance.choice([SPAMMER, SPAMMER, f"u{step}", f"u{step}", None])
        kind = chance.choice(["vote"] * 8 + ["tag", "birth", "merge"])
        if kind == "birth" and without_spammer.explain(item):
            continue
        for board in (
            [everyone] if (kind, voter) == ("vote", SPAMMER) else [everyone, without_spammer]
        ):
            if kind == "vote":
                board.vote(item.upper() if voter == SPAMMER else item, voter=voter)
            elif kind == "merge":
                board.merge(item, into=other)
            else:
                board.add(item, tags=["t"], created=clock.now if kind == "birth" else None)


def seen(board):
    explained = [board.explain(item) for item in ITEMS]
    rounded = [why and replace(why, score=round(why.score, 9)) for why in explained]
    return [(ranked.item, ranked.points) for ranked in board.top(99)], rounded


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
@pytest.mark.parametrize("formula", FORMULAS)
def test_the_board_ends_as_one_that_never_had_the_voter(board_with, clock, formula):
    for seed in range(4):
        settings = {"formula": formula, "normalize": True, "min_voters": seed % 2 * 2}
        board, never = (
            board_with(f"all {seed}", **settings),
            board_with(f"never {seed}", **settings),
        )
        live_through(seed, clock, board, never)
        assert seen(board) != seen(never)
        assert board.forget(SPAMMER) > 0
        assert seen(board) == seen(never)
        assert board.forget(SPAMMER) == 0


def leave_traces(board, clock):
    """In votes that count, have ended, have expired or were withdrawn, and of a dropped action."""
    clock.now = NOON - 9 * DAY
    board.vote_many(Vote(item=item, voter=voter) for item in "ab" for voter in (SPAMMER, "u"))
    clock.now = NOON - 3 * DAY
    board.vote_many(Vote(item=item, voter=SPAMMER, action="list") for item in "bc")
    board.vote("withdrawn", voter=SPAMMER)
    board.withdraw("withdrawn", voter=SPAMMER)
    clock.now = NOON
    board.vote_many(Vote(item=f"spam {n}", voter=SPAMMER) for n in range(300))
    board.vote_many(Vote(item="a", voter=voter) for voter in "uv")


def rows_of(url):
    database = Database(url)
    with database.reading() as connection:
        rows = [connection.execute(sa.select(table)).all() for table in metadata.sorted_tables]
    database.close()
    return repr(rows)


def values_in(client):
    readers = {b"hash": client.hgetall, b"stream": client.xrange, b"string": client.get}
    readers[b"zset"] = lambda key: client.zrange(key, 0, -1)
    return repr([(key, readers[client.type(key)](key)) for key in client.scan_iter()])


@pytest.mark.parametrize("in_redis", [False, True])
def test_the_name_is_nowhere_once_the_call_returns(redis_server, sql_url, in_redis):
    clock = Clock()
    places = (
        {"store": redis_server.fresh_url(), "backup": sql_url} if in_redis else {"store": sql_url}
    )
    settings = {"formula": "window", "min_voters": 2, "retention": 7 * DAY}
    with Board("posts", clock=clock, **places, **settings) as board:
        leave_traces(board, clock)
    with Board("posts", clock=clock, **places, weights={"click": 1}, change_settings=True) as board:
        assert SPAMMER in rows_of(sql_url)
        assert board.forget(SPAMMER) == 302
        assert SPAMMER not in rows_of(sql_url)
        assert not in_redis or SPAMMER not in values_in(redis_server.client())
        assert board.explain("withdrawn") is board.explain("spam 0") is None
        assert board.top() == [("a", 2, 2)]


def test_a_reader_that_keeps_the_name_in_sqlites_log_is_named(tmp_path):
    with Board("posts", store=tmp_path / "votes.db") as board:
        board.vote("a", voter=SPAMMER)
        with board._store.database.reading() as reader:
            reader.exec_driver_sql("SELECT * FROM storyfold_votes").all()
            with pytest.warns(StoryfoldWarning, match="another connection is reading"):
                board.forget(SPAMMER)


def test_without_the_backup_it_is_said_that_the_name_stays_there(url_of):
    url = url_of("redis")
    Board("posts", store=url, backup=url_of("sqlite")).close()
    with Board("posts", store=url) as board, pytest.warns(StoryfoldWarning, match="stays there"):
        board.forget(SPAMMER)


def test_the_name_is_not_in_the_files_of_sqlite(tmp_path):
    with Board("posts", store=tmp_path / "votes.db", clock=(clock := Clock())) as board:
        leave_traces(board, clock)
        board.forget(SPAMMER)
        assert not any(SPAMMER.encode() in path.read_bytes() for path in tmp_path.iterdir())
