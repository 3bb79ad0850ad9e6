"""AsyncBoard. A call is held until the loop lets it go, so one that blocked the loop would never end."""

import asyncio
import gc
import inspect
import os
import pydoc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

import pytest
from samples import DAY, NOON
from servers import eventually, write_locked

from storyfold import AsyncBoard, Board, InputError, NotFoundError, StoryfoldWarning
from storyfold.rank.asynchronous import thread_pool, threaded_board
from storyfold.rank.asynchronous.thread_pool import MOST_OF_A_GROUP, ThreadPool
from storyfold.rank.asynchronous.threaded_board import MOST_THREADS
from storyfold.rank.stores.sql.store import SqlStore

PATIENCE = 20  # seconds; only a test that fails waits so long


class Gate:
    """Holds the threads that come to it until it is opened."""

    def __init__(self):
        self.arrivals = []
        self._is_open = threading.Event()

    def hold(self):
        self.arrivals.append(threading.current_thread())
        assert threading.current_thread() is not threading.main_thread(), "on the event loop"
        assert self._is_open.wait(PATIENCE)

    def clock(self):
        self.hold()
        return NOON

    async def reached(self, times=1):
        async with asyncio.timeout(PATIENCE):
            while len(self.arrivals) < times:
                await asyncio.sleep(0.001)

    def open(self):
        self._is_open.set()


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.open()


@pytest.fixture
def hold_store_at(gate, monkeypatch):
    def hold_at(name):
        method = getattr(SqlStore, name)
        gc.collect()  # the boards of earlier tests

        def held(*arguments):
            gate.hold()
            return method(*arguments)

        monkeypatch.setattr(SqlStore, name, held)

    return hold_at


@pytest.fixture
def store(tmp_path):
    return tmp_path / "votes.db"


@pytest.fixture
def started_by(monkeypatch):
    """For each thread that a new pool starts, the thread that started it."""
    gc.collect()  # the boards of earlier tests
    monkeypatch.setattr(threaded_board, "_pool", ThreadPool())
    starters, start = {}, threading.Thread.start

    def noted_start(thread):
        starters[thread] = threading.current_thread()
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", noted_start)
    return starters


def points_in(store):
    with Board("posts", store=store, create=False) as board:
        return {ranked.item: ranked.points for ranked in board.top(100, now=NOON)}


def public_names(value):
    return {name for name in dir(value) if not name.startswith("_")}


def test_it_has_all_that_a_board_has():
    with Board("posts", store="sqlite://") as board:
        assert public_names(AsyncBoard("posts")) == public_names(board)
    assert inspect.signature(AsyncBoard) == inspect.signature(Board)
    for name in public_names(Board) - {"settings", "votes"}:
        assert inspect.iscoroutinefunction(getattr(AsyncBoard, name)), name
        assert inspect.signature(getattr(AsyncBoard, name)) == inspect.signature(
            getattr(Board, name)
        )
    assert (
        inspect.signature(AsyncBoard.votes).parameters == inspect.signature(Board.votes).parameters
    )


def test_help_shows_the_real_signatures():
    shown = pydoc.render_doc(AsyncBoard, renderer=pydoc.plaintext)
    assert "async vote(" in shown
    assert "Record a vote." in shown
    assert "min_voters: List only" in shown
    assert "**options" not in shown


def test_it_gives_what_a_board_gives(store_url):
    async def use():
        async with AsyncBoard("posts", store=store_url, clock=lambda: NOON) as board:
            voters = [f"u{number % 20}" for number in range(40)]
            counted = await asyncio.gather(*(board.vote("a", voter=voter) for voter in voters))
            assert sum(counted) == 20
            assert await board.vote_many({"item": f"b{number}"} for number in range(1100)) == 1100
            with pytest.raises(InputError, match="no action 'x'"):
                await board.vote("a", action="x")
            votes = [vote async for vote in board.votes()]
            return await board.top(3), await board.explain("a"), await board.settings, votes

    top, explanation, settings, votes = asyncio.run(use())
    with Board("posts", store=store_url, clock=lambda: NOON) as board:
        assert (top, explanation, settings) == (board.top(3), board.explain("a"), board.settings)
        assert len(votes) == 1120
        assert set(votes) == set(board.votes())


