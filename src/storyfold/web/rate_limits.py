"""Limits on what one address may do. They are kept in memory, for each server on its own."""

import ipaddress
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

from fastapi import HTTPException
from starlette.types import Scope

Value = TypeVar("Value")

# In credits, of which an ordinary request costs one.
COST_OF_SEARCH = 10
COST_OF_GROUPING = 40
_COST_OF_WRONG_TOKEN = 10
_COST_OF_VOTE = 10

_TOKEN_FACTOR = 100  # times as many credits for a request with the token
_READERS_PER_ADDRESS = 3  # whose votes count for one story; a household, not a loop
_REMEMBERED = 100_000  # keys
_SUBSCRIBER_BITS = 64  # one subscriber has a whole /64 of IPv6 addresses


class RateLimits:
    """An address has separate credits for requests, for tries at the token, and for votes."""

    def __init__(self, per_minute: int) -> None:
        self._credits = _Credits(per_minute)
        self._credits_with_token = _Credits(_TOKEN_FACTOR * per_minute)
        self._voters: _RecentlyUsed[set[str]] = _RecentlyUsed(set)

    def charge(self, scope: Scope, cost: float) -> None:
        """Raises a 429 if the request's address has too few credits."""
        credits = self._credits_with_token if scope.get("has_token") else self._credits
        _refuse_for(credits.spend(address_of(scope), cost))

    def require_token_try(self, scope: Scope) -> None:
        """Raises a 429 if the address has sent too many wrong tokens. It costs nothing."""
        _refuse_for(self._credits.seconds_until(("token", address_of(scope)), _COST_OF_WRONG_TOKEN))

    def charge_token_try(self, scope: Scope) -> None:
        """Raises a 429 as `require_token_try` does, and else counts a try."""
        _refuse_for(self._credits.spend(("token", address_of(scope)), _COST_OF_WRONG_TOKEN))

    def admits_vote(self, scope: Scope, story: str, reader: str) -> bool:
        """Only the first few readers at an address vote for a story, however many cookies they get."""
        address = address_of(scope)
        with self._voters.lock:
            readers = self._voters[address, story]
            if len(readers) < _READERS_PER_ADDRESS:
                readers.add(reader)
            if reader not in readers:
                return False
        return not self._credits.spend(("votes", address), _COST_OF_VOTE)


def address_of(scope: Scope) -> str:
    """Of whoever sent the request, as far as it tells one subscriber from another."""
    host, _port = scope.get("client") or ("", 0)
    return _network_of(host)


@lru_cache(maxsize=4096)
def _network_of(address: str) -> str:
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    network = ipaddress.IPv6Address(int(ip) >> _SUBSCRIBER_BITS << _SUBSCRIBER_BITS)
    return str(ip.ipv4_mapped or network)


def _refuse_for(seconds: float) -> None:
    if seconds:
        wait = str(int(seconds) + 1)
        message = f"Too many requests from this address. Try again in {wait} s."
        raise HTTPException(429, message, {"Retry-After": wait})


@dataclass(slots=True)
class _Balance:
    credits: float
    as_of: float


class _Credits:
    """Each key has `per_minute` credits, which come back steadily. 0 is no limit."""

    def __init__(self, per_minute: float) -> None:
        self._full = per_minute
        self._balances = _RecentlyUsed(lambda: _Balance(per_minute, time.monotonic()))

    def spend(self, key: Hashable, cost: float) -> float:
        """0 if the credits were there, and else the seconds until they are."""
        return self._check(key, cost, spend=True)

    def seconds_until(self, key: Hashable, cost: float) -> float:
        return self._check(key, cost, spend=False)

    def _check(self, key: Hashable, cost: float, *, spend: bool) -> float:
        if not self._full:
            return 0
        cost = min(cost, self._full)
        per_second = self._full / 60
        with self._balances.lock:
            balance = self._balances[key]
            now = time.monotonic()
            balance.credits = min(balance.credits + (now - balance.as_of) * per_second, self._full)
            balance.as_of = now
            if balance.credits < cost:
                return (cost - balance.credits) / per_second
            if spend:
                balance.credits -= cost
            return 0


class _RecentlyUsed(Generic[Value]):
    """A value for every key. It forgets the keys that were used longest ago."""

    def __init__(self, new_value: Callable[[], Value]) -> None:
        self.lock = threading.Lock()
        self._new_value = new_value
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def __getitem__(self, key: Hashable) -> Value:
        if key not in self._values:
            self._values[key] = self._new_value()
        self._values.move_to_end(key)
        if len(self._values) > _REMEMBERED:
            self._values.popitem(last=False)
        return self._values[key]


def cost_of_offset(offset: int) -> int:
    """In credits: what is skipped has to be ranked too."""
    return offset // 100


def cost_of_counting(articles: int) -> int:
    """In credits, for a storyline's coverage by day."""
    return min(articles // 1000, COST_OF_SEARCH)
