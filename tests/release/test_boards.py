"""Boards of each format: they open whole, survive a killed migration, and then do all that is new.

boards_1 was written by the release of format 1, and boards_2 by tools/make_board_samples.py. Each
has a Redis whose log holds changes that its backup lacks.
"""

import gzip
import json
import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import servers
import sqlalchemy as sa
from launching import Forked
from samples import DAY, HOUR, NOON, Clock

from storyfold import Board, StoreError
from storyfold.db.migrations import migrate
from storyfold.newsroom import InternalNewsroom
from storyfold.rank.stores.sql import tables

HERE = Path(__file__).parent
SEARCHES = json.loads((HERE / "format_1/expected.json").read_text("utf-8"))["board"]


def unpacked(sample, folder):
    path = folder / Path(sample).stem
    path.write_bytes(gzip.decompress((HERE / sample).read_bytes()))
    return path


@contextmanager
def redis_with(sample):
    server = servers.Redis()
    shutil.copy(HERE / sample / "dump.rdb", server.folder)
    with server:
        yield server, f"redis://127.0.0.1:{server.port}"


def as_listed(rows):
    return [(item, pytest.approx(score), points) for item, score, points in rows]


def expected_of(sample):
    return as_listed(json.loads((HERE / sample / "expected.json").read_text("utf-8")))


def check_searches(store):
    """The board of format_1, against a new one that is given the same votes."""
    clock = Clock(NOON + DAY)
    with Board("searches", store=store, clock=clock, create=False) as board:
        assert board.top(99) == as_listed(SEARCHES)
        votes = list(board.votes())
        fresh = Board("fresh", store="sqlite://", clock=clock, formula="decay", normalize=True)
        fresh.vote_many(vote for vote in votes if vote.voter != "reader 26")
        assert board.forget("reader 26") == 1
        for item, *_ in fresh.top(99):
            assert board.explain(item).votes == fresh.explain(item).votes
        board.add("pinned", tags=["kept"])
        assert [ranked.item for ranked in board.top(tag="kept")] == ["pinned"]
        board.block_words(["pinned"])
        assert board.rank("pinned") is None


KILLED_AT_STATEMENT = """
import os, signal, sys, sqlalchemy as sa, storyfold

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if sys.argv[2] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

storyfold.Board("searches", store=sys.argv[1])
"""
STATEMENTS = [
    "bounds_time",
    "ADD COLUMN added",
    "CREATE TABLE storyfold_tags",
    "CREATE INDEX storyfold_votes_voter",
    "SET added",
    "SET details",
    "UPDATE storyfold_boards_version",
]


def test_sql_of_format_1_survives_a_kill_at_each_step(old, sql_url):
    for statement in STATEMENTS:
        code = Forked([sys.executable, "-c", KILLED_AT_STATEMENT, sql_url, statement]).wait()
        assert code == -signal.SIGKILL, statement
    check_searches(sql_url)


def test_what_format_1_checks_and_reads_fails_after_the_migration(old, sql_url):
    Board("searches", store=sql_url).close()
    with pytest.raises(StoreError, match=r"newer Storyfold \(format 2\)"):
        migrate(old, tables.CHAIN._replace(latest=1))
    with pytest.raises(StoreError, match="mark"), old.writing() as connection:
        connection.execute(sa.text("SELECT mark FROM storyfold_boards"))


KILLED_AT_CALL = """
import os, signal, sys, storyfold
from storyfold.rank.stores.redis.connection import RedisConnection

script = RedisConnection.script

def kill_after(self, call, *arguments, **options):
    reply = script(self, call, *arguments, **options)
    if call == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    return reply

RedisConnection.script = kill_after
storyfold.Board("searches", store=sys.argv[1])
"""


def test_redis_of_format_1_survives_a_kill_at_each_step(redis_server):
    with redis_with("format_1") as (server, url):
        for call in ("status", "begin_recount", "recount"):
            code = Forked([sys.executable, "-c", KILLED_AT_CALL, url, call]).wait()
            assert code == -signal.SIGKILL, call
            # Which the release of format 1 refuses.
            assert server.ask("HGET storyfold:{searches} format") == b"2"
            server.ask("DEL storyfold:{searches}:lease")  # rather than wait until it lapses
        check_searches(url)


def test_a_log_of_format_1_reaches_the_backup(redis_server, tmp_path):
    backup = unpacked("boards_1/backup.db.gz", tmp_path)
    with redis_with("boards_1") as (_, url):
        with Board("posts", store=url, backup=backup, clock=Clock()) as board:
            assert board.top(99) == expected_of("boards_1")
            assert board.forget("first") == 1
            assert board.withdraw("a", voter="reader 2")
            explained = [board.explain(item) for item in "ac"]
            in_redis = sorted(board._store.read_items())
        assert (explained[0].created, explained[0].listed) == (NOON - 4.5 * HOUR, True)
    with Board("posts", store=backup, clock=Clock()) as board:
        assert [board.explain(item) for item in "ac"] == explained
        assert sorted(board._store.read_items()) == in_redis


def check_format_2(board):
    assert board.top(99) == expected_of("boards_2")
    assert [ranked.item for ranked in board.top(tag="local")] == ["지진", "날씨"]
    assert board.blocked_words() == ["casino"]
    assert board.explain("아이폰17").votes == {"click": 40}
    assert board.explain("spam") is None


def test_format_2(redis_server, tmp_path):
    with Board(
        "searches", store=unpacked("boards_2/board.db.gz", tmp_path), clock=Clock()
    ) as board:
        check_format_2(board)
        board.forget("first")
        assert board.explain("지진").created == NOON
    backup = unpacked("boards_2/backup.db.gz", tmp_path)
    with (
        redis_with("boards_2") as (_, url),
        Board("searches", store=url, backup=backup, clock=Clock()) as board,
    ):
        check_format_2(board)
    with Board("searches", store=backup, clock=Clock()) as board:
        check_format_2(board)


@pytest.mark.parametrize(("half_life", "formula"), [("21600.0", "rising"), ("7200.0", "decay")])
def test_a_newsrooms_searches_turn_to_rising_once_unless_tuned(tmp_path, half_life, formula):
    def formula_of_searches():
        with InternalNewsroom(db) as room:
            return room._search_board.board.settings["formula"]

    db = unpacked("format_1/storyfold.db.gz", tmp_path)
    with sa.create_engine(f"sqlite:///{db}", poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql(
            f"UPDATE storyfold_boards SET settings = replace(settings, '21600.0', '{half_life}')"
        )
    assert formula_of_searches() == formula
    Board("storyfold.searches", store=db, formula="decay", change_settings=True).close()
    assert formula_of_searches() == "decay"
