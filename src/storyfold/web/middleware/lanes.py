"""Requests that may take long queue in lanes of their own, so that a reader always finds a thread."""

import asyncio
from collections.abc import AsyncIterator

from anyio.to_thread import current_default_thread_limiter
from fastapi import Request

_READERS, _WRITERS = 40, 40
# These need no token and keep a processor busy. More at once would only slow every page.
_COMPUTING, _COMPUTERS = ("/api/v1/group", "/api/v1/dedupe"), 2


def reserve_threads() -> None:
    """Call it in the server's event loop."""
    current_default_thread_limiter().total_tokens = _READERS + _WRITERS + _COMPUTERS


class Lanes:
    """A dependency of every route. It runs once the body is read, so a slow upload holds no place."""

    def __init__(self) -> None:
        self._writers = asyncio.Semaphore(_WRITERS)
        self._computers = asyncio.Semaphore(_COMPUTERS)

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        if request.method == "GET":
            yield
            return
        async with self._computers if request.scope["path"] in _COMPUTING else self._writers:
            yield
