"""The boards that the API serves. Each is opened when first asked for, and then stays open."""

import threading
from collections.abc import Callable
from typing import Any

from storyfold.errors import NotFoundError
from storyfold.newsroom import InternalNewsroom
from storyfold.rank.board import Board
from storyfold.rank.internal import DryRunBoard
from storyfold.rank.settings import BoardSettings


class UserBoards:
    def __init__(self, newsroom: InternalNewsroom) -> None:
        self._newsroom = newsroom
        self._open: dict[str, Board] = {}
        self._opening = threading.Lock()

    def get(self, name: str, *, create: bool = False, **settings: Any) -> Board:
        """With settings, which are `Board`'s keyword arguments, the board is changed to have them."""
        if settings or name not in self._open:
            with self._opening:
                board = self._newsroom.open_board(name, create=create, **settings)
                if name in self._open:
                    board.close()
                else:
                    self._open[name] = board
        return self._open[name]

    def get_for(self, name: str, work: Callable[[Board], object]) -> Board:
        """A board that is new is made only if it would accept the work."""
        try:
            return self.get(name)
        except NotFoundError:
            work(DryRunBoard(name, BoardSettings()))
            return self.get(name, create=True)

    def close(self) -> None:
        for board in self._open.values():
            board.close()
