"""The sockets to one Redis, which all boards of a process share."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

import redis

from storyfold.db.sharing import Share, SharedResources
from storyfold.errors import InputError, without_secrets
from storyfold.rank.stores.redis.urls import connection_recipe

_RUN_ID_LENGTH = 40


class Socket(NamedTuple):
    wire: Any  # one of redis-py's connections, whose methods are untyped
    run_id: str | None  # of the server at its other end; None if that does not permit INFO


class SocketPool:
    """As many sockets as threads use at once. It has no lock, since a finalizer may use it.

    Attributes:
        run_id: Of the server that was last connected to. It changes whenever that restarts.
    """

    def __init__(self, url: str, timeout: float) -> None:
        self.run_id: str | None = None
        self.recipe = connection_recipe(url, timeout)
        self._shown = without_secrets(url)
        self._idle: list[Socket] = []
        self._process = os.getpid()

    def take(self) -> Socket:
        """A socket for this thread alone, until it gives it back."""
        if self._process != os.getpid():
            self._idle = []
            self._process = os.getpid()
        while True:
            try:
                socket = self._idle.pop()
            except IndexError:
                return self.take_new()
            if socket.run_id in (self.run_id, None):
                return socket
            # After a failover the former server may still answer, and must not be written to.
            socket.wire.disconnect()

    def give_back(self, socket: Socket) -> None:
        self._idle.append(socket)

    def run_id_behind(self, socket: Socket) -> str | None:
        return socket.run_id or self.run_id

    def close(self) -> None:
        """Close the sockets that are not in use."""
        idle, self._idle = self._idle, []
        # A forked child must not shut down the sockets that it shares with its parent.
        if self._process == os.getpid():
            with suppress(IndexError):
                while True:  # by popping, since another thread may be taking from the same list
                    idle.pop().wire.disconnect()

    def take_new(self) -> Socket:
        run_id = None
        try:
            wire = self.recipe.connection_class(**self.recipe.arguments)
            wire.send_command("INFO", "server")
            _, _, from_run_id = wire.read_response().partition(b"run_id:")
            run_id = from_run_id[:_RUN_ID_LENGTH].decode()
            self.run_id = run_id
        except redis.exceptions.NoPermissionError:
            # Without INFO, any new connection may be to a server that has restarted.
            self.run_id = os.urandom(8).hex()
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"{self._shown}: an option in the URL cannot be used, or needs another. Correct it "
                "or take it out."
            ) from None
        return Socket(wire, run_id)


_pools: SharedResources[SocketPool] = SharedResources()


def shared_sockets(url: str, timeout: float) -> Share[SocketPool]:
    return _pools.share((url, timeout), lambda: SocketPool(url, timeout))
