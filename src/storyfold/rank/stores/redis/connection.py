"""Connections to Redis, and the board's script.

Sockets are kept in our own pool rather than in redis-py's, whose checks cost as much as a vote, and
so that a restart of the server is seen before anything is written to it. That also rules out
`register_script`, which would reconnect and run the script on a server that nobody has checked.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import redis

from storyfold.errors import StoreError, without_secrets
from storyfold.rank.stores.redis.sockets import shared_sockets

Argument: TypeAlias = str | bytes | float


class _Script(NamedTuple):
    source: bytes
    sha: str


def _script_of(*parts: str) -> _Script:
    """Each part uses the locals of those before it."""
    folder = Path(__file__).with_name("script")
    source = b"\n".join((folder / f"{part}.lua").read_bytes() for part in parts)
    return _Script(source, hashlib.sha1(source).hexdigest())


_START_LENGTH = 4  # of a request: the command, the script, the number of keys and the key
_FOR_VOTING = ("formulas", "items", "rows", "merging", "voting")
_WHOLE_SCRIPT = _script_of(*_FOR_VOTING, "other_changes", "calls", "reading_calls", "leased_calls")
# Redis makes all of a script's functions anew on each run, which is a third of a vote's time there.
_VOTING_SCRIPT = _script_of(*_FOR_VOTING, "calls")


class BoardNotReadyError(Exception):
    """The board is missing, busy or behind, or the server is another than was last checked."""


class RedisConnection:
    """Sends one board's requests to Redis, on sockets that it shares with the other boards there.

    Attributes:
        shown: The URL without its secrets.
        key: The board's own key, which its others start with.
        sockets: The same for all boards with this URL and timeout.
    """

    def __init__(self, url: str, key: str, timeout: float) -> None:
        self.shown = without_secrets(url)
        self.key = key
        self._whole_start = _bulk_strings(["EVALSHA", _WHOLE_SCRIPT.sha, 1, key])
        self._voting_start = _bulk_strings(["EVALSHA", _VOTING_SCRIPT.sha, 1, key])
        self._share = shared_sockets(url, timeout)
        self.sockets = self._share.resource

    @property
    def run_id(self) -> str | None:
        """Of the server that was last connected to. It changes whenever that restarts."""
        return self.sockets.run_id

    def script(self, call: str, *arguments: Argument, only_on: str | None = None) -> Any:
        """Run one of the script's calls; with `only_on`, only on the server of that run id."""
        start = self._voting_start if call == "vote" else self._whole_start
        length = _START_LENGTH + 1 + len(arguments)
        request = b"*%d\r\n%b%b" % (length, start, _bulk_strings((call, *arguments)))
        # All calls but this one are safe to repeat.
        return self._send(request, only_on, retry=call != "fill")

    def command(self, *arguments: Argument) -> Any:
        request = b"*%d\r\n%b" % (len(arguments), _bulk_strings(arguments))
        return self._send(request, only_on=None, retry=True)

    def field_of_each(self, keys: Sequence[str], field: str) -> list[object]:
        """One field of many hashes, in one round trip. A key that is refused gives the error."""
        start, end = b"*3\r\n" + _bulk_strings(["HGET"]), _bulk_strings([field])
        request = b"".join(start + _bulk_strings([key]) + end for key in keys)
        exchange = partial(_exchange_many, commands=len(keys))
        replies: list[object] = self._send(request, only_on=None, retry=True, exchange=exchange)
        return replies

    def close(self) -> None:
        self._share.release()

    def _send(
        self,
        request: bytes,
        only_on: str | None,
        *,
        retry: bool,
        exchange: Callable[[Any, bytes], Any] | None = None,
        on_new_socket: bool = False,
    ) -> Any:
        """With `retry`, a request that meets a dead connection is sent once more."""
        exchange = exchange or _exchange
        try:
            socket = self.sockets.take_new() if on_new_socket else self.sockets.take()
            if only_on is not None and only_on != self.sockets.run_id_behind(socket):
                self.sockets.give_back(socket)
                raise BoardNotReadyError
            reply = exchange(socket.wire, request)
        except redis.ResponseError as error:
            if str(error).startswith(("UNREADY", "UNLEASED")):
                self.sockets.give_back(socket)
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
            self.sockets.close()
            if retry and not isinstance(error, redis.TimeoutError):
                # Another thread may have given back a socket that is just as dead.
                return self._send(
                    request, only_on, retry=False, exchange=exchange, on_new_socket=True
                )
            raise self._unreachable(error) from error
        self.sockets.give_back(socket)
        return reply

    def _unreachable(self, error: Exception) -> StoreError:
        checks = "Check that Redis runs"
        if self.sockets.recipe.connection_class is redis.SSLConnection:
            checks += ", that it offers TLS, that its certificate fits ssl_ca_certs and the host,"
        cause = str(error).rstrip(".")
        return StoreError(f"{self.shown}: {cause}. {checks} and that the URL is right.")


def _exchange(socket: Any, request: bytes) -> Any:
    """Send a request and read its reply, loading the script if the server lacks it."""
    socket.send_packed_command([request], check_health=False)
    try:
        return socket.read_response()
    except redis.exceptions.NoScriptError:
        for script in (_WHOLE_SCRIPT, _VOTING_SCRIPT):
            socket.send_command("SCRIPT", "LOAD", script.source)
            socket.read_response()
        socket.send_packed_command([request], check_health=False)
        return socket.read_response()


def _exchange_many(socket: Any, request: bytes, commands: int) -> list[object]:
    socket.send_packed_command([request], check_health=False)
    replies: list[object] = []
    for _ in range(commands):
        try:
            replies.append(socket.read_response())
        except redis.ResponseError as error:
            replies.append(error.with_traceback(None))
    return replies


def _bulk_strings(arguments: Iterable[Argument]) -> bytes:
    """The arguments in Redis' protocol."""
    parts = []
    for argument in arguments:
        data = argument if type(argument) is bytes else str(argument).encode()
        parts.append(b"$%d\r\n%b\r\n" % (len(data), data))
    return b"".join(parts)
