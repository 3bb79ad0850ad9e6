"""A board for asyncio. It has none of a board's rules, only Board's signatures."""

import asyncio
import inspect
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import partial, wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from storyfold.errors import collected_warnings, warn
from storyfold.rank.asynchronous.threaded_board import ThreadedBoard, finish_calls_at_exit
from storyfold.rank.board import Board
from storyfold.rank.inputs import Vote

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_VOTES_A_BATCH = 1000
_BOARD_SIGNATURE = inspect.signature(Board)


def _awaitable(
    method: Callable[Concatenate[Board, Arguments], Result], *, writes: bool
) -> Callable[Concatenate["AsyncBoard", Arguments], Coroutine[Any, Any, Result]]:
    """A method of Board as one of AsyncBoard, with the same signature and docstring."""

    @wraps(method)
    async def call(
        self: "AsyncBoard", /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        return await _run(
            self._threaded, lambda board: method(board, *arguments, **options), writes=writes
        )

    call.__module__ = __name__
    call.__qualname__ = f"AsyncBoard.{method.__name__}"
    return call


def _with_signature_of(
    original: Callable[Concatenate[Board, Arguments], None],
) -> Callable[[Callable[..., None]], Callable[Concatenate["AsyncBoard", Arguments], None]]:
    return wraps(original, assigned=())


def _arguments_of_board() -> str:
    """That part of Board's docstring, for `help`."""
    _, heading, rest = (Board.__doc__ or "").partition("Args:")
    arguments, _, _ = rest.partition("Raises:")
    return heading + arguments


class AsyncBoard:
    """A `Board` for asyncio: the same arguments and methods, which never block the event loop.

    Making one does nothing yet, and needs no loop. The board is opened at `async with` or at its
    first call, which raises what `Board(...)` would; after a failure, the next call tries again.
    It may be used from several loops, and after a fork.

    Calls run on threads that all boards share: up to 8 reads and 8 writes of one board at once, and
    32 of each for one store. So `clock` is called there, and an iterable argument is read there. A
    call that is cancelled while it waits for a thread is never made; one that has begun goes on to
    its end, and the program's exit waits for it.

    """

    __doc__ = (__doc__ or "") + _arguments_of_board()

    @_with_signature_of(Board.__init__)
    def __init__(self, name: str, **options: Any) -> None:
        _BOARD_SIGNATURE.bind(name, **options)  # a misspelt argument fails on its own line
        self.name = name
        self._open_board = partial(Board, name, **options)
        self._store = (str(options.get("store")), str(options.get("backup")))
        self._threaded = self._new_threaded_board()

    vote = _awaitable(Board.vote, writes=True)
    vote_many = _awaitable(Board.vote_many, writes=True)
    withdraw = _awaitable(Board.withdraw, writes=True)
    forget = _awaitable(Board.forget, writes=True)
    add = _awaitable(Board.add, writes=True)
    add_many = _awaitable(Board.add_many, writes=True)
    merge = _awaitable(Board.merge, writes=True)
    remove = _awaitable(Board.remove, writes=True)
    block = _awaitable(Board.block, writes=True)
    unblock = _awaitable(Board.unblock, writes=True)
    block_words = _awaitable(Board.block_words, writes=True)
    unblock_words = _awaitable(Board.unblock_words, writes=True)
    blocked_words = _awaitable(Board.blocked_words, writes=False)
    top = _awaitable(Board.top, writes=False)
    rank = _awaitable(Board.rank, writes=False)
    scores = _awaitable(Board.scores, writes=False)
    explain = _awaitable(Board.explain, writes=False)

    @property
    async def settings(self) -> dict[str, Any]:
        """The stored settings that apply to the board's formula: `await board.settings`.

        Returns:
            Their values by name, as the constructor takes them.

        Raises:
            StoreError: The store cannot be reached.
        """
        return await _run(self._threaded, lambda board: board.settings, writes=False)

    async def votes(self) -> AsyncIterator[Vote]:
        """Read every vote that has not expired, with `async for`. They are fetched in batches.

        Yields:
            The votes, in no set order. `vote_many` takes them back.

        Raises:
            StoreError: The store cannot be reached.
        """
        threaded = self._threaded
        votes = await _run(threaded, Board.votes, writes=False)

        def next_batch(_: Board) -> list[Vote]:
            return list(islice(votes, _VOTES_A_BATCH))

        while batch := await _run(threaded, next_batch, writes=False):
            for vote in batch:
                yield vote

    async def close(self) -> None:
        """Finish the calls that were made, bring the backup up to date, and let go of the connections.

        That goes on even if this is cancelled. Later calls raise InputError, until `async with`
        opens the board again.

        Raises:
            StoreError: This board has made changes, and its backup cannot be brought up to date.
        """
        await asyncio.shield(asyncio.wrap_future(self._threaded.close()))

    async def __aenter__(self) -> Self:
        if self._threaded.is_closed:
            self._when_collected.detach()
            self._threaded = self._new_threaded_board()
        await _run(self._threaded, lambda _: None, writes=False)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<AsyncBoard {self.name!r}>"

    def _new_threaded_board(self) -> ThreadedBoard:
        threaded = ThreadedBoard(self.name, self._store, self._open_board)
        # This also keeps the Board from being collected, and so closed, on the event loop.
        self._when_collected = weakref.finalize(self, threaded.abandon)
        self._when_collected.atexit = False  # at exit the Board closes itself
        finish_calls_at_exit()
        return threaded


async def _run(threaded: ThreadedBoard, work: Callable[[Board], Result], *, writes: bool) -> Result:
    """Do the work on a thread. Its warnings are given here, where they name the caller's line."""
    warnings: list[str] = []

    def work_keeping_warnings(board: Board) -> Result:
        with collected_warnings() as collected:
            try:
                return work(board)
            finally:
                warnings.extend(collected)

    try:
        return await asyncio.wrap_future(threaded.submit(work_keeping_warnings, writes=writes))
    finally:
        for message in warnings:
            warn(message)
