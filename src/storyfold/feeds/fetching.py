"""Fetching with manners and with limits, and never to a private address on a stranger's word."""

import asyncio
import base64
import socket
import time
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from importlib.metadata import version
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from storyfold.errors import StoryfoldError
from storyfold.feeds.addresses import is_public

# From a host and a port to the host's IP addresses.
Resolver = Callable[[str, int], Awaitable[list[str]]]

_MOST_BYTES = 16 << 20  # in an answer, packed or unpacked
_MOST_REDIRECTS = 5
_REQUESTS_PER_HOST = 2  # at once
_REQUESTS_IN_ALL = 64
_MOST_EARLIER_ADDRESSES = 3  # of a host, that are tried before its last
_CONNECTING_SHARE = 0.25  # of a request's time, for each address
_LONGEST_PAUSE = 24 * 3600  # seconds that a host may ask for

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PERMANENT_REDIRECTS = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32  # zlib tells which from the header
_USUAL_HEADERS = {
    "User-Agent": f"Storyfold/{version('storyfold')} (feed reader)",
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip",
}


class FetchError(StoryfoldError):
    """A document could not be had. The message never holds its address, which may have a secret.

    Attributes:
        status: That of the server's answer, or 0 if there was none.
        retry_after: The seconds for which the server has asked to be left alone, or 0.
    """

    def __init__(self, message: str, *, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class Fetched(NamedTuple):
    """A document, at the end of any redirects.

    Attributes:
        url: Where it was found.
        moved_to: The end of an unbroken run of permanent redirects from the address asked for.
        headers: Those of the last answer.
        content: Unpacked; None if it has not changed.
        charset: The encoding that the server names, if any.
    """

    url: str
    moved_to: str | None
    headers: httpx.Headers
    content: bytes | None
    charset: str | None


class _Answer(NamedTuple):
    """What one request got."""

    response: httpx.Response
    content: bytes  # empty unless it is a success


async def resolve(host: str, port: int) -> list[str]:
    """The host's IP addresses, in the system's order of preference."""
    entries = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    socket_addresses = (socket_address for *_, socket_address in entries)
    return list(dict.fromkeys(str(ip) for ip, *_ in socket_addresses))


class Fetcher:
    """Fetches documents, a few at a time from each host. It is for one event loop.

    Args:
        resolver: Finds a host's IP addresses.
        seconds: How long each request may take, to the end of its answer.
    """

    def __init__(self, resolver: Resolver = resolve, seconds: float = 30) -> None:
        self._resolver = resolver
        self._seconds = seconds
        self._slots = asyncio.Semaphore(_REQUESTS_IN_ALL)
        self._slots_by_host: dict[bytes, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_REQUESTS_PER_HOST)
        )
        self._paused_until: dict[bytes, float] = {}  # by host
        self._tls = httpx.create_ssl_context()

    async def get(
        self, url: str, *, trusted: str, headers: Mapping[str, str] | None = None
    ) -> Fetched:
        """Fetch a document, following redirects.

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
            raise FetchError(f"No whole answer in {self._seconds:g} seconds.") from None
        except socket.gaierror:
            raise FetchError("The host's name is unknown.") from None
        except (httpx.InvalidURL, ValueError):
            raise FetchError("It leads to an address that is not valid.") from None
        except (httpx.HTTPError, OSError, zlib.error) as error:
            cause = str(error)[:120] or type(error).__name__
            raise FetchError(f"The connection failed: {cause}.") from None

    async def _follow_redirects(
        self, url: httpx.URL, trusted: httpx.URL, headers: Mapping[str, str]
    ) -> Fetched:
        moved_to = None
        all_permanent = True
        for _ in range(_MOST_REDIRECTS + 1):
            answer = await self._request_in_turn(url, trusted, headers)
            response = answer.response
            if not response.has_redirect_location:
                return Fetched(
                    url=str(url),
                    moved_to=moved_to,
                    headers=response.headers,
                    content=self._content_or_error(url, answer),
                    charset=response.charset_encoding,
                )
            url = url.join(response.headers["location"])
            all_permanent = all_permanent and response.status_code in _PERMANENT_REDIRECTS
            if all_permanent:
                moved_to = str(url)
        raise FetchError(f"More than {_MOST_REDIRECTS} redirects.")

    async def _request_in_turn(
        self, url: httpx.URL, trusted: httpx.URL, headers: Mapping[str, str]
    ) -> _Answer:
        if url.scheme not in _DEFAULT_PORTS or not url.host:
            raise FetchError("It leads to an address that is not http or https.")
        # The host's turn comes first, so that those waiting for a slow host take no place from others.
        async with self._slots_by_host[url.netloc], self._slots, asyncio.timeout(self._seconds):
            pause = self._paused_until.get(url.netloc, 0) - time.time()
            if pause > 0:
                raise FetchError("The host has asked for a pause.", retry_after=pause)
            return await self._request_if_allowed(url, trusted, headers)

    async def _request_if_allowed(
        self, url: httpx.URL, trusted: httpx.URL, headers: Mapping[str, str]
    ) -> _Answer:
        host = url.raw_host.decode()
        addresses = await self._resolver(host, url.port or _DEFAULT_PORTS[url.scheme])
        is_public_host = all(map(is_public, addresses))
        if not is_public_host and url.netloc != trusted.netloc:
            raise FetchError("It leads to a private address, which only the owner may name.")
        all_headers = {
            **_USUAL_HEADERS,
            "Host": url.netloc.decode(),
            **headers,
            **_authorization(url, trusted),
        }
        if is_public_host and (proxy := _proxy_for(url)):
            return await self._send(url, host, all_headers, proxy)
        # The addresses that were checked are the ones connected to; a second look-up could differ.
        for address in addresses[:-1][:_MOST_EARLIER_ADDRESSES]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send(url, address, all_headers)
        return await self._send(url, addresses[-1], all_headers)

    async def _send(
        self, url: httpx.URL, address: str, headers: Mapping[str, str], proxy: str | None = None
    ) -> _Answer:
        """Make one request for the URL, to `address` in place of its host."""
        extensions = {
            "sni_hostname": url.raw_host.decode(),
            "timeout": {"connect": self._seconds * _CONNECTING_SHARE},
        }
        target = url.copy_with(host=address, userinfo=b"")
        request = httpx.Request("GET", target, headers=headers, extensions=extensions)
        # A bare transport, since httpx's client logs whole addresses.
        async with httpx.AsyncHTTPTransport(verify=self._tls, proxy=proxy) as transport:
            response = await transport.handle_async_request(request)
            content = await _read_content(response) if response.is_success else b""
            return _Answer(response, content)

    def _content_or_error(self, url: httpx.URL, answer: _Answer) -> bytes | None:
        """None if the document has not changed. A host that asks for a pause is given one."""
        status = answer.response.status_code
        if answer.response.is_success:
            return answer.content
        if status == HTTPStatus.NOT_MODIFIED:
            return None
        pause = _retry_after(answer.response.headers.get("retry-after", ""))
        if pause and status == HTTPStatus.TOO_MANY_REQUESTS:
            self._paused_until[url.netloc] = time.time() + pause
        raise FetchError(
            f"The server answered {status} {httpx.codes.get_reason_phrase(status)}.",
            status=status,
            retry_after=pause,
        )


def _proxy_for(url: httpx.URL) -> str | None:
    proxy = getproxies().get(url.scheme)
    return proxy if proxy and not proxy_bypass(url.host) else None


def _authorization(url: httpx.URL, trusted: httpx.URL) -> dict[str, str]:
    """The header with the owner's user and password, if they may be sent to this address."""
    is_downgrade = trusted.scheme == "https" and url.scheme == "http"
    if not trusted.userinfo or url.netloc != trusted.netloc or is_downgrade:
        return {}
    credentials = f"{trusted.username}:{trusted.password}".encode()
    return {"Authorization": f"Basic {base64.b64encode(credentials).decode()}"}


async def _read_content(response: httpx.Response) -> bytes:
    content_encoding = response.headers.get("content-encoding", "").lower()
    is_packed = content_encoding in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
    content = bytearray()
    received = 0
    async for chunk in response.aiter_raw():
        received += len(chunk)
        if is_packed:  # no further than the first byte that is over the limit
            content += unpacker.decompress(chunk, _MOST_BYTES + 1 - len(content))
        else:
            content += chunk
        if max(received, len(content)) > _MOST_BYTES:
            raise FetchError(f"The answer is over {_MOST_BYTES >> 20} MB.")
    return bytes(content)


def _retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, as a number or a date. 0 if it is unreadable."""
    try:
        seconds = int(header) if header.isdecimal() else _seconds_until(header)
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_PAUSE)


def _seconds_until(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp() - time.time()
