"""Fetching a document with manners: a few requests at a time, and a few redirects."""

import asyncio
import base64
import time
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from http.cookiejar import CookieJar, DefaultCookiePolicy
from importlib.metadata import version
from itertools import pairwise
from typing import NamedTuple

import httpx

from storyfold.feeds.fetch_error import FetchError, Trouble, trouble_of_status
from storyfold.feeds.fetching.connecting import DEFAULT_PORTS, Answer, Connector, Resolver, resolve
from storyfold.feeds.fetching.waiting import retry_seconds

_MOST_REDIRECTS = 5
_REQUESTS_PER_HOST = 2  # at once
_REQUESTS_IN_ALL = 64
_CONNECTING_SHARE = 0.25  # of a request's time, for each address
_LONGEST_PAUSE = 24 * 3600  # seconds that a host may ask for

_PERMANENT_REDIRECTS = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_USUAL_HEADERS = {
    "User-Agent": f"Storyfold/{version('storyfold')} (feed reader)",
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip",
}

# Python passes over a cookie with an impossible date, but prints a traceback.
warnings.filterwarnings("ignore", message="http.cookiejar bug")


class Fetched(NamedTuple):
    """A document, at the end of any redirects.

    Attributes:
        url: Where it was found.
        moved_to: The address to ask for from now on, if it has moved for good.
        headers: Those of the last answer.
        content: Unpacked; None if it has not changed.
        charset: The encoding that the server names, if any.
    """

    url: str
    moved_to: str | None
    headers: httpx.Headers
    content: bytes | None
    charset: str | None


class _Step(NamedTuple):
    """One request in a chain of redirects."""

    url: httpx.URL  # unlike the request's, it may hold a user and a password
    request: httpx.Request
    status: int