def test_making_one_touches_nothing_but_refuses_a_misspelt_argument(store):
    AsyncBoard("posts", store=store)
    asyncio.run(AsyncBoard("posts", store=store).close())
    assert not store.exists()
    with pytest.raises(TypeError, match="fromula"):
        AsyncBoard("posts", fromula="decay")


@pytest.mark.parametrize(
    ("step", "call"),
    [
        ("apply", lambda board: board.vote("a")),
        ("page", lambda board: board.top()),
        ("state", lambda board: board.settings),
        ("read_votes", lambda board: anext(board.votes(), None)),
    ],
)
def test_the_loop_goes_on_during_a_call(store, gate, hold_store_at, step, call):
    async def use():
        async with AsyncBoard("posts", store=store) as board:
            hold_store_at(step)
            waiting = asyncio.ensure_future(call(board))
            await gate.reached()
            assert not waiting.done()
            gate.open()
            await waiting

    asyncio.run(use())


def test_the_loop_goes_on_during_closing(store, gate, hold_store_at):
    hold_store_at("close")

    async def use():
        board = AsyncBoard("posts", store=store)
        await board.vote("a")
        closing = asyncio.create_task(board.close())
        await gate.reached()
        assert not closing.done()
        gate.open()
        await closing

    asyncio.run(use())


def test_first_calls_share_one_opening_though_one_is_cancelled(store, gate, hold_store_at):
    hold_store_at("__init__")

    async def use():
        board = AsyncBoard("posts", store=store)
        first = asyncio.create_task(board.top())
        votes = asyncio.gather(*(board.vote("a") for _ in range(30)))
        await gate.reached()
        first.cancel()
        gate.open()
        assert all(await votes)
        await board.close()

    asyncio.run(use())
    assert len(gate.arrivals) == 1


def test_first_calls_share_a_failed_opening_and_the_next_tries_again(store, gate, hold_store_at):
    hold_store_at("__init__")
    board = AsyncBoard("posts", store=store, create=False)

    async def fail():
        calls = asyncio.gather(*(board.top() for _ in range(30)), return_exceptions=True)
        await gate.reached()
        gate.open()
        assert {type(error) for error in await calls} == {NotFoundError}
        assert len(gate.arrivals) == 1
        await asyncio.to_thread(lambda: Board("posts", store=store).close())
        assert await board.top() == []
        await board.close()

    asyncio.run(fail())


def test_a_board_that_fails_to_open_lets_go_of_its_store_off_the_loop(store, gate, hold_store_at):
    hold_store_at("close")
    gate.open()
    with pytest.raises(NotFoundError):
        asyncio.run(AsyncBoard("posts", store=store, create=False).top())
    assert len(gate.arrivals) == 1
    assert threading.main_thread() not in gate.arrivals


def test_one_that_is_collected_is_closed_off_the_loop(store, gate, hold_store_at):
    hold_store_at("close")

    async def use():
        board = AsyncBoard("posts", store=store)
        board.cycle = board
        await board.vote("a")
        del board
        gc.collect()
        await gate.reached()

    asyncio.run(use())
    assert threading.main_thread() not in gate.arrivals


def test_a_store_that_hangs_holds_up_neither_other_boards_nor_the_default_executor(store, gate):
    async def use():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        async with AsyncBoard("posts", store=store, clock=gate.clock) as hanging:
            votes = asyncio.gather(*(hanging.vote("a") for _ in range(100)))
            await gate.reached(MOST_THREADS)
            async with AsyncBoard("others", store="sqlite://") as other:
                assert await other.vote("a")
            assert await asyncio.to_thread(sum, [1, 2]) == 3
            assert len(gate.arrivals) == MOST_THREADS
            gate.open()
            await votes

    asyncio.run(use())
    assert points_in(store) == {"a": 100}


