"""The exact top of a board at a given time, with no background job.

Time alone never raises a score, so the score that was stored with an item is a bound on its present
one. Items are rescored in the order of their bounds, until the next cannot reach the list.
"""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from storyfold.errors import StoreError
from storyfold.rank.items import CountedItem, counted_items
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import BoardStore, ItemPage

# Clocks differ, and votes arrive while a caller's `now` is on its way. So a `now` that is up to
# this many seconds before the board's latest vote is taken as that vote's time.
_CLOCK_SKEW = 60.0
_MOST_PAGE = 500  # items; keeps each Redis call to a few milliseconds
# A bound is stale once the score is under this share of it. Bounds are renewed when a walk meets
# more stale ones than the list is long, and this many besides.
_STALE_SHARE = 0.98
_STALE_TOLERATED = 16
_UNLISTED = -1.0  # below any score


class Standing(NamedTuple):
    """Sorts into the board's order: by score, then the newer item, then by name."""

    minus_score: float
    minus_created: float
    name: str
    item: CountedItem


class _Walk(NamedTuple):
    best: list[Standing]
    stale: list[str]  # the names of the items whose bounds were found stale


def top_standings(store: BoardStore, count: int, now: float, *, now_given: bool) -> list[Standing]:
    """`now_given` says that `now` is a caller's and not the clock's, and so must not date any bound."""
    # A few more than the list, since the order of the bounds is not quite that of the scores.
    page_size = min(count + count // 3 + 4, _MOST_PAGE)
    page = store.page(now, page_size, None)
    state = page.state
    then = allow_for_skew(now, state.latest)
    if now_given and then < state.bounds_time:
        return _recounted_standings(store, state.settings, then)[:count]
    walk = _walk(store, page, count)
    if len(walk.stale) > count + _STALE_TOLERATED:
        _renew_bounds(store, walk.stale, 0 if now_given else now - _CLOCK_SKEW)
        # An item that rose during so long a walk may have slipped past it; the next one is short.
        walk = _walk(store, store.page(now, page_size, None), count)
    return walk.best


def standings_among(store: BoardStore, names: Sequence[str], now: float) -> list[Standing]:
    """Those of these items that are listed, in the board's order. `now` is a caller's."""
    standings = []
    for start in range(0, len(names), _MOST_PAGE):
        state, time, items = store.named(now, names[start : start + _MOST_PAGE])
        then = allow_for_skew(now, state.latest)
        if then < state.bounds_time:
            wanted = set(names)
            everything = _recounted_standings(store, state.settings, then)
            return [standing for standing in everything if standing.name in wanted]
        for item in items:
            if item.is_listed(state.settings, time):
                score = item.score(state.settings, time)
                standings.append(Standing(-score, -(item.created or 0), item.name, item))
    return sorted(standings)


def allow_for_skew(now: float, latest: float) -> float:
    """The time that a caller's `now` is taken as, on a board whose own time is `latest`."""
    return latest if latest - _CLOCK_SKEW <= now < latest else now


def _walk(store: BoardStore, page: ItemPage, count: int) -> _Walk:
    """Rescore down the bounds, from the first page on, until the next cannot reach the list."""
    best: list[Standing] = []
    stale: list[str] = []
    seen = set()  # another reader may move an item down to a later page
    while True:
        settings = page.state.settings
        now = page.now
        for item, bound in zip(page.items, page.bounds, strict=True):
            minus_created = -(item.created or 0)
            if len(best) >= count and best[-1] < (-bound, minus_created, item.name):
                return _Walk(best, stale)
            score = item.score(settings, now) if item.is_listed(settings, now) else _UNLISTED
            if score < _STALE_SHARE * bound:
                stale.append(item.name)
            if score != _UNLISTED and item.name not in seen:
                seen.add(item.name)
                insort(best, Standing(-score, minus_created, item.name, item))
                del best[count:]
        if page.next_cursor is None:
            return _Walk(best, stale)
        page = store.page(now, min(2 * len(page.items), _MOST_PAGE), page.next_cursor)


def _renew_bounds(store: BoardStore, names: list[str], time: float) -> None:
    # The list is right without it: a store that is full or locked can still be read.
    with suppress(StoreError):
        for start in range(0, len(names), _MOST_PAGE):
            store.renew_bounds(names[start : start + _MOST_PAGE], time)


def _recounted_standings(store: BoardStore, settings: BoardSettings, then: float) -> list[Standing]:
    """The whole list at a time before the bounds were made, for which they do not hold."""
    standings = []
    for item in counted_items(store.read_items(), store.read_votes(), settings, then):
        created = item.created or 0
        if created <= then and item.is_listed(settings, then):
            standings.append(Standing(-item.score(settings, then), -created, item.name, item))
    return sorted(standings)
