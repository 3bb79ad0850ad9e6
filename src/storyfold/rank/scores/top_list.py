"""The exact top of a board at a given time, and an item's place in it, with no background job.

Time alone never raises a score above the bound that was stored with its item. Items are rescored in
the order of their bounds, until the next cannot reach the list.
"""

from bisect import insort
from collections.abc import Callable, Iterator
from typing import NamedTuple

from storyfold.rank.items import CountedItem, StoredItem, counted_items
from storyfold.rank.scores.moment import ITEMS_A_CALL, ItemAt, Moment, Standing, lagging
from storyfold.rank.stores.contract import BoardState, ItemPage

# A bound is stale once a fresh one would be under this share of it. Bounds are renewed when a walk
# meets more stale ones than the list is long, and this many besides.
_STALE_SHARE = 0.98
_STALE_TOLERATED = 16
_USUAL_PLACE = 30  # sizes the first page of a walk to an item whose place is not known


class _Ceiling(NamedTuple):
    """The best standing that an item could have by its bound, and so any item after it."""

    minus_bound: float
    minus_created: float
    name: str


def top_standings(moment: Moment, count: int, tag: str | None) -> list[Standing]:
    def best_of(walk: _Walk) -> list[Standing]:
        best: list[Standing] = []
        for standing in walk.until(lambda ceiling: len(best) >= count and best[-1] < ceiling):
            insort(best, standing)
            del best[count:]
        return best

    walk = _Walk(moment, tag, count)
    best = best_of(walk)
    if walk.renew(count):
        # An item that rose during so long a walk may have slipped past it; the next one is short.
        walk = _Walk(moment, tag, count)
        best = best_of(walk)
        walk.renew(count)
    return best


def place_of(moment: Moment, name: str, tag: str | None) -> int | None:
    """From 1. None if the item that has this name's votes is not on the list."""
    found = moment.survivors([name]).get(name)
    own = found.standing() if found else None
    if own is None or not _has_tag(own.item, tag):
        return None
    walk = _Walk(moment, tag, _USUAL_PLACE)
    others = (
        other for other in walk.until(lambda ceiling: own < ceiling) if other.name != own.name
    )
    place = 1 + sum(other < own for other in others)
    walk.renew(place)
    return place


class _Walk:
    """One pass down a list's bounds, which notes what has made it slow."""

    def __init__(self, moment: Moment, tag: str | None, count: int) -> None:
        self._moment = moment
        self._tag = tag
        # A few more than the list, since the order of the bounds is not quite that of the scores.
        self._first_page_size = min(count + count // 3 + 4, ITEMS_A_CALL)
        self._stale: list[str] = []
        self._lagging: list[str] = []

    def until(self, is_out_of_reach: Callable[[_Ceiling], bool]) -> Iterator[Standing]:
        """The listed items, roughly from the top down, until none of the rest can matter."""
        seen = set()  # another reader may move an item down to a later page
        for number, page in enumerate(self._pages()):
            if number == 0 and (then := self._moment.time_in_past(page.state)):
                yield from self._recounted(page.state, then)
                return
            self._lagging += lagging(page.items, page.state, page.now)
            for item, bound in zip(page.items, page.bounds, strict=True):
                if is_out_of_reach(_Ceiling(-bound, -(item.created or 0), item.name)):
                    return
                standing = ItemAt(item, page.state, page.now).standing()
                if self._is_stale(item, standing, bound, page):
                    self._stale.append(item.name)
                if standing and item.name not in seen:
                    seen.add(item.name)
                    yield standing

    def renew(self, wanted: int) -> bool:
        """Spare later walks for so many items this one's trouble. Says whether it was too long."""
        was_long = len(self._stale) > wanted + _STALE_TOLERATED
        if was_long:
            self._moment.renew_bounds(self._stale)
        self._moment.store_sums(self._lagging)
        return was_long

    def _is_stale(
        self, item: CountedItem, standing: Standing | None, bound: float, page: ItemPage
    ) -> bool:
        if standing and standing.score >= _STALE_SHARE * bound:
            return False
        settings = page.state.settings
        if not item.is_listed(settings, page.now):
            return True
        return item.bound(settings, self._moment.renewal_time(page.state)) < _STALE_SHARE * bound

    def _pages(self) -> Iterator[ItemPage]:
        store = self._moment.store
        page = store.page(self._moment.now, self._first_page_size, None, self._tag)
        yield page
        while page.next_cursor is not None:
            size = min(2 * len(page.items), ITEMS_A_CALL)
            page = store.page(page.now, size, page.next_cursor, self._tag)
            yield page

    def _recounted(self, state: BoardState, then: float) -> list[Standing]:
        """The whole list at a time before the bounds were made, for which they do not hold."""
        store = self._moment.store
        items = (item for item in store.read_items() if _has_tag(item, self._tag))
        counted = counted_items(items, store.read_votes(), state.settings, then)
        return sorted(filter(None, (ItemAt(item, state, then).standing() for item in counted)))


def _has_tag(item: CountedItem | StoredItem, tag: str | None) -> bool:
    return tag is None or tag in item.tags
