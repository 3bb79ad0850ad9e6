"""Connections to Redis, and the board's one script.

Connections are kept here rather than in redis-py's pool, whose checks cost as much as a vote, and
so that a restart of the server is seen before anything is written to it.
"""

import hashlib
import os
from pathlib import Path
from typing import Any

import redis

from storyfold.errors import InputError, StoreError, without_secrets
from storyfold.rank.stores.redis.urls import connection_arguments

_SCRIPT = b"\n".join(
    (Path(__file__).with_name("script") / f"{part}.lua").read_bytes()
    for part in ("formulas", "items", "apply_changes", "calls")
)
_SHA = hashlib.sha1(_SCRIPT).hexdigest().encode()


class Unready(Exception):
    """The board is missing, busy or behind, or the server is another than was last checked."""


class Link:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        self.shown, self.key = without_secrets(url), key
        self.server: str | None = None  # changes whenever the server restarts
        self._start = b"$7\r\nEVALSHA\r\n" + _bulk(_SHA) + _bulk(b"1") + _bulk(key.encode())
        self._idle: list[Any] = []
        self._process = os.getpid()
        self._kind, self._arguments = connection_arguments(url, timeout)

    def script(self, *arguments: Any, server: str | None = None) -> Any:
        """Run the board's script; if `server` is given, only on that run of the server."""
        parts = (_bulk(a if type(a) is bytes else str(a).encode()) for a in arguments)
        return self._ask(
            b"*%d\r\n%b%b" % (len(arguments) + 4, self._start, b"".join(parts)),
            server,
            again=arguments[0] != "fill",
        )

    def command(self, *arguments: Any) -> Any:
        return self._ask(
            b"*%d\r\n%b" % (len(arguments), b"".join(_bulk(str(a).encode()) for a in arguments))
        )

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle if self._process == os.getpid() else ():
            connection.disconnect()

    def _ask(self, request: bytes, server: str | None = None, *, again: bool = True) -> Any:
        """A request that meets a dead connection is sent once more. All but "fill" are safe to repeat."""
        try:
            connection = self._connection()
            if server is not None and server != self.server:
                self._idle.append(connection)
                raise Unready
            connection.send_packed_command([request], check_health=False)
            try:
                reply = connection.read_response()
            except redis.exceptions.NoScriptError:
                connection.send_command("SCRIPT", "LOAD", _SCRIPT)
                connection.read_response()
                connection.send_packed_command([request], check_health=False)
                reply = connection.read_response()
        except redis.ResponseError as error:
            if str(error).startswith(("UNREADY", "UNLEASED")):
                self._idle.append(connection)
                raise Unready from None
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
            if again and not isinstance(error, redis.TimeoutError):
                return self._ask(request, server, again=False)
            tls = ", that it offers TLS, that its certificate fits ssl_ca_certs and the host,"
            raise StoreError(
                f"{self.shown}: {str(error).rstrip('.')}. Check that Redis runs"
                f"{tls if self._kind is redis.SSLConnection else ''} and that the URL is right."
            ) from error
        self._idle.append(connection)
        return reply

    def _connection(self) -> Any:
        if self._process != os.getpid():
            self._idle, self._process = [], os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_connection()

    def _new_connection(self) -> Any:
        try:
            connection = self._kind(**self._arguments)
            connection.send_command("INFO", "server")
            self.server = connection.read_response().partition(b"run_id:")[2][:40].decode()
        except redis.exceptions.NoPermissionError:
            self.server = os.urandom(8).hex()
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"{self.shown}: an option in the URL cannot be used, or needs another. Correct it "
                "or take it out."
            ) from None
        return connection


def _bulk(value: bytes) -> bytes:
    return b"$%d\r\n%b\r\n" % (len(value), value)
