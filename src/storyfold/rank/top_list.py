"""The exact top of a board at a given time, with no background job."""

from bisect import insort
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from storyfold.errors import StoreError
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import Page, Store
from storyfold.rank.tally import Ballot, Facts, Item

# Clocks differ, and votes arrive while a caller's `now` is on its way. So a `now` that is up to
# this many seconds before the board's latest vote is taken as that vote's time.
SKEW = 60.0
_MOST_PAGE = 500  # items; keeps each Redis call to a few milliseconds


class Standing(NamedTuple):
    """Sorts into the board's order: by score, then the newer item, then by name."""

    minus_score: float
    minus_created: float
    name: str
    item: Item


def top(store: Store, count: int, now: float, *, given: bool) -> list[Standing]:
    """`given` says that `now` is a caller's and not the clock's, and so must not date any bound."""
    size = min(count + count // 3 + 4, _MOST_PAGE)
    page = store.page(now, size, None)
    settings, latest, mark = page.state
    if given and (now < latest - SKEW or max(now, latest) < mark):
        then = moment(now, latest)
        items = tallied(store.facts(), store.ballots(), settings, then)
        born = (item for item in items if (item.created or 0) <= then)
        return sorted(_standings(born, settings, then))[:count]
    best, stale = _walk(store, page, count)
    if len(stale) > count + 16:
        # The list is right without it: a store that is full or locked can still be read.
        with suppress(StoreError):
            for start in range(0, len(stale), _MOST_PAGE):
                store.tighten(stale[start : start + _MOST_PAGE], 0 if given else now - SKEW)
        # An item that rose during so long a walk may have slipped past it; the next one is short.
        best, _ = _walk(store, store.page(now, size, None), count)
    return best


def moment(now: float, latest: float) -> float:
    return latest if latest - SKEW <= now < latest else now


def tallied(
    facts: Iterable[Facts], ballots: Iterable[Ballot], settings: BoardSettings, now: float
) -> list[Item]:
    """The items with their sums made afresh, from the votes that count at `now`."""
    items = {each.name: Item(*each, cut=now - settings.vote_lifetime) for each in facts}
    for ballot in ballots:
        if ballot.at <= now and ballot.item in items:
            items[ballot.item].count(ballot, settings)
    return list(items.values())


def _walk(store: Store, page: Page, count: int) -> tuple[list[Standing], list[str]]:
    """Rescore down the bounds until the next cannot reach the list. Also gives the stale items."""
    best: list[Standing] = []
    stale: list[str] = []
    seen = set()
    while True:
        settings, now = page.state.settings, page.now
        for item, bound in zip(page.items, page.bounds, strict=True):
            name, minus_created = item.name, -(item.created or 0)
            if len(best) >= count and best[count - 1] < (-bound, minus_created, name):
                return best, stale
            score = item.score(settings, now) if item.is_listed(settings, now) else -1
            if score < 0.98 * bound:
                stale.append(name)
            if score >= 0 and name not in seen:  # another reader may have moved it down meanwhile
                seen.add(name)
                insort(best, Standing(-score, minus_created, name, item))
                del best[count:]
        if page.after is None:
            return best, stale
        page = store.page(now, min(2 * len(page.items), _MOST_PAGE), page.after)


def _standings(items: Iterable[Item], settings: BoardSettings, now: float) -> list[Standing]:
    return [
        Standing(-item.score(settings, now), -(item.created or 0), item.name, item)
        for item in items
        if item.is_listed(settings, now)
    ]