def test_reading_goes_on_while_writers_wait_for_a_lock(url_of):
    url = url_of("sqlite")

    async def use():
        async with AsyncBoard("posts", store=url) as board:
            with write_locked(url):
                votes = asyncio.gather(*(board.vote("a") for _ in range(30)))
                await asyncio.sleep(0)
                assert await board.top() == []
            assert all(await votes)

    asyncio.run(use())


def test_many_boards_share_threads_of_which_the_loop_starts_one(store, gate, started_by):
    boards = [AsyncBoard(f"b{n}", store=store, clock=gate.clock) for n in range(100)]

    async def use():
        reads = asyncio.gather(*(board.top() for board in boards for _ in range(4)))
        await gate.reached(MOST_OF_A_GROUP)
        async with AsyncBoard("elsewhere", store="sqlite://") as other:
            assert await other.top() == []
        assert len(gate.arrivals) == MOST_OF_A_GROUP
        gate.open()
        await reads
        await asyncio.gather(*(board.close() for board in boards))

    asyncio.run(use())
    assert list(started_by.values()).count(threading.main_thread()) == 1
    assert len(started_by) < len(boards)


def test_boards_that_hang_leave_threads_to_the_others_of_their_store(store, gate):
    hanging = [AsyncBoard(f"b{n}", store=store, clock=gate.clock) for n in range(10)]

    async def use():
        votes = asyncio.gather(*(board.vote("a") for board in hanging for _ in range(10)))
        await gate.reached(MOST_OF_A_GROUP // 2)
        async with AsyncBoard("posts", store=store) as other:
            assert await other.vote("a")
        gate.open()
        assert all(await votes)
        await asyncio.gather(*(board.close() for board in hanging))

    asyncio.run(use())


def test_idle_boards_hold_no_threads(started_by, monkeypatch):
    monkeypatch.setattr(thread_pool, "_IDLE_SECONDS", 0.05)
    boards = [AsyncBoard("posts", store="sqlite://") for _ in range(10)]

    async def use():
        await asyncio.gather(*(board.vote("a") for board in boards for _ in range(10)))

    asyncio.run(use())
    eventually(lambda: not any(thread.is_alive() for thread in started_by.copy()))
    assert asyncio.run(boards[0].top())[0].points == 10


def test_a_cancelled_call_is_finished_if_it_has_begun_and_else_never_made(store, gate):
    async def use():
        async with AsyncBoard("posts", store=store, clock=gate.clock) as board:
            begun = [asyncio.create_task(board.vote("begun")) for _ in range(MOST_THREADS)]
            waiting = asyncio.create_task(board.vote("waiting"))
            await gate.reached(MOST_THREADS)
            for task in (*begun, waiting):
                task.cancel()
            await asyncio.wait([*begun, waiting])
            gate.open()

    asyncio.run(use())
    assert points_in(store) == {"begun": MOST_THREADS}


def test_closing_finishes_the_calls_made_and_refuses_more_until_it_is_entered_again(store, gate):
    board = AsyncBoard("posts", store=store, clock=gate.clock)

    async def close_early():
        votes = asyncio.gather(*(board.vote("a") for _ in range(20)))
        closing = asyncio.create_task(board.close())
        await gate.reached()
        with pytest.raises(InputError, match='"posts" is closed'):
            await board.vote("late")
        assert not closing.done()
        gate.open()
        await closing
        assert points_in(store) == {"a": 20}
        assert all(await votes)
        await board.close()

    async def enter_again():
        async with board:
            await board.vote("b")

    asyncio.run(close_early())
    asyncio.run(enter_again())
    assert points_in(store) == {"a": 20, "b": 1}


def test_a_cancelled_close_goes_on(store, gate, monkeypatch):
    closed = []
    close = Board.close
    monkeypatch.setattr(Board, "close", lambda board: closed.append(close(board)))
    board = AsyncBoard("posts", store=store, clock=gate.clock)

    async def use():
        vote = asyncio.create_task(board.vote("a"))
        closing = asyncio.create_task(board.close())
        await gate.reached()
        closing.cancel()
        await asyncio.wait([closing])
        gate.open()
        await vote

    asyncio.run(use())
    eventually(lambda: closed)


def test_a_call_sees_its_callers_context_variables(store):
    time = ContextVar("time")

    async def vote_at(board, at):
        time.set(at)
        await board.vote("a")

    async def use():
        async with AsyncBoard("posts", store=store, clock=time.get) as board:
            await asyncio.gather(vote_at(board, NOON), vote_at(board, NOON + DAY))
            return {vote.at async for vote in board.votes()}

    assert asyncio.run(use()) == {NOON, NOON + DAY}


def test_a_warning_names_the_callers_line(store):
    async def use():
        async with AsyncBoard("posts", store=store) as board:
            await board.vote("a", at=NOON)
            await board.vote("a", at=NOON - 100 * DAY)

    with pytest.warns(StoryfoldWarning, match="older than its retention") as warned:
        asyncio.run(use())
    assert [warning.filename for warning in warned] == [__file__]


def test_a_clock_that_runs_out_is_an_error_and_no_endless_wait(store):
    board = AsyncBoard("posts", store=store, clock=iter([]).__next__)
    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(asyncio.wait_for(board.vote("a"), PATIENCE))


def test_it_serves_loops_in_turn_and_at_once(store):
    board = AsyncBoard("posts", store=store, clock=lambda: NOON)
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda _: asyncio.run(board.vote("a")), range(20)))
    asyncio.run(board.close())
    assert points_in(store) == {"a": 20}


def run_program(code, *arguments):
    ran = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", code, *arguments],
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
    )
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_has_threads_of_its_own(url_of):
    code = """
import asyncio, os, signal, sys, storyfold
board = storyfold.AsyncBoard("posts", store=sys.argv[1])
asyncio.run(board.vote("a"))
if os.fork() == 0:
    signal.alarm(20)
    asyncio.run(board.vote("a"))
    asyncio.run(board.close())
    os._exit(0)
assert os.wait()[1] == 0
assert asyncio.run(board.top())[0].points == 2
"""
    run_program(code, url_of("redis"))


CANCELLING_PROGRAM = """
import asyncio, sys, threading, time, storyfold
from storyfold.rank.stores.redis.backup import store as backup

backup._PAUSE = 3600
board = storyfold.AsyncBoard("posts", store=sys.argv[1], backup=sys.argv[2])
has_begun = threading.Event()

def votes():
    has_begun.set()
    threading.main_thread().join()
    time.sleep(0.3)  # in which an exit that did not wait would close the board
    yield {"item": "a"}

async def main():
    voting = asyncio.create_task(board.vote_many(votes()))
    await asyncio.to_thread(has_begun.wait)
    voting.cancel()

asyncio.run(main())
"""


def test_the_exit_waits_for_a_call_that_has_begun_and_then_copies_it(url_of):
    backup = url_of("sqlite")
    run_program(CANCELLING_PROGRAM, url_of("redis"), backup)
    with Board("posts", store=backup) as board:
        assert [vote.item for vote in board.votes()] == ["a"]


@pytest.mark.parametrize("ending", ["", "del board"])
def test_the_backup_has_the_last_vote_of_a_program_that_forgot_to_close(url_of, ending):
    backup = url_of("sqlite")
    code = f"""
import asyncio, sys, storyfold
from storyfold.rank.stores.redis.backup import store as backup

backup._PAUSE = 3600
board = storyfold.AsyncBoard("posts", store=sys.argv[1], backup=sys.argv[2])
asyncio.run(board.vote("a"))
{ending}
"""
    run_program(code, url_of("redis"), backup)
    with Board("posts", store=backup) as board:
        assert [vote.item for vote in board.votes()] == ["a"]
