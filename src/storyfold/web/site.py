"""What the routes share: the newsroom, the token, the limits, and the boards that are open."""

import hmac
import os
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request

from storyfold.db.storable import storable
from storyfold.errors import InputError, whole_number
from storyfold.newsroom import InternalNewsroom, Token
from storyfold.web.rate_limits import RateLimits, address_of
from storyfold.web.user_boards import UserBoards

# In one request.
MOST_BYTES = 32 << 20
MOST_ANONYMOUS_BYTES = 2 << 20
MOST_ROWS = 10_000


@dataclass(frozen=True, kw_only=True)
class SiteOptions:
    boards_only: bool = False
    public_url: str = ""  # as readers see the site, if a proxy stands before it
    rate_limit: int = 1200  # credits a minute for each address; 0 for no limit
    title: str = "Storyfold"
    demo: bool = False

    def __post_init__(self) -> None:
        whole_number("--rate-limit", self.rate_limit, 0, 10**9)


class Site:
    def __init__(self, newsroom: InternalNewsroom, options: SiteOptions) -> None:
        self.newsroom = newsroom
        self.options = options
        self.base = urlsplit(options.public_url).path.rstrip("/")  # what every path starts with
        self.token = token_of(newsroom)
        self.limits = RateLimits(options.rate_limit)
        self.boards = UserBoards(newsroom)
        self._secret = newsroom.secret().encode()

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.text.encode())

    def signature(self, *parts: str) -> str:
        """Readers' cookies and the ids in feeds hold these, so it must never be made another way."""
        message = "\0".join(parts).encode(errors="replace")
        return hmac.new(self._secret, message, "sha256").hexdigest()[:32]

    def address_as_voter(self, request: Request) -> str:
        """So that one person cannot put words on everyone's front page. It hides the address."""
        return self.signature("address", address_of(request.scope))

    def charge(self, request: Request, cost: float) -> None:
        """For a request that is more work than most. Raises a 429 if the credits are not there."""
        self.limits.charge(request.scope, cost)

    def url(self, request: Request, path: str) -> str:
        return (self.options.public_url or str(request.base_url)).rstrip("/") + path

    def close(self) -> None:
        self.boards.close()
        self.newsroom.close()


def token_of(newsroom: InternalNewsroom) -> Token:
    """STORYFOLD_TOKEN, or else the stored one."""
    if given := os.environ.get("STORYFOLD_TOKEN", "").strip():
        if storable(given) != given:
            raise InputError(
                "STORYFOLD_TOKEN has bytes that are not text. Set it to letters and digits, or "
                "unset it to use the stored token."
            )
        return Token(given, is_new=False)
    return newsroom.token()


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(_site_of)]
