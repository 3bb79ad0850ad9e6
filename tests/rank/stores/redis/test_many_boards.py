"""Many boards in one process share a thread and their connections."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest
import servers
import sqlalchemy as sa
from samples import Clock
from servers import eventually, write_locked

from storyfold import Board, StoreError
from storyfold.db import database as database_module
from storyfold.db.database import Database, without_waiting
from storyfold.rank.stores.redis.backup import store as backup_module
from storyfold.rank.stores.redis.backup.copier_thread import CopierThread
from storyfold.rank.stores.redis.backup.copying import BackupCopier
from storyfold.rank.stores.redis.backup.failure_log import FailureLog
from storyfold.rank.stores.sql.store import SqlStore

MANY = 20


@pytest.fixture(autouse=True)
def _quick_rounds(monkeypatch):
    monkeypatch.setattr(backup_module, "_PAUSE", 0.02)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def copiers():
    """Gives the copying threads that this test has started."""
    before = set(threading.enumerate())
    return lambda: [
        thread for thread in set(threading.enumerate()) - before if isinstance(thread, CopierThread)
    ]


def opened(name, store, backup=None, **settings):
    return Board(name, store=store, backup=backup, clock=Clock(), **settings)


def many(stack, store, backup=None):
    return [stack.enter_context(opened(f"b{n}", store, backup)) for n in range(MANY)]


def listed(name, store):
    with opened(name, store) as board:
        return sorted(ranked.item for ranked in board.top(99))


def settle(boards):
    places = [board._store._places[os.getpid()].board for board in boards]
    eventually(lambda: all(place.settled_at for place in places))


def redis_sockets(server):
    with server.client() as client:
        return len(client.client_list()) - 1


def postgresql_connections(url):
    with closing(Database(url)) as database, database.reading() as connection:
        query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
        return connection.scalar(sa.text(query)) - 1


def warnings_in(caplog):
    return [record for record in caplog.records if "falling behind" in record.getMessage()]


@contextmanager
def row_locked(name, url):
    """As by another process."""
    with closing(Database(url)) as database, SqlStore(name, database, 5).transaction():
        yield


@contextmanager
def recounting(board):
    with board._store.lease() as run:
        run("freeze")
        yield run


def test_one_thread_and_a_few_connections_last_until_the_last_board_closes(
    own_redis, url_of, stack, copiers
):
    backup = url_of("postgresql")
    *others, last = many(stack, own_redis.fresh_url(), backup)
    assert len(copiers()) == 1
    # This thread and the copier may each have needed one at the same moment.
    assert redis_sockets(own_redis) <= 2
    assert postgresql_connections(backup) <= 2
    for board in others:
        board.close()
    last.vote("a")
    eventually(lambda: listed(last.name, backup) == ["a"])
    last.close()
    assert copiers() == []
    eventually(lambda: redis_sockets(own_redis) == postgresql_connections(backup) == 0)


def test_plain_sql_boards_share_a_connection_until_they_are_collected(url_of):
    url = url_of("postgresql")
    boards = [opened(f"b{n}", url) for n in range(MANY)]
    assert postgresql_connections(url) == 1
    boards.clear()
    eventually(lambda: postgresql_connections(url) == 0)


def test_an_idle_round_is_one_query_and_no_script(own_redis, sql_url, stack):
    boards = many(stack, own_redis.fresh_url(), sql_url)
    settle(boards)
    client = stack.enter_context(own_redis.client())
    rounds = []

    def count(connection, cursor, statement, *_):
        if statement.startswith("SELECT"):
            calls = {name: stats["calls"] for name, stats in client.info("commandstats").items()}
            rounds.append(Counter(calls))

    sa.event.listen(boards[0]._store._sql.database._engine, "before_cursor_execute", count)
    eventually(lambda: len(rounds) > 3)
    assert rounds[3] - rounds[2] == {"cmdstat_hget": MANY, "cmdstat_info": 1}  # INFO is the test's


def test_idle_boards_notice_what_others_do(redis_server, sql_url, stack):
    url = redis_server.fresh_url()
    boards = many(stack, url, sql_url)
    settle(boards)
    with opened("b1", url) as without_backup, opened("b2", sql_url) as direct:
        without_backup.vote("in Redis")
        direct.vote("in SQL")
    eventually(lambda: listed("b1", sql_url) == ["in Redis"])
    eventually(lambda: listed("b2", url) == ["in SQL"])

    frozen = boards[3]._store
    for _ in range(3):
        with frozen.lease() as run:
            run("freeze")
        eventually(lambda: frozen.status().phase.name == "OPEN")

    redis_server.ask("FLUSHALL")
    keys = " ".join(board._store.connection.key for board in boards)
    eventually(lambda: redis_server.ask(f"EXISTS {keys}") == MANY)
    assert listed("b1", url) == ["in Redis"]


def test_a_board_that_is_frozen_again_at_once_is_thawed_again(url_of, stack, monkeypatch):
    board = stack.enter_context(opened("a", url_of("redis"), url_of("sqlite")))
    settle([board])
    store = board._store
    sync, thaws = BackupCopier.sync_some, []

    def freeze():
        with store.lease() as run:
            run("freeze")

    def sync_and_freeze(copier):
        was_frozen = store.status().phase.name == "FROZEN"
        is_done = sync(copier)
        if was_frozen and store.status().phase.name == "OPEN":
            thaws.append(store)
            if len(thaws) == 1:
                freeze()
        return is_done

    monkeypatch.setattr(BackupCopier, "sync_some", sync_and_freeze)
    freeze()
    eventually(lambda: len(thaws) == 2)


@pytest.mark.parametrize("info", ["+info", "-info"])
def test_every_board_sees_a_restart_before_it_writes(info, redis_server, url_of, monkeypatch):
    monkeypatch.setattr(backup_module, "_PAUSE", 3600)  # or the thread might see it first
    user = f"--user default on nopass ~* &* +@all {info}".split()
    with servers.Redis(*user) as server, ExitStack() as stack:
        boards = many(stack, server.fresh_url(), url_of("sqlite"))
        server.ask("SAVE")
        for board in boards:
            board.vote("a", voter="v")
            board._store.sync()
            board._store._least_position = 0  # as if another process had made the vote
        server.stop()
        server.start()
        with ThreadPoolExecutor(MANY) as threads:
            assert not any(threads.map(lambda board: board.vote("a", voter="v"), boards))


def test_a_socket_to_a_former_server_is_not_used_again(redis_server, own_redis):
    with opened("a", redis_server.fresh_url()) as board:
        sockets = board._store.connection.sockets
        former = sockets.take()
        sockets.recipe.arguments["port"] = own_redis.port  # as if the host's name had moved
        present = sockets.take()
        sockets.give_back(present)
        sockets.give_back(former)
        assert sockets.run_id_behind(former) != sockets.run_id
        assert sockets.take() is present


def test_a_frozen_redis_holds_up_no_other(redis_server, own_redis, url_of, stack):
    backup = url_of("sqlite")
    stack.enter_context(opened("stuck", own_redis.fresh_url(), backup, timeout=600))
    board = stack.enter_context(opened("free", redis_server.fresh_url(), backup, timeout=600))
    os.kill(own_redis.process.pid, signal.SIGSTOP)
    stack.callback(os.kill, own_redis.process.pid, signal.SIGCONT)
    for items in (["a"], ["a", "b"]):
        board.vote(items[-1])
        eventually(lambda items=items: listed("free", backup) == items)


def test_failing_boards_are_reported_together_and_stop_no_other(url_of, stack, caplog, monkeypatch):
    backup = url_of("sqlite")
    *failing, sound = many(stack, url_of("redis"), backup)
    settle([*failing, sound])
    sync, tries = BackupCopier.sync_some, Counter()
    have_voted = threading.Event()

    def faulty_sync(copier):
        have_voted.wait()
        if copier is not sound._store._copier:
            tries[copier] += 1
            raise ZeroDivisionError
        return sync(copier)

    with monkeypatch.context() as patch:
        patch.setattr(BackupCopier, "sync_some", faulty_sync)
        for board in (*failing, sound):
            board.vote("a")
        have_voted.set()
        eventually(lambda: all(tries[board._store._copier] > 5 for board in failing))
        eventually(lambda: listed(sound.name, backup) == ["a"])
    eventually(lambda: all(listed(board.name, backup) == ["a"] for board in failing))
    assert len(warnings_in(caplog)) in (1, 2)  # a round may have begun among the votes


def test_a_board_that_keeps_failing_hides_no_other(redis_server, url_of, stack, caplog):
    first, second, *_ = many(stack, redis_server.fresh_url(), url_of("sqlite"))
    for board in (first, second):
        redis_server.ask(f"SET {board._store.connection.key} text")
        eventually(lambda board=board: f'board "{board.name}" is falling behind' in caplog.text)
    assert len(warnings_in(caplog)) == 2


def test_a_database_that_is_down_is_one_warning(url_of, postgresql_server, stack, caplog):
    settle(many(stack, url_of("redis"), url_of("postgresql")))
    postgresql_server.stop()
    stack.callback(postgresql_server.start)
    [warning] = eventually(lambda: warnings_in(caplog))
    assert f"and {MANY - 5} more" in warning.getMessage()


def test_boards_that_fail_one_after_another_take_few_lines(caplog, monkeypatch):
    failures = FailureLog(shortest_gap=0.5)
    for rounds in range(1, 600):
        monkeypatch.setattr(time, "monotonic", lambda rounds=rounds: rounds / 2)
        for board in range(min(rounds, 300)):
            failures.note(f"b{board}", StoreError("The disk is full."))
        failures.end_round()
    assert len(warnings_in(caplog)) == 10
    assert '"b256"' in warnings_in(caplog)[-1].getMessage()


def test_a_backlog_is_copied_in_turn_with_other_boards_and_without_a_pause(
    url_of, stack, monkeypatch
):
    monkeypatch.setattr(backup_module, "_PAUSE", 3600)
    store, backup = url_of("redis"), url_of("sqlite")
    behind, other = (stack.enter_context(opened(name, store, backup)) for name in "ab")
    behind.vote_many({"item": "a", "voter": f"voter {n}"} for n in range(6000))
    other.vote("b")
    thread = behind._store._places[os.getpid()].thread.resource

    assert thread._sync_changed_boards()
    assert listed("b", backup) == ["b"]
    copy = stack.enter_context(opened("a", backup))
    assert 0 < copy.top()[0].points < 3000

    pauses = []

    def end_at_the_second_pause(seconds):
        pauses.append(seconds)
        return pauses.count(3600) == 2

    with monkeypatch.context() as patch:
        patch.setattr(thread._closed, "wait", end_at_the_second_pause)
        thread.run()
    assert copy.top()[0].points == 6000
    assert set(pauses[1:-1]) == {0}


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
@pytest.mark.parametrize("is_dropped", [False, True], ids=["open", "closing"])
def test_a_locked_row_holds_up_no_other_backup(kind, is_dropped, url_of, stack, caplog):
    store, backup = url_of("redis"), url_of(kind)
    locked, free = (stack.enter_context(opened(name, store, backup)) for name in "ab")
    with row_locked("a", backup):
        locked.vote("a")
        if is_dropped:
            locked.close()  # within a transaction, and so left to the thread
        for items in (["a"], ["a", "b"]):
            free.vote(items[-1])
            eventually(lambda items=items: listed("b", backup) == items)
    eventually(lambda: listed("a", backup) == ["a"])
    assert not warnings_in(caplog)


def test_a_lease_holds_up_no_other_backup(url_of, stack, caplog, monkeypatch):
    store, backup = url_of("redis"), url_of("sqlite")
    leased, free = (stack.enter_context(opened(name, store, backup)) for name in "ab")
    with recounting(leased) as run:
        for items in (["a"], ["a", "b"]):
            free.vote(items[-1])
            # Each call renews the lease.
            eventually(lambda items=items: run("state") and listed("b", backup) == items)
        assert not warnings_in(caplog)
        monkeypatch.setattr(backup_module, "LEASE_PATIENCE", 0.1)
        eventually(lambda: 'board "a" is falling behind' in caplog.text)


def test_a_lock_that_lasts_is_one_warning(sql_url, url_of, stack, caplog, monkeypatch):
    board = stack.enter_context(opened("a", url_of("redis"), sql_url))
    for module in (backup_module, database_module):
        monkeypatch.setattr(module, "LOCK_SECONDS", 0.1)
    if sql_url.startswith("sqlite"):
        engine = board._store._sql.database._engine
        sa.event.listen(
            engine, "checkout", lambda sqlite, *_: sqlite.execute("PRAGMA busy_timeout=100")
        )
    with write_locked(sql_url):
        board.vote("a")
        eventually(lambda: warnings_in(caplog))
    eventually(lambda: listed("a", sql_url) == ["a"])
    assert len(warnings_in(caplog)) == 1


def test_a_file_that_is_written_all_the_time_gets_its_copies(url_of, stack):
    backup = url_of("sqlite")
    board = stack.enter_context(opened("a", url_of("redis"), backup))
    ended = threading.Event()

    def write():
        while not ended.is_set():
            with board._store._sql.database.writing():
                ended.wait(0.2)

    threads = stack.enter_context(ThreadPoolExecutor(3))
    stack.callback(ended.set)
    for _ in range(3):
        threads.submit(write)
    board.vote("a")
    eventually(lambda: listed("a", backup) == ["a"])


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_the_writers_of_a_locked_board_hold_up_no_other(kind, url_of, stack):
    url = url_of(kind)
    locked, free = (stack.enter_context(opened(name, url)) for name in "ab")
    with ThreadPoolExecutor(MANY) as threads, row_locked("a", url):
        votes = [threads.submit(locked.vote, "a") for _ in range(MANY)]
        eventually(lambda: all(vote.running() for vote in votes))
        assert all(free.vote("b") for _ in range(MANY))
        with without_waiting(), pytest.raises(StoreError, match="Try again"):
            locked.vote("a")
        assert not any(vote.done() for vote in votes)
    assert all(vote.result() for vote in votes)


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_writer_in_the_queue_gives_up_too(kind, url_of, stack, monkeypatch):
    board = stack.enter_context(opened("a", url_of(kind)))
    monkeypatch.setattr(database_module, "LOCK_SECONDS", 0.1)
    with ThreadPoolExecutor(1) as threads, board._store.transaction():
        assert "another thread is writing" in str(threads.submit(board.vote, "a").exception())


def test_a_forked_child_does_not_queue_behind_its_parents_writers(url_of, stack):
    board = stack.enter_context(opened("a", url_of("postgresql")))
    process = multiprocessing.get_context("fork").Process(target=board.vote, args=("a",))
    forking = threading.Thread(target=process.start)  # the lock would let its own holder in again
    with board._store.transaction():
        forking.start()
        forking.join()
    process.join()
    assert process.exitcode == 0


def test_closing_copies_at_once_within_a_transaction_elsewhere(url_of, monkeypatch, tmp_path):
    monkeypatch.setattr(backup_module, "_PAUSE", 3600)
    backup = url_of("sqlite")
    board = opened("a", url_of("redis"), backup)
    board.vote("a")
    with closing(Database(tmp_path / "other.db")) as other, other.writing():
        board.close()
        assert listed("a", backup) == ["a"]


def test_closing_does_not_wait_for_its_own_threads_lock_by_another_url(url_of, tmp_path, copiers):
    path = tmp_path / "backup.db"
    board = opened("a", url_of("redis"), path)
    with closing(Database(f"sqlite:///{path}")) as same, same.writing():
        board.vote("a")
        board.close()
    eventually(lambda: not copiers())
    assert listed("a", path) == ["a"]


def test_a_key_that_redis_refuses_stops_no_other_board(redis_server, url_of, stack):
    backup = url_of("sqlite")
    broken, sound, *_ = many(stack, redis_server.fresh_url(), backup)
    redis_server.ask(f"SET {broken._store.connection.key} text")
    sound.vote("a")
    eventually(lambda: listed(sound.name, backup) == ["a"])


def test_a_board_collected_within_a_transaction_is_still_copied(url_of, copiers):
    backup = url_of("sqlite")
    board = opened("a", url_of("redis"), backup)
    with board._store._sql.database.writing():
        board.vote("a")
        board.itself = board
        del board
        gc.collect()
    eventually(lambda: not copiers())
    assert listed("a", backup) == ["a"]


def test_a_board_collected_in_the_middle_of_its_own_copy(url_of, copiers, monkeypatch):
    backup = url_of("sqlite")
    boards = [opened("a", url_of("redis"), backup)]
    sync, may_collect = BackupCopier.sync_some, threading.Event()

    def collecting_sync(copier):
        may_collect.wait()
        boards.clear()
        return sync(copier)

    monkeypatch.setattr(BackupCopier, "sync_some", collecting_sync)
    boards[0].vote("a")
    may_collect.set()
    eventually(lambda: not copiers())
    assert listed("a", backup) == ["a"]


FORGETFUL_PROGRAM = """
import sys
from storyfold import Board
from storyfold.rank.stores.redis.backup import store as backup

backup._PAUSE = 3600
kept, dropped = (Board(name, store=sys.argv[1], backup=sys.argv[2]) for name in "ab")
kept.vote("a")
dropped.vote("b")
with kept._store._sql.database.writing():
    del dropped
"""


def test_the_exit_copies_boards_that_are_open_or_wait_to_be_closed(url_of):
    backup = url_of("sqlite")
    command = [sys.executable, "-c", FORGETFUL_PROGRAM, url_of("redis"), backup]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")
    for name in "ab":
        with Board(name, store=backup) as copy:
            assert [ranked.item for ranked in copy.top()] == [name]


def test_a_forked_child_has_its_own_thread_and_sockets(own_redis, url_of, stack, monkeypatch):
    monkeypatch.setattr(backup_module, "_PAUSE", 3600)  # so that the parent copies nothing
    backup = url_of("postgresql")
    boards = many(stack, own_redis.fresh_url(), backup)
    connection = boards[0]._store.connection
    socket_id = connection.command("CLIENT", "ID")

    def child():
        backup_module._PAUSE = 0.02
        boards[0].vote("a")
        assert connection.command("CLIENT", "ID") != socket_id
        eventually(lambda: listed("b0", backup) == ["a"])
        for board in boards:
            board.close()
        assert threading.active_count() == 1

    process = multiprocessing.get_context("fork").Process(target=child)
    with boards[0]._store._places[os.getpid()].board.syncing:
        process.start()
    process.join()
    assert process.exitcode == 0
    assert connection.command("CLIENT", "ID") == socket_id
    assert listed("b0", backup) == ["a"]


def test_a_database_that_is_given_open_stays_open(url_of):
    with closing(Database("sqlite://")) as database:
        with opened("a", url_of("redis"), database) as board:
            board.vote("a")
        assert listed("a", database) == ["a"]


@pytest.mark.parametrize("url", ["sqlite://", ":memory:", "sqlite:///file::memory:?uri=true"])
def test_a_database_in_memory_is_private(url):
    with opened("a", url) as board:
        board.vote("a")
        assert listed("a", url) == []


def test_a_relative_path_means_the_file_that_it_meant(tmp_path, monkeypatch, stack):
    boards = {}
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        boards[name] = stack.enter_context(opened("a", "votes.db"))
    for name, board in boards.items():
        board.vote(name)
        assert listed("a", tmp_path / name / "votes.db") == [name]


@pytest.mark.parametrize("expected", [[], ["new"]], ids=["deleted", "replaced"])
def test_a_new_file_is_not_taken_for_the_old_one_at_its_path(expected, tmp_path):
    path, other = tmp_path / "votes.db", tmp_path / "other.db"
    with opened("a", other) as board:
        board.vote("new")
    with opened("a", path) as old:
        old.vote("old")
        for file in list(tmp_path.glob("votes.db*")):
            file.unlink()
        if expected:
            other.rename(path)
        assert listed("a", path) == expected
