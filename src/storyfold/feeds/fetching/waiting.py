"""How long a server's headers ask to be left alone: freshness (RFC 9111) and Retry-After."""

import time
from email.utils import mktime_tz, parsedate_tz
from urllib.request import parse_http_list

import httpx

_LONGEST = 2**31  # seconds; what RFC 9111 has any larger number stand for


def fresh_seconds(headers: httpx.Headers) -> float:
    """For how much longer an answer that has just come is fresh, to a cache that is not shared."""
    directives = _cache_directives(headers)
    # With an argument, no-cache is only about the headers that it names.
    if "no-store" in directives or directives.get("no-cache") == "":
        return 0
    now = time.time()
    made = _http_time(headers.get("date", "")) or now
    if "max-age" in directives:
        lifetime = _seconds(directives["max-age"])
    else:
        lifetime = _http_time(headers.get("expires", "")) - made
    first_age, _, _ = headers.get("age", "").partition(",")
    age = max(_seconds(first_age), now - made)
    return max(lifetime - age, 0)


def retry_seconds(headers: httpx.Headers) -> float:
    """What Retry-After asks for, as a number or a date. 0 if it is missing or unreadable."""
    asked = headers.get("retry-after", "")
    return _seconds(asked) or max(_http_time(asked) - time.time(), 0)


def _cache_directives(headers: httpx.Headers) -> dict[str, str]:
    """Each one's argument, by its name in lower case. Of two with one name, the first counts."""
    directives: dict[str, str] = {}
    for directive in parse_http_list(headers.get("cache-control", "")):
        name, _, argument = directive.partition("=")
        directives.setdefault(name.lower(), argument.strip('"'))
    return directives


def _seconds(text: str) -> float:
    """0 unless it is a whole number."""
    digits = text.strip()
    return min(float(digits), _LONGEST) if digits.isascii() and digits.isdecimal() else 0


def _http_time(text: str) -> float:
    """0, which is long past, unless it is a date."""
    try:
        parts = parsedate_tz(text)
        return float(mktime_tz(parts)) if parts else 0
    except (ValueError, OverflowError):
        return 0
