"""Which addresses may be fetched, and when two name one article."""

import ipaddress
import re
from urllib.parse import parse_qsl, unquote, urlencode

from storyfold.errors import InputError, without_secrets
from storyfold.text.urls import split_url

_TRACKING = re.compile(
    r"utm_.*|at_(?:medium|campaign)|mc_[ce]id|(?:fb|g|d|ms|y)clid|igshid|ocid|cmpid|smid|spm|ref_src|_ga"
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_web(url: str) -> bool:
    try:
        parts = split_url(url)
        return (
            url[:8].lower().startswith(("http://", "https://"))
            and bool(parts.hostname)
            and parts.port != 0
            and url.isprintable()
        )
    except ValueError:
        return False


def web_address(text: str) -> str:
    """What the owner typed, as an address that can be fetched."""
    url = re.sub(r"^feed:(//)?", "", text.strip())
    if not re.match(r"[a-zA-Z][\w+-]*:(?!\d)", url):
        url = f"https://{url}"
    if not is_web(url) or len(url) > 4000 or " " in split_url(url).netloc:
        raise InputError(
            f"{without_secrets(text)!r:.100} is not a web address. Give one that starts with "
            "http:// or https://."
        )
    return url


def canonical(url: str) -> str:
    """Less what differs between two links to one page: scheme, "www.", tracking and a last slash."""
    if not is_web(url):
        return url
    parts = split_url(url)
    query = sorted(
        pair
        for pair in parse_qsl(parts.query, True, encoding="latin-1")
        if not _TRACKING.fullmatch(pair[0].lower())
    )
    host = (parts.hostname or "").removeprefix("www.") + (
        f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    )
    # A fragment may be all that tells the entries of a live page apart.
    fragment = "" if re.match(r"(?i)(utm_|xtor|ref=|rss|\d$)", parts.fragment) else parts.fragment
    return f"{host}{unquote(parts.path, errors='backslashreplace').rstrip('/')}?{urlencode(query)}#{fragment}"


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if (
            inner := ip.ipv4_mapped
            or ip.sixtofour
            or (ip in _NAT64 and ipaddress.IPv4Address(int(ip) % 2**32))
        ):
            return is_public(str(inner))
        if ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast
