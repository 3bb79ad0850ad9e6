"""Requests that may take long wait in queues of their own, so that a reader always finds a thread."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import nullcontext

from anyio.to_thread import current_default_thread_limiter
from fastapi import Request

# These need no token and keep a processor busy. More at once would only slow every page.
_COMPUTING_PATHS = ("/api/v1/group", "/api/v1/dedupe")
_SEARCHING_PATH = re.compile(r"(/api/v1)?/search|/watches(/.*)?|/api/v1/(watches/.+/.+|coverage)")
_FEED_PATHS = ("/feed.atom", "/feed.json")
# Threads for each kind of request.
_READING = 40
_WRITING = 40
_SEARCHING = 4
_COMPUTING = 2


def reserve_threads() -> None:
    """Call it in the server's event loop."""
    current_default_thread_limiter().total_tokens = _READING + _WRITING + _SEARCHING + _COMPUTING


class SlowRequestQueues:
    """A dependency of every route. It runs once the body is read, so a slow upload holds no place."""

    def __init__(self) -> None:
        self._writing = asyncio.Semaphore(_WRITING)
        self._searching = asyncio.Semaphore(_SEARCHING)
        self._computing = asyncio.Semaphore(_COMPUTING)

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        async with self._queue_for(request) or nullcontext():
            yield

    def _queue_for(self, request: Request) -> asyncio.Semaphore | None:
        if request.method == "GET":
            return self._searching if _is_search(request) else None
        return self._computing if request.scope["path"] in _COMPUTING_PATHS else self._writing


def _is_search(request: Request) -> bool:
    path = request.scope["path"]
    if path in _FEED_PATHS:
        return bool(request.query_params.get("q"))
    return _SEARCHING_PATH.fullmatch(path) is not None
