"""Which outlet published an article, as far as its link tells."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from storyfold.text.urls import split_url

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_LONGEST_HOST = 253
# An AMP cache serves another site's page under a path that names the site.
_AMP_PATH = re.compile(r"/(?:amp|c|v)/s/([^/]+)")
_AMP_HOST = re.compile(r"\.ampproject\.org$|^(?:www\.)?google\.")
# Hosts of many publishers that the public suffix list lacks.
_SHARED_HOSTS = frozenset(
    """substack.com wordpress.com medium.com tistory.com tumblr.com livejournal.com beehiiv.com
    ghost.io over-blog.com fc2.com go.com indiatimes.com""".split()
)
# These serve many outlets' feeds, which only the path tells apart.
_FEED_HOST = re.compile(
    r"(?i)https?://(?:\w+\.)?(?:feedburner\.com|feedproxy\.google\.com|feedblitz\.com|rss(?:hub)?\.app)/"
)
_EDITION_HOST = re.compile(r"(?i)(?:www\d?|m|amp|mobile)\.[\w-]+\.[\w.-]+/?")


def outlet_of(name: str, url: str) -> str:
    """The outlet's name, or else its site: one for `www.`, `m.` and any other subdomain."""
    if not name:
        return site_of(url) if url else ""
    if name[:8].lower().startswith(("http://", "https://")):
        return name if _FEED_HOST.match(name) else site_of(name) or name
    if "." in name and _EDITION_HOST.fullmatch(name):
        return site_of(f"//{name}")
    return name


def site_of(url: str) -> str:
    """The domain that the publisher registered. Each blog on a shared host is its own."""
    try:
        parts = split_url(url)
        host = parts.hostname or ""
    except ValueError:
        return ""
    cached = _AMP_PATH.match(parts.path)
    if cached and _AMP_HOST.search(host):
        host = cached[1].lower()
    return _registered_domain(host) if len(host) <= _LONGEST_HOST else ""


@lru_cache(maxsize=4096)
def _registered_domain(host: str) -> str:
    is_address = ":" in host or host.rpartition(".")[2].isdecimal()
    if is_address:
        return host
    site: str = _suffixes().privatesuffix(host) or host
    subdomain = host.removesuffix(site).rstrip(".").rpartition(".")[2]
    is_blog = site in _SHARED_HOSTS and subdomain not in ("", "www", "m")
    return f"{subdomain}.{site}" if is_blog else site


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # reads its list, which named outlets never need

    return PublicSuffixList()
