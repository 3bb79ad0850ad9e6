"""Splitting and joining addresses that strangers wrote."""

import re
from urllib.parse import SplitResult, urljoin, urlsplit

# urllib normalises what stands between "//" and the path, which can take quadratic time.
_ENDLESS_HOST = re.compile(r"[^/?#]*+/[\t\r\n]*+/[^/?#]{2000}")


def split_url(url: str) -> SplitResult:
    """Split as `urlsplit` does. Raises ValueError for what is no address."""
    return urlsplit(_checked(url))


def join_url(base: str, url: str) -> str:
    """Join as `urljoin` does. Raises ValueError for what is no address."""
    return urljoin(_checked(base), _checked(url))


def absolute(base: str, link: str) -> str:
    """The whole address, or nothing if the link is blank or not valid."""
    link = link.strip()
    try:
        return join_url(base, link) if link else ""
    except ValueError:
        return ""


def _checked(url: str) -> str:
    if not url.isascii() and _ENDLESS_HOST.match(url):
        raise ValueError("the host's name is too long")
    return url
