"""Many boards in one process share a thread and their connections."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
import servers
import sqlalchemy as sa
from samples import Clock
from servers import eventually

from storyfold import Board
from storyfold.db.database import Database
from storyfold.rank.stores.redis import backup as backup_module
from storyfold.rank.stores.redis.backup import BackedUpStore
from storyfold.rank.stores.redis.copier_thread import CopierThread

MANY = 20


@pytest.fixture(autouse=True)
def _quick_rounds(monkeypatch):
    monkeypatch.setattr(backup_module, "_PAUSE", 0.02)


@pytest.fixture
def own_redis(redis_server):
    with servers.Redis() as server:
        yield server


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
    places = [board._store._copying[os.getpid()].board for board in boards]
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
    sync, thaws = BackedUpStore.sync, []

    def freeze():
        with store.lease() as run:
            run("freeze")

    def sync_and_freeze(store):
        was_frozen = store.status().phase.name == "FROZEN"
        sync(store)
        if was_frozen:
            thaws.append(store)
            if len(thaws) == 1:
                freeze()

    monkeypatch.setattr(BackedUpStore, "sync", sync_and_freeze)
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


def test_failing_boards_are_reported_once_and_stop_no_other(url_of, stack, caplog, monkeypatch):
    backup = url_of("sqlite")
    *failing, sound = many(stack, url_of("redis"), backup)
    sync, tries = BackedUpStore.sync, Counter()

    def faulty_sync(store):
        if store is not sound._store:
            tries[store] += 1
            raise ZeroDivisionError
        sync(store)

    with monkeypatch.context() as patch:
        patch.setattr(BackedUpStore, "sync", faulty_sync)
        for board in (*failing, sound):
            board.vote("a")
        eventually(lambda: all(tries[board._store] > 1 for board in failing))
        eventually(lambda: listed(sound.name, backup) == ["a"])
    eventually(lambda: all(listed(board.name, backup) == ["a"] for board in failing))
    assert len(warnings_in(caplog)) == 1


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
    sync, may_collect = BackedUpStore.sync, threading.Event()

    def collecting_sync(store):
        may_collect.wait()
        boards.clear()
        sync(store)

    monkeypatch.setattr(BackedUpStore, "sync", collecting_sync)
    boards[0].vote("a")
    may_collect.set()
    eventually(lambda: not copiers())
    assert listed("a", backup) == ["a"]


FORGETFUL_PROGRAM = """
import sys
from storyfold import Board
from storyfold.rank.stores.redis import backup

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
    with boards[0]._store._copying[os.getpid()].board.syncing:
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
