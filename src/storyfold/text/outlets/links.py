"""Which outlet published an article, as far as its link tells."""

import re
from functools import cache, lru_cache
from typing import Any

from storyfold.text.urls import split_url

_LONGEST_HOST = 253
# An AMP cache serves another site's page under a path that names the site.
_CACHED = re.compile(r"/(?:amp|c|v)/s/([^/]+)")
_CACHES = re.compile(r"\.ampproject\.org$|^(?:www\.)?google\.")
# Hosts of many publishers that the public suffix list lacks.
_SHARED = frozenset(
    """substack.com wordpress.com medium.com tistory.com tumblr.com livejournal.com beehiiv.com
    ghost.io over-blog.com fc2.com go.com indiatimes.com""".split()
)
_EDITION = re.compile(r"(?i)(?:https?://)?(?:www\d?|m|amp|mobile)\.[\w-]+\.[\w.-]+/?")


def outlet_of(name: str, url: str) -> str:
    """The outlet's name, or else its site: one for `www.`, `m.` and any other subdomain."""
    if not name:
        return site_of(url) if url else ""
    if "." in name and _EDITION.fullmatch(name):
        return site_of(name if "://" in name else f"//{name}")
    return name


def site_of(url: str) -> str:
    """The domain that the publisher registered. Each blog on a shared host is its own."""
    try:
        parts = split_url(url)
        host = parts.hostname or ""
    except ValueError:
        return ""
    if (cached := _CACHED.match(parts.path)) and _CACHES.search(host):
        host = cached[1].lower()
    return _registered(host) if len(host) <= _LONGEST_HOST else ""


@lru_cache(maxsize=4096)
def _registered(host: str) -> str:
    is_address = ":" in host or host.rpartition(".")[2].isdecimal()
    site: str = host if is_address else _suffixes().privatesuffix(host) or host
    own = host.removesuffix(site).rstrip(".").rpartition(".")[2]
    return f"{own}.{site}" if site in _SHARED and own not in ("", "www", "m") else site


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # reads its list, which named outlets never need

    return PublicSuffixList()
