"""What happens while another process holds a lock."""

import threading
import time
from contextlib import ExitStack

import pytest
import sqlalchemy as sa
from samples import DAY, NOON
from servers import write_locked

from storyfold import Board, StoreError, Vote
from storyfold.db import migrations
from storyfold.db.database import Database, without_waiting


def test_a_migration_that_cannot_get_its_lock_does_not_run(url_of, monkeypatch):
    monkeypatch.setattr(migrations, "_LOCK_WAIT_SECONDS", 1)
    other = Database(url := url_of("mariadb"))
    with other.reading() as connection:
        assert connection.scalar(sa.text("SELECT GET_LOCK('storyfold_boards_version', 0)"))
        with pytest.raises(StoreError, match="another process is making or migrating"):
            Board("posts", store=url)
        assert sa.inspect(connection).get_table_names() == []
    other.close()
    with Board("posts", store=url) as board:
        assert board.vote("a")


def test_a_list_with_stale_bounds_is_read_past_a_writer(sql_url, clock):
    with Board("posts", store=sql_url, clock=clock) as board:
        board.vote_many(Vote(item=f"i{n}", count=2 + n, at=NOON) for n in range(200))
        clock.now += DAY
        with write_locked(sql_url):
            started = time.monotonic()
            assert [ranked.item for ranked in board.top(2)] == ["i199", "i198"]
            assert time.monotonic() - started < 20  # a writer would wait for 30


def test_a_write_in_a_hurry_leaves_the_next_one_patient(sql_url):
    with Board("posts", store=sql_url) as board, ExitStack() as lock:
        lock.enter_context(write_locked(sql_url))
        with without_waiting(), pytest.raises(StoreError, match="Another process"):
            board.vote("a")
        threading.Timer(1.5, lock.close).start()
        assert all(board.vote("a") for _ in range(3))
