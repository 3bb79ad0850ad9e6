"""Which addresses may be fetched, and when two name one article."""

import ipaddress
import re
from urllib.parse import parse_qsl, unquote, urlencode

from storyfold.errors import without_secrets
from storyfold.feeds.fetch_error import FeedRefusedError, Trouble
from storyfold.text.urls import split_url

_WEB_SCHEME = re.compile(r"https?://", re.I | re.A)
_FEED_SCHEME = re.compile(r"^feed:(//)?")
_ANY_SCHEME = re.compile(r"[a-zA-Z][\w+-]*:(?!\d)")  # a digit after the colon starts a port
_LONGEST_ADDRESS = 4000
_USUAL_PORTS = (None, 80, 443)
_TRACKING_PARAMETER = re.compile(
    r"utm_.*|at_(?:medium|campaign)|mc_[ce]id|(?:fb|g|d|ms|y)clid|igshid|ocid|cmpid|smid|spm|ref_src|_ga"
)
_TRACKING_FRAGMENT = re.compile(r"utm_|xtor|ref=|rss|\d$", re.I)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_web(url: str) -> bool:
    """Whether it is a valid http or https address, and so may be fetched or linked to."""
    if not _WEB_SCHEME.match(url) or not url.isprintable():
        return False
    try:
        parts = split_url(url)
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def web_address(text: str) -> str:
    """What the owner typed, as an address that can be fetched.

    Raises:
        FeedRefusedError: It cannot be made into one.
    """
    url = _FEED_SCHEME.sub("", text.strip())
    if not _ANY_SCHEME.match(url):
        url = f"https://{url}"
    if not is_web(url) or len(url) > _LONGEST_ADDRESS or " " in split_url(url).netloc:
        raise FeedRefusedError(
            Trouble.ADDRESS,
            f"{without_secrets(text)!r:.100} is not a web address. Give one that starts with "
            "http:// or https://.",
        )
    return url


def canonical(url: str) -> str:
    """The link less what differs between two to one page: scheme, "www.", tracking, a last slash."""
    if not is_web(url):
        return url
    parts = split_url(url)
    host = (parts.hostname or "").removeprefix("www.")
    port = "" if parts.port in _USUAL_PORTS else f":{parts.port}"
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    # A fragment may be all that tells the entries of a live page apart.
    fragment = "" if _TRACKING_FRAGMENT.match(parts.fragment) else parts.fragment
    return f"{host}{port}{path}?{_canonical_query(parts.query)}#{fragment}"


def _canonical_query(query: str) -> str:
    parameters = parse_qsl(query, keep_blank_values=True, encoding="latin-1")
    kept = [
        (name, value)
        for name, value in parameters
        if not _TRACKING_PARAMETER.fullmatch(name.lower())
    ]
    return urlencode(sorted(kept))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, as opposed to this machine or its network."""
    without_zone, _, _ = address.partition("%")
    ip = ipaddress.ip_address(without_zone)
    if isinstance(ip, ipaddress.IPv6Address):
        if wrapped := _ipv4_within(ip):
            return is_public(str(wrapped))
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def _ipv4_within(ip: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    """The IPv4 address that this one stands for, if it is mapped, tunnelled or translated."""
    if ip in _NAT64:
        return ipaddress.IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour
