"""One request for a page: who the reader is, what language they read, and whether a form is their own."""

import hashlib
import re
import secrets
import time
from datetime import UTC, tzinfo
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from storyfold.newsroom import InternalNewsroom, Mutes, StorylineCard
from storyfold.rendering.templating import LANGUAGES, STATIC, Words, render
from storyfold.web.pages.cookies import A_YEAR, Cookies, is_same_secret
from storyfold.web.pages.notices import Notice, clear_notice, leave_notice, waiting_notice
from storyfold.web.pages.preferences import Preferences, zone_names
from storyfold.web.pages.times import Times
from storyfold.web.site import Site

_TEMPLATES = Path(__file__).with_name("templates")
_OWNER_IS_SIGNED_IN = 30 * 86400  # seconds

_ROBOT = re.compile(r"bot\b|crawl|spider|slurp|preview|externalhit|yeti|daumoa|feedfetcher", re.I)
_FOR_ONE_PAGE = ("ui", "page", "hold", "at")  # parameters that its links do not keep
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class PageError(HTTPException):
    """A refusal that has words of its own for readers."""

    def __init__(self, status: int, key: str, message: str) -> None:
        super().__init__(status, message)
        self.key = key


class PageContext:
    """Templates have it as `context`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.newsroom: InternalNewsroom = self.site.newsroom
        self.cookies = Cookies(self.site, request)
        known_reader = self.cookies.get_signed("reader")
        self.is_known = bool(known_reader)
        self.reader = known_reader or secrets.token_hex(12)
        # When it runs out, and after a dash what tells it from others. A new token ends them all.
        self._session = self.cookies.get_signed("owner", salt=self.site.token.text)
        self.language = next((wish for wish in self._wished_languages() if wish in LANGUAGES), "en")
        self.words = Words(self.language)
        self.preferences = Preferences.read(self.cookies)

    @cached_property
    def mutes(self) -> Mutes:
        return self.newsroom.mutes(self.reader) if self.is_known else Mutes()

    @cached_property
    def followed(self) -> dict[str, StorylineCard]:
        """By id, the storyline with the latest article first."""
        cards = self.newsroom.followed(self.reader) if self.is_known else []
        return {card.id: card for card in cards}

    @cached_property
    def preferred_languages(self) -> tuple[str, ...]:
        """The best first. An event that is told in several is shown in the first of them."""
        wishes = [*self._wished_languages(), *self.preferences.languages, "en"]
        return tuple(dict.fromkeys(filter(None, wishes)))

    @cached_property
    def has_watches(self) -> bool:
        return self.newsroom.has_watches()

    @property
    def zone_name(self) -> str:
        """The chosen zone, or else the one that the page's script found. Empty if neither is known."""
        of_browser = self.cookies.get("browser_zone")
        return self.preferences.zone or (of_browser if of_browser in zone_names() else "")

    @property
    def zone(self) -> tzinfo:
        """In which days are counted: the reader's, or else the server's."""
        if self.zone_name:
            return ZoneInfo(self.zone_name)
        return self.newsroom.now().astimezone().tzinfo or UTC

    @property
    def has_owners_cookie(self) -> bool:
        """Enough to offer a link, but not to allow anything."""
        return self._session_ends > time.time()

    @cached_property
    def is_owner(self) -> bool:
        """Asks the database, if there is a cookie to ask about."""
        return self.has_owners_cookie and not self.newsroom.is_signed_out(self._session)

    @cached_property
    def form_key(self) -> str:
        """In every form. Another site can make a browser send the cookie, but cannot know this."""
        return self.site.signature("form", self.reader, str(self.is_owner))

    @property
    def is_seen(self) -> bool:
        """Whether anyone will look at the answer, as they may not at one that is fetched ahead."""
        headers = self.request.headers
        is_prefetch = "prefetch" in headers.get("sec-purpose", headers.get("purpose", ""))
        return not is_prefetch and "is_head" not in self.request.scope

    @property
    def is_person(self) -> bool:
        """Whether this may count as a vote: a reader who keeps cookies, and who asked for it."""
        is_robot = _ROBOT.search(self.request.headers.get("user-agent", "")) is not None
        return self.is_known and self.is_seen and not self.is_foreign and not is_robot

    @property
    def is_foreign(self) -> bool:
        """Whether another site's page made the request."""
        return self.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")

    def link(self, path: str | None = None, **changes: object) -> str:
        """This page's address within the site, or another's, with some parameters changed."""
        parameters = self.request.query_params
        own = {name: list(filter(None, parameters.getlist(name))) for name in parameters}
        given = {**own, **dict.fromkeys(_FOR_ONE_PAGE), **changes}
        query = urlencode({name: value for name, value in given.items() if value}, doseq=True)
        return f"{_within_site(path or self.request.url.path)}?{query}".rstrip("?")

    def render(self, template: str, status: int = 200, **values: object) -> Response:
        is_view = self.request.method == "GET"
        notice = (
            waiting_notice(self.cookies) if is_view and status == 200 and self.is_seen else None
        )
        html = render(
            _TEMPLATES / template,
            self.language,
            context=self,
            base=self.site.base,
            site=self.site.options,
            languages=LANGUAGES,
            static_version=_static_version(),
            times=Times(self.words, self.preferences.zone, self.newsroom.now()),
            notice=notice,
            status=status,
            **values,
        )
        headers = {"Cache-Control": "private, no-cache"}
        response = HTMLResponse(html.encode(errors="replace"), status, headers)
        # A form from another site carries no cookie; a new one would replace the reader's own.
        if is_view:
            self.cookies.set_signed(response, "reader", self.reader, A_YEAR)
            self.preferences.write(self.cookies, response)  # for another year
        if notice:
            clear_notice(self.cookies, response)
        if "ui" in self.request.query_params:
            self.cookies.set(response, "ui", self.language, A_YEAR)
        return response

    def redirect(self, path: str, notice: Notice | None = None) -> Response:
        """To a page of this site, and never to another, whatever `path` says."""
        response = RedirectResponse(self.site.base + _within_site(path), 303)
        if notice:
            leave_notice(self.cookies, response, notice)
        return response

    def refusal(self, status: int, key: str) -> PageError:
        return PageError(status, key, self.words(key))

    def sign_in(self, response: Response) -> None:
        if self.is_owner:  # a second session would leave the first with no way to end it
            return
        session = f"{int(time.time()) + _OWNER_IS_SIGNED_IN}-{secrets.token_hex(12)}"
        self.cookies.set_signed(
            response, "owner", session, _OWNER_IS_SIGNED_IN, salt=self.site.token.text
        )

    def sign_out(self, response: Response) -> None:
        """Any copy of the cookie stops working too."""
        if self.is_owner:
            self.newsroom.sign_out(self._session, until=self._session_ends)
        self.cookies.set(response, "owner", "", seconds=0)

    @property
    def _session_ends(self) -> int:
        seconds, _, _ = self._session.partition("-")
        return int(seconds or 0)

    def _wished_languages(self) -> list[str]:
        """By the link, then by an earlier choice, and then by the browser's settings."""
        accepted = self.request.headers.get("accept-language", "").lower()
        return [
            self.request.query_params.get("ui", ""),
            self.cookies.get("ui"),
            *re.findall(r"(?:^|,)\s*([a-z]{2})\b", accepted),
        ]


