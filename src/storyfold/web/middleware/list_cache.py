"""The lists that everyone asks for, kept until this process changes something, or for a second."""

import asyncio
import hashlib
import re
import time
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from weakref import WeakValueDictionary

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyfold.newsroom import InternalNewsroom

CACHED = ("/api/v1/stories", "/feed.atom", "/feed.json")
# These get an ETag but are not kept: they are many, and editing a watch is not counted as a change.
_OTHER_FEED = re.compile(r"/(watches/|storylines/t)[0-9]+/feed\.(atom|json)")
_ASK_AGAIN = (b"cache-control", b"no-cache")
_SECONDS = 1.0
_MOST_ANSWERS = 256


class _Address(NamedTuple):
    path: str
    query: bytes
    host: bytes | None
    has_token: bool  # with it, a search reads further back


class _Answer(NamedTuple):
    start: Message  # the status and the headers
    body: Message
    etag: bytes | None  # None for an error, which is not kept
    change_count: int  # the newsroom's, just before the answer was made
    made_at: float


class ListCache:
    def __init__(self, app: ASGIApp, newsroom: InternalNewsroom) -> None:
        self._app = app
        self._newsroom = newsroom
        self._answers: dict[_Address, _Answer] = {}
        self._making: WeakValueDictionary[_Address, asyncio.Lock] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if _may_be_kept(scope):
            answer = await self._kept_or_made(scope, receive)
        elif scope.get("method") == "GET" and _OTHER_FEED.fullmatch(scope["path"]):
            answer = await self._make(scope, receive)
        else:
            await self._app(scope, receive, send)
            return
        headers = dict(scope["headers"])
        if answer.etag and answer.etag in headers.get(b"if-none-match", b""):
            tagged = [(b"etag", answer.etag), _ASK_AGAIN]
            await send({**answer.start, "status": 304, "headers": tagged})
            await send({**answer.body, "body": b""})
        else:
            await send(answer.start)
            await send(answer.body)

    async def _kept_or_made(self, scope: Scope, receive: Receive) -> _Answer:
        host = dict(scope["headers"]).get(b"host")
        address = _Address(scope["path"], scope["query_string"], host, bool(scope.get("has_token")))
        change_count = self._newsroom.change_count
        if answer := self._kept(address, change_count):
            return answer
        async with self._making.setdefault(address, asyncio.Lock()):  # once, for a crowd
            if answer := self._kept(address, change_count):
                return answer
            answer = await self._make(scope, receive)
            if answer.etag:
                if len(self._answers) >= _MOST_ANSWERS:
                    self._answers.clear()
                self._answers[address] = answer
            return answer

    def _kept(self, address: _Address, change_count: int) -> _Answer | None:
        answer = self._answers.get(address)
        if not answer or answer.change_count < change_count:
            return None
        return answer if time.monotonic() < answer.made_at + _SECONDS else None

    async def _make(self, scope: Scope, receive: Receive) -> _Answer:
        change_count = self._newsroom.change_count
        made_at = time.monotonic()
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, keep)
        start, body = messages  # none of these routes streams
        if start["status"] != 200:
            return _Answer(start, body, None, change_count, made_at)
        etag = f'"{hashlib.sha256(body["body"]).hexdigest()[:16]}"'.encode()
        start["headers"] += [(b"etag", etag), _ASK_AGAIN]
        return _Answer(start, body, etag, change_count, made_at)


def _may_be_kept(scope: Scope) -> bool:
    """What only the token's holder sees, such as hidden stories, never is."""
    if scope.get("method") != "GET" or scope["path"] not in CACHED:
        return False
    return not (scope.get("has_token") and b"hidden" in unquote_to_bytes(scope["query_string"]))
