"""What the routes share: the newsroom, the token, the limits, and the boards that are open."""

import hmac
import os
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request

from storyfold.errors import InputError, NotFoundError, whole_number
from storyfold.feeds.addresses import is_web
from storyfold.newsroom.desk import Desk
from storyfold.newsroom.feeds.polling import Poller
from storyfold.newsroom.ranking.boards import PREFIX
from storyfold.rank.board import Board
from storyfold.rank.rehearsal import Rehearsal
from storyfold.rank.settings import BoardSettings
from storyfold.web.rate_limits import Throttle, Turnstile, network_of

MOST_BYTES, MOST_ANONYMOUS_BYTES, MOST_ROWS = 32 << 20, 2 << 20, 10_000
# In credits, of which an ordinary request costs one.
COST_OF_SEARCH, COST_OF_GROUPING, COST_OF_WRONG_TOKEN = 10, 40, 10
_TOKEN_FACTOR = 100


@dataclass(frozen=True)
class Options:
    boards_only: bool = False
    public_url: str = ""  # as readers see the site, if a proxy stands before it
    rate_limit: int = 1200  # credits a minute for each address; 0 for no limit
    title: str = "Storyfold"
    demo: bool = False

    def __post_init__(self) -> None:
        whole_number("--rate-limit", self.rate_limit, 0, 10**9)
        if self.public_url and not is_web(self.public_url):
            raise InputError(
                f"--public-url is {self.public_url!r}. Write it like https://example.com/news."
            )


class Site:
    def __init__(self, desk: Desk, options: Options) -> None:
        self.desk, self.options, self.poller = desk, options, Poller(desk)
        self.base = urlsplit(options.public_url).path.rstrip("/")
        self.token, self.token_is_new = token_of(desk)
        self._secret = desk.record.row().secret.encode()
        self.throttle = Throttle(options.rate_limit)
        self.token_throttle = Throttle(_TOKEN_FACTOR * options.rate_limit)
        self.turnstile = Turnstile()
        self._boards: dict[str, Board] = {}
        self._opening = threading.Lock()

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.encode())

    def signature(self, *parts: str) -> str:
        return hmac.new(
            self._secret, "\0".join(parts).encode(errors="replace"), "sha256"
        ).hexdigest()[:32]

    def charge(self, request: Request, cost: float) -> None:
        throttle = self.token_throttle if request.scope.get("has_token") else self.throttle
        if seconds := throttle.wait(address_of(request), cost):
            raise too_many(seconds)

    def url(self, request: Request, path: str) -> str:
        return (self.options.public_url or str(request.base_url)).rstrip("/") + path

    def board(self, name: str, *, create: bool = False, **settings: Any) -> Board:
        if name.startswith(PREFIX):
            raise InputError(
                f'Board names that start with "{PREFIX}" are the newsroom\'s. Choose another.'
            )
        if settings or name not in self._boards:
            with self._opening:
                heat = self.desk.heat
                board = Board(
                    name,
                    store=heat.store,
                    backup=heat.backup,
                    create=create,
                    change_settings=True,
                    **settings,
                )
                if self._boards.setdefault(name, board) is not board:
                    board.close()
        return self._boards[name]

    def board_for(self, name: str, work: Callable[[Board], object]) -> Board:
        """A board that is new is made only if it would accept the work."""
        try:
            return self.board(name)
        except NotFoundError:
            work(Rehearsal(name, BoardSettings()))
            return self.board(name, create=True)

    def close(self) -> None:
        self.poller.stop()
        for board in self._boards.values():
            board.close()
        self.desk.close()


def token_of(desk: Desk) -> tuple[str, bool]:
    """STORYFOLD_TOKEN, or else the stored one, and whether that was made just now."""
    if given := os.environ.get("STORYFOLD_TOKEN", "").strip():
        return given, False
    if stored := desk.record.row().token:
        return stored, False
    with desk.record.turn() as turn:
        turn.values["token"] = token = turn.row.token or secrets.token_urlsafe(24)
    return token, not turn.row.token


def address_of(request: Request) -> str:
    return network_of(request.client.host if request.client else "")


def too_many(seconds: float) -> HTTPException:
    wait = str(int(seconds) + 1)
    return HTTPException(
        429, f"Too many requests from this address. Try again in {wait} s.", {"Retry-After": wait}
    )


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]
