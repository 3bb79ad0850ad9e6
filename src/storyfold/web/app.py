"""The web application, put together."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry, ProcessCollector
from starlette.exceptions import HTTPException

from storyfold.errors import InputError, NotFoundError, StoreError
from storyfold.rendering.templating import FOLDER
from storyfold.tables.table import dumps
from storyfold.web.api import articles, batch, boards, feeds, health, stories, syndication
from storyfold.web.api.conventions import ERRORS
from storyfold.web.middleware.cache import Cache
from storyfold.web.middleware.gate import Gate
from storyfold.web.middleware.lanes import Lanes, reserve_threads
from storyfold.web.pages import api_docs, owner, reading, voting
from storyfold.web.pages.context import Visit
from storyfold.web.site import Site

_log = logging.getLogger("storyfold")


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        reserve_threads()
        if not site.options.boards_only:
            site.desk.grouper.start()
            site.poller.start()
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
        dependencies=[Depends(Lanes())],
    )
    app.state.site, app.state.registry = site, CollectorRegistry()
    app.state.registry.register(health.Gauges(site))
    ProcessCollector(registry=app.state.registry)
    for part in [boards] if site.options.boards_only else [articles, stories, boards, feeds, batch]:
        app.include_router(part.router, prefix="/api/v1", responses=ERRORS)
    app.include_router(health.router)
    if not site.options.boards_only:
        app.include_router(syndication.router, responses=ERRORS)
    for part in [api_docs] if site.options.boards_only else [api_docs, reading, voting, owner]:
        app.include_router(part.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    for kind in (HTTPException, RequestValidationError, InputError, StoreError):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Cache, record=site.desk.record)
    app.add_middleware(Gate, site=site, registry=app.state.registry)
    return app


def _refused(request: Request, error: Exception) -> Response:
    status, message, headers = 404 if isinstance(error, NotFoundError) else 422, str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        # Of the two readings of "one or a list", the one that got further says more.
        first = max(error.errors(), key=lambda each: len(each["loc"]))
        message = f"{'.'.join(str(part) for part in first['loc'] if '[' not in str(part))}: {first['msg']}."
    elif isinstance(error, StoreError):
        _log.error("%s", error)  # it names the database, which is not for everyone
        status = 503
        message = "The database or Redis is away, busy or full. Nothing is lost by trying again."
        headers = {"Retry-After": "2"}
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith(
        "/api/"
    ):
        page = Visit(request).page("problem.html", status=status, message=message)
        page.headers.update(headers or {})
        return page
    return Response(
        dumps({"detail": message}).encode(errors="backslashreplace"),
        status,
        headers,
        "application/json",
    )