def _within_site(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


@cache
def _static_version() -> str:
    contents = b"".join(file.read_bytes() for file in sorted(STATIC.iterdir()))
    return hashlib.sha256(contents).hexdigest()[:8]


async def _for_view(request: Request) -> PageContext:
    return PageContext(request)


def _for_form(
    context: Annotated[PageContext, Depends(_for_view)], form_key: Annotated[str, Form()] = ""
) -> PageContext:
    if context.is_foreign or not context.is_known or not is_same_secret(form_key, context.form_key):
        raise context.refusal(403, "stale_form")
    return context


def _for_owners_view(context: Annotated[PageContext, Depends(_for_view)]) -> PageContext:
    if not context.is_owner:
        raise context.refusal(403, "owner_only")
    return context


def _for_owners_form(
    context: Annotated[PageContext, Depends(_for_view)], form_key: Annotated[str, Form()] = ""
) -> PageContext:
    _for_owners_view(context)  # first, or a sign-in that ran out would blame the form
    return _for_form(context, form_key)


# A route takes one of these. Those for forms refuse one that is not this reader's own.
ViewContext = Annotated[PageContext, Depends(_for_view)]
FormContext = Annotated[PageContext, Depends(_for_form)]
OwnerViewContext = Annotated[PageContext, Depends(_for_owners_view)]
OwnerFormContext = Annotated[PageContext, Depends(_for_owners_form)]
FormText = Annotated[str, Form()]
