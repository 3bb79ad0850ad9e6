"""The lists that everyone asks for, kept until this process changes something, or for a second."""

import asyncio
import hashlib
import time
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from weakref import WeakValueDictionary

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyfold.newsroom.storage.database import Record

CACHED = ("/api/v1/stories", "/feed.atom", "/feed.json")
_ASK_AGAIN = (b"cache-control", b"no-cache")
_SECONDS, _MOST = 1.0, 256


class _Answer(NamedTuple):
    changes: int
    made: float
    messages: list[Message]


class Cache:
    def __init__(self, app: ASGIApp, record: Record) -> None:
        self._app, self._record = app, record
        self._answers: dict[object, _Answer] = {}
        self._making: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # What the token's holder sees, such as hidden stories, is never kept.
        if (
            scope.get("method") != "GET"
            or scope["path"] not in CACHED
            or (scope.get("has_token") and b"hidden" in unquote_to_bytes(scope["query_string"]))
        ):
            return await self._app(scope, receive, send)
        key = (scope["path"], scope["query_string"], dict(scope["headers"]).get(b"host"))
        changes = self._record.changes
        if not (messages := self._kept(key, changes)):
            # So that a crowd has it made once.
            async with self._making.setdefault(key, asyncio.Lock()):
                messages = self._kept(key, changes) or await self._made(key, scope, receive)
        tag = dict(messages[0]["headers"]).get(b"etag")
        if tag and tag in dict(scope["headers"]).get(b"if-none-match", b""):
            messages = [
                {**messages[0], "status": 304, "headers": [(b"etag", tag), _ASK_AGAIN]},
                {**messages[1], "body": b""},
            ]
        for message in messages:
            await send(message)
        return None

    def _kept(self, key: object, changes: int) -> list[Message] | None:
        answer = self._answers.get(key)
        return (
            answer.messages
            if answer and answer.changes >= changes and time.monotonic() < answer.made + _SECONDS
            else None
        )

    async def _made(self, key: object, scope: Scope, receive: Receive) -> list[Message]:
        answer = _Answer(self._record.changes, time.monotonic(), [])

        async def keep(message: Message) -> None:
            answer.messages.append(message)

        await self._app(scope, receive, keep)
        if len(self._answers) >= _MOST:
            self._answers.clear()
        if answer.messages[0]["status"] == 200:
            tag = hashlib.sha256(answer.messages[1]["body"]).hexdigest()[:16]
            answer.messages[0]["headers"] += [(b"etag", f'"{tag}"'.encode()), _ASK_AGAIN]
            self._answers[key] = answer
        return answer.messages
