"""Limits on what one address may do. They are kept in memory, for each server on its own."""

import ipaddress
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

Value = TypeVar("Value")

_REMEMBERED = 100_000
READERS_PER_ADDRESS = 3  # whose votes count for one story; a household, not a loop


class _Recent(Generic[Value]):
    """Forgets the keys that were used longest ago."""

    def __init__(self, fresh: Callable[[], Value]) -> None:
        self._fresh, self.lock = fresh, threading.Lock()
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def __getitem__(self, key: Hashable) -> Value:
        self._values[key] = value = self._values.pop(key) if key in self._values else self._fresh()
        if len(self._values) > _REMEMBERED:
            self._values.popitem(last=False)
        return value


class Throttle:
    """Each key has `per_minute` credits, which come back steadily. 0 is no limit."""

    def __init__(self, per_minute: float) -> None:
        self._full = per_minute
        self._buckets = _Recent(lambda: [per_minute, time.monotonic()])

    def wait(self, key: Hashable, cost: float, *, spend: bool = True) -> float:
        """0 if the credits are there, and else the seconds until they are."""
        if not self._full:
            return 0
        with self._buckets.lock:
            bucket, now, cost = self._buckets[key], time.monotonic(), min(cost, self._full)
            bucket[:] = min(bucket[0] + (now - bucket[1]) * self._full / 60, self._full), now
            if bucket[0] < cost:
                return (cost - bucket[0]) * 60 / self._full
            bucket[0] -= cost * spend
            return 0


class Turnstile:
    """Lets only the first few readers at an address vote for a thing, however many cookies they get."""

    def __init__(self) -> None:
        self._readers: _Recent[set[str]] = _Recent(set)

    def admits(
        self, address: str, thing: str, reader: str, most: int = READERS_PER_ADDRESS
    ) -> bool:
        with self._readers.lock:
            readers = self._readers[address, thing]
            if len(readers) < most:
                readers.add(reader)
            return reader in readers


@lru_cache(maxsize=4096)
def network_of(address: str) -> str:
    """One subscriber has a whole /64 of IPv6 addresses."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ipaddress.IPv6Address(int(ip) >> 64 << 64))
