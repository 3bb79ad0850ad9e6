"""Requests that may take long wait in queues of their own, so that a reader always finds a thread."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from weakref import WeakValueDictionary

from anyio.to_thread import current_default_thread_limiter
from fastapi import Request

from storyfold.web.rate_limits import address_of

# These need no token and keep a processor busy. More at once would only slow every page.
_COMPUTING_PATHS = ("/api/v1/group", "/api/v1/dedupe")
_SEARCHING_PATH = re.compile(
    r"(?s)(/api/v1)?/search|/watches(/.*)?|/api/v1/(watches/.+/.+|coverage|boards/[^/]+/rank)"
)
# A POST that only reads, and so must not wait behind those that write.
_SCORES_PATH = re.compile(r"/api/v1/boards/[^/]+/scores")
_FEED_PATHS = ("/feed.atom", "/feed.json")
# Threads for each kind of request.
_READING = 40
_WRITING = 40
_SEARCHING = 4
_SEARCHING_FROM_ADDRESS = 2  # of those, so that one visitor cannot fill the queue
_COMPUTING = 2


def reserve_threads() -> None:
    """Call it in the server's event loop."""
    current_default_thread_limiter().total_tokens = _READING + _WRITING + _SEARCHING + _COMPUTING


class SlowRequestQueues:
    """A dependency of every route. It holds a place from when the body is read until the answer is made.

    So neither a slow upload nor a slow reader holds one.
    """

    def __init__(self) -> None:
        self._writing = asyncio.Semaphore(_WRITING)
        self._searching = asyncio.Semaphore(_SEARCHING)
        self._computing = asyncio.Semaphore(_COMPUTING)
        self._of_address: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, request: Request) -> AsyncIterator[None]:
        async with AsyncExitStack() as places:
            for queue in self._queues_for(request):
                await places.enter_async_context(queue)
            yield

    def _queues_for(self, request: Request) -> list[asyncio.Semaphore]:
        if request.method != "GET" and not _SCORES_PATH.fullmatch(request.scope["path"]):
            return [self._computing if request.scope["path"] in _COMPUTING_PATHS else self._writing]
        if not _is_search(request):
            return []
        visitor = (address_of(request.scope), bool(request.scope.get("has_token")))
        own = self._of_address.setdefault(visitor, asyncio.Semaphore(_SEARCHING_FROM_ADDRESS))
        return [own, self._searching]


def _is_search(request: Request) -> bool:
    path = request.scope["path"]
    if path in _FEED_PATHS:
        return bool(request.query_params.get("q"))
    if path.startswith("/api/v1/boards/") and request.query_params.get("now"):
        return True  # a past time has to read the votes
    return _SEARCHING_PATH.fullmatch(path) is not None
