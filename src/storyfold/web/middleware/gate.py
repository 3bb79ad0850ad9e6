"""What every request passes: limits on rate and size, the token, safety headers and counting."""

import logging
import time

from fastapi import HTTPException
from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyfold.web.middleware.cache import CACHED
from storyfold.web.rate_limits import network_of
from storyfold.web.site import COST_OF_WRONG_TOKEN, MOST_ANONYMOUS_BYTES, MOST_BYTES, Site, too_many

_log = logging.getLogger("storyfold")
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_FREE = ("/healthz", "/static/")


class Gate:
    def __init__(self, app: ASGIApp, site: Site, registry: CollectorRegistry) -> None:
        self._app, self._site, self._hinted = app, site, False
        self._requests = Counter(
            "storyfold_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram("storyfold_request_seconds", "Time to answer.", registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["method"] == "HEAD":  # the server drops the body
            scope = {**scope, "method": "GET", "is_head": True}
        started, received = time.perf_counter(), 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > _most_bytes(scope):
                raise _too_large()
            return message

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_HEADERS]}
                route = (
                    scope["path"]
                    if scope["path"] in CACHED
                    else getattr(scope.get("route"), "path", "")
                )
                self._requests.labels(route, message["status"]).inc()
                self._seconds.observe(time.perf_counter() - started)
            await send(message)

        if refusal := self._refusal(scope):
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await answer(scope, receive, guarded)
        return await self._app(scope, counted, guarded)

    def _refusal(self, scope: Scope) -> HTTPException | None:
        site, headers = self._site, dict(scope["headers"])
        address = network_of(scope["client"][0] if scope.get("client") else "")
        if (
            b"x-forwarded-for" in headers
            and not self._hinted
            and scope["client"]
            and scope["client"][1]
        ):
            self._hinted = True
            _log.warning(
                "A request came through a proxy that is not trusted, so its readers share one "
                "address. See --proxy."
            )
        scheme, _, given = (
            headers.get(b"authorization", b"").decode(errors="replace").partition(" ")
        )
        if scheme.lower() == "bearer":
            # The wait comes before the comparison, or a guesser would learn from each refusal.
            if seconds := site.throttle.wait(("token", address), COST_OF_WRONG_TOKEN, spend=False):
                return too_many(seconds)
            scope["has_token"] = site.is_token(given.strip())
            site.throttle.wait(("token", address), COST_OF_WRONG_TOKEN * (not scope["has_token"]))
        length = headers.get(b"content-length", b"0")
        if length.isdigit() and int(length) > _most_bytes(scope):
            return _too_large()
        # The cache charges for a miss.
        if scope["path"].startswith(_FREE) or scope["path"] in CACHED:
            return None
        seconds = (site.token_throttle if scope.get("has_token") else site.throttle).wait(
            address, 1
        )
        return too_many(seconds) if seconds else None


def _most_bytes(scope: Scope) -> int:
    return MOST_BYTES if scope.get("has_token") else MOST_ANONYMOUS_BYTES


def _too_large() -> HTTPException:
    return HTTPException(
        413,
        f"A request may have {MOST_BYTES >> 20} MB, or {MOST_ANONYMOUS_BYTES >> 20} MB without "
        "the token. Send it in parts.",
    )
