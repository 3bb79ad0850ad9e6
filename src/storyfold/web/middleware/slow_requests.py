"""Requests that may take long wait in queues of their own, so that a reader always finds a thread."""

import asyncio
from collections.abc import AsyncIterator

from anyio.to_thread import current_default_thread_limiter
from fastapi import Request

# These need no token and keep a processor busy. More at once would only slow every page.
_COMPUTING_PATHS = ("/api/v1/group", "/api/v1/dedupe")
# Threads for each kind of request.
_READING = 40
_WRITING = 40
_COMPUTING = 2


def reserve_threads() -> None:
    """Call it in the server's event loop."""
    current_default_thread_limiter().total_tokens = _READING + _WRITING + _COMPUTING


class SlowRequestQueues:
    """A dependency of every route. It runs once the body is read, so a slow upload holds no place."""

    def __init__(self) -> None:
        self._writing = asyncio.Semaphore(_WRITING)
        self._computing = asyncio.Semaphore(_COMPUTING)

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        if request.method == "GET":
            yield
            return
        is_computing = request.scope["path"] in _COMPUTING_PATHS
        async with self._computing if is_computing else self._writing:
            yield
