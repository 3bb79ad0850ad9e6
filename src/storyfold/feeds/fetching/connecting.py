"""Making one request, directly or by a proxy, and never to a private address on a stranger's word."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from storyfold.feeds.addresses import is_public
from storyfold.feeds.fetch_error import FetchError, Trouble
from storyfold.feeds.fetching.unpacking import read_content

# From a host and a port to the host's IP addresses.
Resolver = Callable[[str, int], Awaitable[list[str]]]

DEFAULT_PORTS = {"http": 80, "https": 443}
_MOST_EARLIER_ADDRESSES = 3  # of a host, that are tried before its last


class Answer(NamedTuple):
    """What one request got."""

    response: httpx.Response
    content: bytes  # empty unless it is a success


async def resolve(host: str, port: int) -> list[str]:
    """The host's IP addresses, in the system's order of preference."""
    entries = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    socket_addresses = (socket_address for *_, socket_address in entries)
    return list(dict.fromkeys(str(ip) for ip, *_ in socket_addresses))


class Connector:
    """Sends requests.

    Args:
        resolver: Finds a host's IP addresses.
        seconds: How long connecting to one address may take.
    """

    def __init__(self, resolver: Resolver, seconds: float) -> None:
        self._resolver = resolver
        self._seconds = seconds

    async def send(self, request: httpx.Request, *, may_be_private: bool) -> Answer:
        """Raises FetchError, or httpx's error if a connection without a proxy fails."""
        url = request.url
        addresses = await self._addresses_of(url)
        is_private = not all(map(is_public, addresses))
        if is_private and not may_be_private:
            raise FetchError(
                Trouble.REDIRECTS, "It leads to a private address, which only the owner may name."
            )
        proxy = None if is_private else _proxy_for(url)
        # A name that is unknown for now may be a private feed's, whose secrets are not for the proxy.
        shows_secrets = url.scheme == "http" and (url.query or "authorization" in request.headers)
        if not addresses and (not proxy or shows_secrets):
            raise FetchError(
                Trouble.UNKNOWN_HOST,
                "The host's name is unknown.",
                "Check the address, and this machine's DNS.",
            )
        # A proxy can look up the name, but does not say whether it has found a private address.
        if not addresses and not may_be_private:
            raise FetchError(
                Trouble.REDIRECTS,
                "It leads to another host, which cannot be looked up here and so may be private.",
                "Subscribe to the address that it leads to.",
            )
        if proxy:
            return await self._send_by_proxy(request, proxy)
        # The addresses that were checked are the ones connected to; a second look-up could differ.
        for address in addresses[:-1][:_MOST_EARLIER_ADDRESSES]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._exchange(_aimed_at(address, request))
        return await self._exchange(_aimed_at(addresses[-1], request))

    async def _addresses_of(self, url: httpx.URL) -> list[str]:
        """Empty if the name cannot be looked up."""
        try:
            port = url.port or DEFAULT_PORTS[url.scheme]
            return await self._resolver(url.raw_host.decode(), port)
        except socket.gaierror:
            return []

    async def _send_by_proxy(self, request: httpx.Request, proxy: httpx.URL) -> Answer:
        remedy = f"Check {request.url.scheme.upper()}_PROXY."
        try:
            return await self._exchange(request, proxy)
        except httpx.ProxyError as error:
            raise FetchError(Trouble.PROXY, f"The proxy answered {error!s:.120}.", remedy) from None
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise FetchError(
                Trouble.PROXY, "No connection could be made through the proxy.", remedy
            ) from None

    async def _exchange(self, request: httpx.Request, proxy: httpx.URL | None = None) -> Answer:
        request.extensions["timeout"] = {"connect": self._seconds}
        # A bare transport, since httpx's client logs whole addresses.
        async with httpx.AsyncHTTPTransport(verify=self._tls, proxy=proxy) as transport:
            try:
                response = await transport.handle_async_request(request)
            except httpx.ConnectError as error:
                _raise_if_certificate_refused(error)
                raise
            content = await read_content(response) if response.is_success else b""
            return Answer(response, content)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return httpx.create_ssl_context()
        except OSError:
            raise FetchError(
                Trouble.CERTIFICATE,
                "The trusted certificates cannot be read.",
                "Have SSL_CERT_FILE name a PEM file.",
            ) from None


def _aimed_at(address: str, request: httpx.Request) -> httpx.Request:
    """The request with an IP address in place of its host, whose name the server is still told."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        extensions={"sni_hostname": request.url.raw_host.decode()},
    )


def _proxy_for(url: httpx.URL) -> httpx.URL | None:
    setting = getproxies().get(url.scheme)
    if not setting or proxy_bypass(url.netloc.decode()):
        return None
    with suppress(httpx.InvalidURL):
        proxy = httpx.URL(setting if "://" in setting else f"http://{setting}")
        if proxy.scheme in DEFAULT_PORTS:
            return proxy
    raise FetchError(
        Trouble.PROXY,
        f"{url.scheme.upper()}_PROXY is not an http or https address.",
        "Give one such as http://proxy.example:3128.",
    )


def _raise_if_certificate_refused(error: BaseException | None) -> None:
    """httpx has one error for a closed port and a bad certificate, with the reason among its causes."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            raise FetchError(
                Trouble.CERTIFICATE,
                f"The certificate is refused: {error.verify_message.rstrip('.')}.",
                "Tell the server's owner, or name an authority of your own in SSL_CERT_FILE.",
            ) from None
        error = error.__cause__ or error.__context__
