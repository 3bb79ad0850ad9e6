"""What every request passes: limits on rate and size, the token, safety headers and counting."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import HTTPException, Request, Response
from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from storyfold.web.middleware.list_cache import CACHED
from storyfold.web.site import MOST_ANONYMOUS_BYTES, MOST_BYTES, Site

_log = logging.getLogger("storyfold")
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_FREE = ("/healthz", "/static/")
_DURATIONS = {
    "storyfold_request_duration_seconds": "Time to answer.",
    "storyfold_request_seconds": "An older name of storyfold_request_duration_seconds.",
}


class RequestChecks:
    """It leaves `has_token` and `is_head` in the scope, for the routes."""

    def __init__(
        self,
        app: ASGIApp,
        site: Site,
        registry: CollectorRegistry,
        refuse: Callable[[Request, Exception], Response],
    ) -> None:
        self._refuse = refuse
        self._app = app
        self._site = site
        self._has_warned_of_proxy = False
        self._requests = Counter(
            "storyfold_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._durations = [
            Histogram(name, meaning, registry=registry) for name, meaning in _DURATIONS.items()
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if scope["method"] == "HEAD":  # the server drops the body
            scope = {**scope, "method": "GET", "is_head": True}
        send = self._with_headers_and_metrics(scope, send)
        try:
            self._check(scope)
        except HTTPException as refusal:
            await self._refuse(Request(scope), refusal)(scope, receive, send)
        else:
            await self._app(scope, _with_size_limit(scope, receive), send)

    def _check(self, scope: Scope) -> None:
        headers = dict(scope["headers"])
        if b"x-forwarded-for" in headers:
            self._warn_if_proxy_is_untrusted(scope)
        self._check_token(scope, headers.get(b"authorization", b""))
        length = headers.get(b"content-length", b"0")
        if length.isdigit():
            _check_size(scope, int(length))
        # A cached list's route charges, and so only a miss costs.
        if not scope["path"].startswith(_FREE) and scope["path"] not in CACHED:
            self._site.limits.charge(scope, 1)

    def _check_token(self, scope: Scope, authorization: bytes) -> None:
        scheme, _, given = authorization.decode(errors="replace").partition(" ")
        if scheme.lower() != "bearer":
            return
        # The wait comes before the comparison, or a guesser would learn from each refusal.
        self._site.limits.require_token_try(scope)
        scope["has_token"] = self._site.is_token(given.strip())
        if not scope["has_token"]:
            with suppress(HTTPException):  # it is the next try that is refused
                self._site.limits.charge_token_try(scope)

    def _warn_if_proxy_is_untrusted(self, scope: Scope) -> None:
        # The address that a trusted proxy forwards has taken the client's place, and has no port.
        _host, port = scope.get("client") or ("", 0)
        if port and not self._has_warned_of_proxy:
            self._has_warned_of_proxy = True
            _log.warning(
                "A request came through a proxy that is not trusted, so its readers share one "
                "address. See --proxy."
            )

    def _with_headers_and_metrics(self, scope: Scope, send: Send) -> Send:
        started = time.perf_counter()

        async def send_on(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *_SAFETY_HEADERS]}
                self._requests.labels(_route_of(scope), message["status"]).inc()
                seconds = time.perf_counter() - started
                for histogram in self._durations:
                    histogram.observe(seconds)
            await send(message)

        return send_on


def _route_of(scope: Scope) -> str:
    """An answer from the cache has reached no route."""
    path = scope["path"] if scope["path"] in CACHED else getattr(scope.get("route"), "path", "")
    return str(path)


def _with_size_limit(scope: Scope, receive: Receive) -> Receive:
    """For a body that does not say how long it is."""
    received = 0

    async def receive_more() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _check_size(scope, received)
        return message

    return receive_more


def _check_size(scope: Scope, size: int) -> None:
    most = MOST_BYTES if scope.get("has_token") else MOST_ANONYMOUS_BYTES
    if size > most:
        raise HTTPException(
            413,
            f"A request may have {MOST_BYTES >> 20} MB, or {MOST_ANONYMOUS_BYTES >> 20} MB without "
            "the token. Send it in parts.",
        )
