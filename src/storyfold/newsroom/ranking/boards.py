"""Opening boards where the newsroom keeps them: in its database, or in Redis with it as the backup."""

from typing import Any

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom.storage.database import Storage
from storyfold.rank.board import Board
from storyfold.rank.internal import InternalBoard
from storyfold.rank.stores.opening import Address

_OWN_PREFIX = "storyfold."  # of the names of the newsroom's own boards


class BoardOpener:
    """`settings` are `Board`'s keyword arguments."""

    def __init__(self, storage: Storage, redis: str | None) -> None:
        self._clock = storage.clock
        self._store: Address = redis or storage.database
        self._backup = storage.database if redis else None

    def own(self, name: str, **settings: Any) -> InternalBoard:
        """The settings are those of a new board. The owner may have tuned them since."""
        try:
            return self._open_own(name, create=False)
        except NotFoundError:
            return self._open_own(name, **settings)

    def users(self, name: str, *, create: bool, **settings: Any) -> Board:
        """A board of the user's, beside the newsroom's. Its settings become the given ones."""
        if name.startswith(_OWN_PREFIX):
            raise InputError(
                f'Board names that start with "{_OWN_PREFIX}" are the newsroom\'s. Choose another.'
            )
        return Board(
            name,
            store=self._store,
            backup=self._backup,
            create=create,
            change_settings=True,
            **settings,
        )

    def _open_own(self, name: str, **options: Any) -> InternalBoard:
        return InternalBoard(
            _OWN_PREFIX + name, store=self._store, backup=self._backup, clock=self._clock, **options
        )