class Fetcher:
    """Fetches documents, a few at a time from each host. It is for one event loop.

    Args:
        resolver: Finds a host's IP addresses.
        seconds: How long each request may take, to the end of its answer.
    """

    def __init__(self, resolver: Resolver = resolve, seconds: float = 30) -> None:
        self._connector = Connector(resolver, seconds * _CONNECTING_SHARE)
        self._seconds = seconds
        self._slots = asyncio.Semaphore(_REQUESTS_IN_ALL)
        self._slots_by_host: dict[bytes, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_REQUESTS_PER_HOST)
        )
        self._paused_until: dict[bytes, float] = {}  # by host

    async def get(
        self, url: str, *, trusted: str, headers: Mapping[str, str] | None = None
    ) -> Fetched:
        """Fetch a document, following redirects. Cookies last only until it is there.

        Args:
            url: Its address.
            trusted: The address that the owner gave. Only its host may be a private one, and only
                that host is sent its user and password.
            headers: Sent with each request, over the usual ones.

        Raises:
            FetchError: For any failure.
        """
        try:
            return await self._follow_redirects(httpx.URL(url), httpx.URL(trusted), headers or {})
        except TimeoutError:
            cause = f"No whole answer in {self._seconds:g} seconds."
            raise FetchError(Trouble.TIMEOUT, cause) from None
        except (httpx.InvalidURL, ValueError):
            cause = "It leads to an address that is not valid."
            raise FetchError(Trouble.REDIRECTS, cause) from None
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise FetchError(Trouble.NO_CONNECTION, "No connection could be made.") from None
        except (httpx.HTTPError, OSError):
            cause = "The connection failed before there was a whole answer."
            raise FetchError(Trouble.BROKEN_OFF, cause) from None

    async def _follow_redirects(
        self, url: httpx.URL, trusted: httpx.URL, headers: Mapping[str, str]
    ) -> Fetched:
        cookies = _empty_cookie_jar()
        steps = []
        for _ in range(_MOST_REDIRECTS + 1):
            request = _request_for(url, trusted, headers)
            cookies.set_cookie_header(request)
            answer = await self._send_in_turn(request, trusted)
            response = answer.response
            steps.append(_Step(url, request, response.status_code))
            if not response.has_redirect_location:
                content = self._content_or_error(url, answer)
                moved_to = _new_address(steps)
                if moved_to and "cookie" in request.headers:
                    bare = _request_for(httpx.URL(moved_to), trusted, headers)
                    moved_to = moved_to if await self._is_served(bare, trusted, response) else None
                return Fetched(
                    url=str(url),
                    moved_to=moved_to,
                    headers=response.headers,
                    content=content,
                    charset=response.charset_encoding,
                )
            response.request = request  # tells the jar whose cookies they are
            cookies.extract_cookies(response)
            url = url.join(response.headers["location"])
        raise FetchError(Trouble.REDIRECTS, f"More than {_MOST_REDIRECTS} redirects.")

    async def _is_served(
        self, request: httpx.Request, trusted: httpx.URL, with_cookie: httpx.Response
    ) -> bool:
        """Whether a new address works without the cookie that the old one set."""
        try:
            response, _ = await self._send_in_turn(request, trusted)
        except (FetchError, httpx.HTTPError, OSError):
            return False
        is_alike = response.status_code == with_cookie.status_code and (
            response.headers.get("content-type") == with_cookie.headers.get("content-type")
        )
        return is_alike or response.has_redirect_location

    async def _send_in_turn(self, request: httpx.Request, trusted: httpx.URL) -> Answer:
        host = request.url.netloc
        # The host's turn comes first, so that those waiting for a slow host take no place from others.
        async with self._slots_by_host[host], self._slots, asyncio.timeout(self._seconds):
            pause = self._paused_until.get(host, 0) - time.time()
            if pause > 0:
                raise FetchError(Trouble.BUSY, "The host has asked for a pause.", retry_after=pause)
            return await self._connector.send(request, may_be_private=host == trusted.netloc)

    def _content_or_error(self, url: httpx.URL, answer: Answer) -> bytes | None:
        """None if the document has not changed. A host that asks for a pause is given one."""
        status = answer.response.status_code
        if answer.response.is_success:
            return answer.content
        if status == HTTPStatus.NOT_MODIFIED:
            return None
        pause = min(retry_seconds(answer.response.headers), _LONGEST_PAUSE)
        if pause and status == HTTPStatus.TOO_MANY_REQUESTS:
            self._paused_until[url.netloc] = time.time() + pause
        raise FetchError(
            trouble_of_status(status),
            f"The server answered {status} {httpx.codes.get_reason_phrase(status)}.",
            retry_after=pause,
        )


def _empty_cookie_jar() -> httpx.Cookies:
    # By default, a cookie that names no domain would also go to its host's subdomains.
    policy = DefaultCookiePolicy(
        strict_domain=True, strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain
    )
    return httpx.Cookies(CookieJar(policy))


def _request_for(url: httpx.URL, trusted: httpx.URL, headers: Mapping[str, str]) -> httpx.Request:
    if url.scheme not in DEFAULT_PORTS or not url.host:
        raise FetchError(Trouble.REDIRECTS, "It leads to an address that is not http or https.")
    all_headers = {**_USUAL_HEADERS, **headers, **_authorization(url, trusted)}
    request = httpx.Request("GET", url.copy_with(userinfo=b""), headers=all_headers)
    request.headers.encoding = "utf-8"  # for cookies that are not ASCII
    return request


def _authorization(url: httpx.URL, trusted: httpx.URL) -> dict[str, str]:
    """The header with the owner's user and password, if they may be sent to this address."""
    is_downgrade = trusted.scheme == "https" and url.scheme == "http"
    if not trusted.userinfo or url.netloc != trusted.netloc or is_downgrade:
        return {}
    credentials = f"{trusted.username}:{trusted.password}".encode()
    return {"Authorization": f"Basic {base64.b64encode(credentials).decode()}"}


def _new_address(steps: Sequence[_Step]) -> str | None:
    """The end of the permanent redirects with which the chain starts, unless it comes back."""
    last_visits = {step.request.url: step for step in steps}
    address = None
    for step, following in pairwise(steps):
        comes_back = last_visits[step.request.url] is not step
        if step.status not in _PERMANENT_REDIRECTS or comes_back:
            break
        address = str(following.url)
    return address
