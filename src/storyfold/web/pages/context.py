"""One request for a page: who the reader is, what language they read, and whether a form is their own."""

import hashlib
import hmac
import re
import secrets
import time
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from storyfold.rendering.templating import FOLDER, LANGUAGES, Words, render
from storyfold.web.site import Site, address_of

_TEMPLATES = Path(__file__).with_name("templates")
_YEAR, _SIGNED_IN = 365 * 86400, 30 * 86400
_ROBOT = re.compile(r"bot\b|crawl|spider|slurp|preview|externalhit|yeti|daumoa|feedfetcher", re.I)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.desk, self.address = self.site.desk, address_of(request)
        known = self._signed("reader")
        self.is_known, self.reader = bool(known), known or secrets.token_hex(12)
        # When it runs out, and after a dash what tells it from others.
        self._session = self._signed("owner", self.site.token)
        self._until = int(self._session.partition("-")[0] or 0)
        asked = re.findall(
            r"(?:^|,)\s*([a-z]{2})\b", request.headers.get("accept-language", "").lower()
        )
        wishes = (request.query_params.get("ui"), request.cookies.get("storyfold_ui"), *asked, "en")
        self.language = next(wish for wish in wishes if wish in LANGUAGES)
        self.t = Words(self.language)

    @cached_property
    def is_owner(self) -> bool:
        """Asks the database, if there is a cookie to ask about."""
        return self._until > time.time() and self._session not in self.desk.sign_outs

    @property
    def form_key(self) -> str:
        """In every form. Another site can make a browser send the cookie, but cannot know this."""
        return self.site.signature("form", self.reader, str(self.is_owner))

    @property
    def is_person(self) -> bool:
        """Whether this may count as a vote: a reader who keeps cookies, and who asked for it."""
        headers = self.request.headers
        ahead = (
            "prefetch" in headers.get("sec-purpose", headers.get("purpose", ""))
            or "is_head" in self.request.scope
        )
        return self.is_known and not (
            ahead or self.is_foreign or _ROBOT.search(headers.get("user-agent", ""))
        )

    @property
    def is_foreign(self) -> bool:
        return self.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")

    def here(self, path: str | None = None, **changes: Any) -> str:
        """This page's address within the site, or another's, with some parameters changed."""
        given = {**self.request.query_params, "ui": None, "page": None, **changes}
        query = urlencode({name: value for name, value in given.items() if value})
        return f"{path or self.request.url.path}?{query}".rstrip("?")

    def page(self, template: str, status: int = 200, **context: Any) -> Response:
        shared = {
            "visit": self,
            "base": self.site.base,
            "site": self.site.options,
            "languages": LANGUAGES,
        }
        html = render(
            _TEMPLATES / template,
            self.language,
            **shared,
            style=_style_version(),
            status=status,
            **context,
        )
        response = HTMLResponse(
            html.encode(errors="replace"), status, {"Cache-Control": "private, no-cache"}
        )
        # A request from another site carries no cookie; a new one would replace the reader's own.
        if self.request.method == "GET":
            self._set(response, "reader", self._sign("reader", self.reader), _YEAR)
        if "ui" in self.request.query_params:
            self._set(response, "ui", self.language, _YEAR)
        return response

    def go(self, path: str) -> Response:
        """To a page of this site, and never to another, whatever `path` says."""
        own = re.fullmatch(r"/(?![/\\])[!-~]*", path)
        return RedirectResponse(self.site.base + (path if own else "/"), 303)

    def sign_in(self, response: Response) -> None:
        """A new token signs everyone out."""
        if not self.is_owner:  # a second session would leave the first with no way to end it
            session = f"{int(time.time()) + _SIGNED_IN}-{secrets.token_hex(12)}"
            self._set(response, "owner", self._sign("owner", session, self.site.token), _SIGNED_IN)

    def sign_out(self, response: Response) -> None:
        """Any copy of the cookie stops working too."""
        if self.is_owner:
            self.desk.sign_outs.add(self._session, self._until)
        self._set(response, "owner", "", 0)

    def _sign(self, name: str, value: str, salt: str = "") -> str:
        return f"{value}.{self.site.signature(name, value, salt)}"

    def _signed(self, name: str, salt: str = "") -> str:
        cookie = self.request.cookies.get(f"storyfold_{name}", "")
        value = cookie.partition(".")[0]
        return value if _same(cookie, self._sign(name, value, salt)) else ""

    def _set(self, response: Response, name: str, value: str, seconds: int) -> None:
        secure = self.site.url(self.request, "").startswith("https:")
        response.set_cookie(
            f"storyfold_{name}",
            value,
            seconds,
            path=self.site.base or "/",
            secure=secure,
            httponly=True,
            samesite="lax",
        )


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))


@cache
def _style_version() -> str:
    return hashlib.sha256((FOLDER / "static" / "style.css").read_bytes()).hexdigest()[:8]


async def _visit(request: Request) -> Visit:
    return Visit(request)


def _posted(request: Request, form_key: Annotated[str, Form()] = "") -> Visit:
    visit = Visit(request)
    if visit.is_foreign or not visit.is_known or not _same(form_key, visit.form_key):
        raise HTTPException(403, visit.t("stale_form"))
    return visit


async def _by_owner(visit: Annotated[Visit, Depends(_posted)]) -> Visit:
    if not visit.is_owner:
        raise HTTPException(403, visit.t("owner_only"))
    return visit


Viewing = Annotated[Visit, Depends(_visit)]
Posting = Annotated[Visit, Depends(_posted)]
Owning = Annotated[Visit, Depends(_by_owner)]
