"""The web application, put together."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import NamedTuple

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry, ProcessCollector
from starlette.exceptions import HTTPException

from storyfold.errors import InputError, NotFoundError, StoreError, StoryfoldError
from storyfold.rendering.templating import STATIC
from storyfold.web.api import (
    articles,
    batch,
    boards,
    edits,
    feeds,
    health,
    stories,
    storylines,
    watches,
)
from storyfold.web.api.conventions import ERRORS, json_response
from storyfold.web.api.syndication import routes as syndication
from storyfold.web.middleware.list_cache import ListCache
from storyfold.web.middleware.request_checks import RequestChecks
from storyfold.web.middleware.slow_requests import SlowRequestQueues, reserve_threads
from storyfold.web.pages import owner, reader
from storyfold.web.pages.api_docs import page as api_docs
from storyfold.web.pages.problems import problem_page, wants_page
from storyfold.web.site import Site

_log = logging.getLogger("storyfold")
_API = (
    articles.router,
    stories.router,
    edits.router,
    storylines.router,
    watches.router,
    boards.router,
    feeds.router,
    batch.router,
)
_PAGES = (api_docs.router, *reader.ROUTERS, *owner.ROUTERS)


class _Refusal(NamedTuple):
    status: int
    message: str
    headers: Mapping[str, str] | None = None


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        reserve_threads()
        if not site.options.boards_only:
            site.newsroom.start(site.options.public_url)
        yield
        site.close()

    # FastAPI's own docs pages load their scripts from another site.
    app = FastAPI(
        title="Storyfold",
        version=version("storyfold"),
        lifespan=running,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        dependencies=[Depends(SlowRequestQueues(), scope="function")],
    )
    registry = CollectorRegistry()
    registry.register(health.NewsroomMetrics(site.newsroom))
    ProcessCollector(registry=registry)
    app.state.site = site
    app.state.registry = registry
    _add_routes(app, boards_only=site.options.boards_only)
    for kind in (HTTPException, RequestValidationError, StoryfoldError):
        app.add_exception_handler(kind, _answer_with_refusal)
    # The last one added is the first that a request passes.
    app.add_middleware(ListCache, newsroom=site.newsroom)
    app.add_middleware(RequestChecks, site=site, registry=registry, refuse=_answer_with_refusal)
    return app


def _add_routes(app: FastAPI, *, boards_only: bool) -> None:
    for router in [boards.router] if boards_only else _API:
        app.include_router(router, prefix="/api/v1", responses=ERRORS)
    app.include_router(health.router)
    if not boards_only:
        app.include_router(syndication.router, responses=ERRORS)
    for router in [api_docs.router] if boards_only else _PAGES:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))


def _answer_with_refusal(request: Request, error: Exception) -> Response:
    """As a page for a browser, and else as JSON."""
    refusal = _refusal_for(error)
    if wants_page(request):
        return problem_page(request, error, refusal.status, refusal.headers or {})
    return json_response({"detail": refusal.message}, refusal.status, refusal.headers)


def _refusal_for(error: Exception) -> _Refusal:
    if isinstance(error, HTTPException):
        return _Refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        # FastAPI leaves a body as bytes unless its Content-Type says JSON.
        if isinstance(error.body, bytes):
            message = (
                "The body was not sent as JSON. Add the header Content-Type: application/json."
            )
            return _Refusal(422, message)
        # Of the two readings of "one or a list", the one that got further says more.
        furthest = max(error.errors(), key=lambda each: len(each["loc"]))
        parts = [str(part) for part in furthest["loc"] if "[" not in str(part)]
        # An address that is sent as a field's name has its secret in it.
        place = ".".join("…" if "://" in part else part for part in parts)
        return _Refusal(422, f"{place}: {furthest['msg']}.")
    if isinstance(error, StoreError):
        _log.error("%s", error)  # it names the database, which is not for everyone
        message = "The database or Redis is away, busy or full. Nothing is lost by trying again."
        return _Refusal(503, message, {"Retry-After": "2"})
    if not isinstance(error, InputError):
        _log.error("%s", error)
        return _Refusal(503, "The server could not do this just now. Its log says why.")
    return _Refusal(404 if isinstance(error, NotFoundError) else 422, str(error))
