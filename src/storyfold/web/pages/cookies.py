"""A browser's cookies for this site, most of them signed."""

import hmac

from fastapi import Request, Response

from storyfold.web.site import Site

A_YEAR = 365 * 86400  # seconds
_PREFIX = "storyfold_"


class Cookies:
    """A signed cookie is `value.signature`. One signed with a `salt` lapses when that changes."""

    def __init__(self, site: Site, request: Request) -> None:
        self._site = site
        self._request = request

    def get(self, name: str) -> str:
        return self._request.cookies.get(_PREFIX + name, "")

    def get_signed(self, name: str, salt: str = "") -> str:
        """Empty if there is none, or if this site did not sign it."""
        cookie = self.get(name)
        value, _, _ = cookie.partition(".")
        return value if is_same_secret(cookie, self._signed(name, value, salt)) else ""

    def set(self, response: Response, name: str, value: str, seconds: int) -> None:
        response.set_cookie(
            _PREFIX + name,
            value,
            seconds,
            path=self._site.base or "/",
            secure=self._site.url(self._request, "").startswith("https:"),
            httponly=True,
            samesite="lax",
        )

    def set_signed(
        self, response: Response, name: str, value: str, seconds: int, salt: str = ""
    ) -> None:
        self.set(response, name, self._signed(name, value, salt), seconds)

    def _signed(self, name: str, value: str, salt: str) -> str:
        return f"{value}.{self._site.signature(name, value, salt)}"


def is_same_secret(one: str, other: str) -> bool:
    """In a time that does not tell where they differ."""
    return hmac.compare_digest(one.encode(errors="replace"), other.encode(errors="replace"))
