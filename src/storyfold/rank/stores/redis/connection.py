"""Connections to Redis, and the board's one script.

Connections are kept here rather than in redis-py's pool, whose checks cost as much as a vote, and
so that a restart of the server is seen before anything is written to it. That also rules out
`register_script`, which would reconnect and run the script on a server that nobody has checked.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import redis

from storyfold.errors import InputError, StoreError, without_secrets
from storyfold.rank.stores.redis.urls import connection_recipe

Argument: TypeAlias = str | bytes | float

# Each part uses the locals of those before it.
_SCRIPT_PARTS = (
    "formulas.lua",
    "items.lua",
    "rows.lua",
    "merging.lua",
    "apply_changes.lua",
    "calls.lua",
    "reading_calls.lua",
    "leased_calls.lua",
)
_SCRIPT = b"\n".join(
    (Path(__file__).with_name("script") / part).read_bytes() for part in _SCRIPT_PARTS
)
_SCRIPT_SHA = hashlib.sha1(_SCRIPT).hexdigest()
_RUN_ID_LENGTH = 40


class BoardNotReadyError(Exception):
    """The board is missing, busy or behind, or the server is another than was last checked."""


class RedisConnection:
    """Sends one board's requests to Redis, on as many sockets as threads use at once.

    Attributes:
        shown: The URL without its secrets.
        key: The board's own key, which its others start with.
        run_id: Of the server that was last connected to. It changes whenever that restarts.
    """

    def __init__(self, url: str, key: str, timeout: float) -> None:
        self.shown = without_secrets(url)
        self.key = key
        self.run_id: str | None = None
        script_start: list[Argument] = ["EVALSHA", _SCRIPT_SHA, 1, key]
        self._script_start = _bulk_strings(script_start)
        self._script_start_length = len(script_start)
        self._idle: list[Any] = []  # redis-py's connections, whose methods are untyped
        self._process = os.getpid()
        self._recipe = connection_recipe(url, timeout)

    def script(self, call: str, *arguments: Argument, only_on: str | None = None) -> Any:
        """Run one of the script's calls; with `only_on`, only on the server of that run id."""
        length = self._script_start_length + 1 + len(arguments)
        request = b"*%d\r\n%b%b" % (length, self._script_start, _bulk_strings((call, *arguments)))
        # All calls but this one are safe to repeat.
        return self._send(request, only_on, retry=call != "fill")

    def command(self, *arguments: Argument) -> Any:
        request = b"*%d\r\n%b" % (len(arguments), _bulk_strings(arguments))
        return self._send(request, only_on=None, retry=True)

    def close(self) -> None:
        idle, self._idle = self._idle, []
        # A forked child must not shut down the sockets that it shares with its parent.
        if self._process == os.getpid():
            for socket in idle:
                socket.disconnect()

    def _send(self, request: bytes, only_on: str | None, *, retry: bool) -> Any:
        """With `retry`, a request that meets a dead connection is sent once more."""
        try:
            socket = self._free_socket()
            if only_on is not None and only_on != self.run_id:
                self._idle.append(socket)
                raise BoardNotReadyError
            reply = _exchange(socket, request)
        except redis.ResponseError as error:
            if str(error).startswith(("UNREADY", "UNLEASED")):
                self._idle.append(socket)
                raise BoardNotReadyError from None
            if str(error).startswith("NEWER"):
                raise StoreError(
                    f"{self.shown}: written by a newer Storyfold. Upgrade Storyfold to open it."
                ) from None
            raise StoreError(
                f"{self.shown}: Redis refused ({error}). Check its memory and that it is a "
                "writable Redis 6.2 or later."
            ) from error
        except (redis.RedisError, OSError) as error:
            self.close()
            if retry and not isinstance(error, redis.TimeoutError):
                return self._send(request, only_on, retry=False)
            raise self._unreachable(error) from error
        self._idle.append(socket)
        return reply

    def _unreachable(self, error: Exception) -> StoreError:
        checks = "Check that Redis runs"
        if self._recipe.connection_class is redis.SSLConnection:
            checks += ", that it offers TLS, that its certificate fits ssl_ca_certs and the host,"
        cause = str(error).rstrip(".")
        return StoreError(f"{self.shown}: {cause}. {checks} and that the URL is right.")

    def _free_socket(self) -> Any:
        if self._process != os.getpid():
            self._idle = []
            self._process = os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_socket()

    def _new_socket(self) -> Any:
        try:
            socket = self._recipe.connection_class(**self._recipe.arguments)
            socket.send_command("INFO", "server")
            _, _, from_run_id = socket.read_response().partition(b"run_id:")
            self.run_id = from_run_id[:_RUN_ID_LENGTH].decode()
        except redis.exceptions.NoPermissionError:
            # Without INFO, any new connection may be to a server that has restarted.
            self.run_id = os.urandom(8).hex()
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"{self.shown}: an option in the URL cannot be used, or needs another. Correct it "
                "or take it out."
            ) from None
        return socket


def _exchange(socket: Any, request: bytes) -> Any:
    """Send a request and read its reply, loading the script if the server lacks it."""
    socket.send_packed_command([request], check_health=False)
    try:
        return socket.read_response()
    except redis.exceptions.NoScriptError:
        socket.send_command("SCRIPT", "LOAD", _SCRIPT)
        socket.read_response()
        socket.send_packed_command([request], check_health=False)
        return socket.read_response()


def _bulk_strings(arguments: Iterable[Argument]) -> bytes:
    """The arguments in Redis' protocol."""
    parts = []
    for argument in arguments:
        data = argument if type(argument) is bytes else str(argument).encode()
        parts.append(b"$%d\r\n%b\r\n" % (len(data), data))
    return b"".join(parts)
