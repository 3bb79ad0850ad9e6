"""Redis with a backup in SQL, and what becomes of it when things die."""

import multiprocessing
import os
import random
import signal
import time

import pytest
from samples import HOUR, NOON, Clock
from servers import eventually

from storyfold import Board, StoreError, StoryfoldWarning, Vote


def fill(board, start=0):
    board.vote_many(
        Vote(item=f"i{n % 40}", voter=f"u{n}", at=NOON - n % 9 * HOUR)
        for n in range(start, start + 700)
    )
    board.merge("i1", into="i2")
    board.block("i3")
    board.add("i4", base_points=7, penalty=0.5, created=NOON - 20 * HOUR)
    board.withdraw("i5", voter="u5")
    board.remove("i6")


def opened(store, backup=None, **settings):
    return Board("posts", store=store, backup=backup, clock=Clock(), **settings)


def copied(board, backup):
    with opened(backup) as copy:
        eventually(lambda: copy.top(99) == board.top(99), 5)
    return board.top(99)


def test_an_emptied_redis_gives_the_same_list(redis_server, sql_url):
    with opened(redis_server.fresh_url(), sql_url, gravity=1.5) as board:
        fill(board)
        before = copied(board, sql_url)
        redis_server.ask("FLUSHALL")
        assert board.top(99) == before
        assert not board.vote("i1", voter="u2")
        board.vote("i3", count=999)
    with opened(redis_server.fresh_url(), sql_url) as board:
        assert (board.top(99), board.settings["gravity"]) == (before, 1.5)


def test_a_restart_from_an_old_snapshot_is_noticed_before_any_write(own_redis, url_of):
    url, backup = own_redis.fresh_url(), url_of("sqlite")
    with opened(url, backup) as idle, opened(url, backup) as busy:
        fill(busy)
        own_redis.ask("SAVE")
        fill(busy, 700)
        before = copied(busy, backup)
        own_redis.stop()
        with pytest.raises(StoreError, match="Check that Redis runs"):
            busy.vote("lost")
        own_redis.start()
        assert not idle.vote("i0", voter="u800")
        assert idle.top(99) == busy.top(99) == before


def test_a_fork_in_history_behind_the_same_connection_is_repaired(redis_server, url_of):
    url, backup, client = redis_server.fresh_url(), url_of("sqlite"), redis_server.client()
    with opened(url, backup) as board:
        board.vote("a")
    snapshot = {key: client.dump(key) for key in client.scan_iter()}
    with opened(url, backup) as board:
        board.vote("b")
    client.flushall()
    for key, value in snapshot.items():
        client.restore(key, 0, value)
    with opened(url) as unaware:
        unaware.vote("c")
    with opened(url, backup) as board:
        assert [ranked.item for ranked in board.top()] == ["a", "b"]


def _copy_for_ever(url, backup):
    with opened(url, backup) as board:
        while True:
            board._store.sync()


def test_every_change_is_copied_once_though_copiers_are_killed(url_of, sql_url):
    url, chance = url_of("redis"), random.Random(1)
    opened(url, sql_url).close()
    with opened(url) as writer:
        for turn in range(6):
            copiers = [
                multiprocessing.get_context("fork").Process(
                    target=_copy_for_ever, args=(url, sql_url)
                )
                for _ in "ab"
            ]
            for copier in copiers:
                copier.start()
            for n in range(150):
                # Replayed twice, these would double the base points.
                writer.add(f"part {turn} {n}", base_points=1)
                writer.merge(f"part {turn} {n}", into="whole")
                writer.remove(f"part {turn} {n}")
            time.sleep(chance.uniform(0, 0.3))
            for copier in copiers:
                copier.kill()
                copier.join()
    opened(url, sql_url).close()
    with opened(sql_url) as copy:
        assert [(ranked.item, ranked.points) for ranked in copy.top()] == [("whole", 900)]


def test_the_log_is_trimmed_once_copied(redis_server, url_of):
    with opened(redis_server.fresh_url(), url_of("sqlite")) as board:
        fill(board)
    assert redis_server.ask("XLEN storyfold:{posts}:log") == 0
    assert all(key.startswith(b"storyfold:{posts}") for key in redis_server.ask("KEYS *"))


def test_a_board_moves_between_redis_and_sql(url_of):
    url, backup = url_of("redis"), url_of("sqlite")
    with opened(url, formula="window") as board:
        fill(board)
        before = board.top(99)
    opened(url, backup).close()
    with opened(backup) as board:
        assert board.top(99) == before
        board.vote("while Redis was away", count=99)
    with opened(url, backup) as board:
        assert board.top(99) == [("while Redis was away", 99, 99), *before]


def test_two_different_boards_are_never_mixed(url_of, storyfold_command):
    url, backup = url_of("redis"), url_of("sqlite")
    for place, item in ((url, "in Redis"), (backup, "in SQL")):
        with opened(place) as board:
            board.vote(item)
    with pytest.raises(StoreError, match="two different boards"):
        opened(url, backup)
    assert (
        storyfold_command("board", "restore", "posts", "--store", url, "--backup", backup).code == 0
    )
    with opened(url, backup) as board:
        assert [ranked.item for ranked in board.top()] == ["in SQL"]


def test_voting_goes_on_while_the_backup_is_down(url_of, postgresql_server):
    backup = url_of("postgresql")
    with opened(url_of("redis"), backup) as board:
        postgresql_server.stop()
        try:
            fill(board)
            time.sleep(0.7)
        finally:
            postgresql_server.start()
        assert len(copied(board, backup)) == 37


def test_without_a_backup_the_loss_is_said(redis_server):
    with opened(redis_server.fresh_url()) as board:
        redis_server.ask("FLUSHALL")
        with pytest.warns(StoryfoldWarning, match="starts empty"):
            assert board.vote("a")


def test_a_board_that_is_dropped_while_redis_is_away_logs_one_line(own_redis, url_of, caplog):
    board = opened(own_redis.fresh_url(), url_of("sqlite"))
    board.vote("a")
    own_redis.stop()
    del board
    eventually(lambda: "closed before its backup was up to date" in caplog.text)


def test_a_frozen_redis_gives_an_error_in_time(own_redis):
    with opened(own_redis.fresh_url(), timeout=0.3) as board:
        os.kill(own_redis.process.pid, signal.SIGSTOP)
        with pytest.raises(StoreError, match="Timeout"):
            board.vote("a")
