"""A board as it stands at the time that a reader asks about."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from storyfold.db.batches import statement_batches
from storyfold.errors import StoreError
from storyfold.rank.items import CountedItem, counted_items
from storyfold.rank.scores.blocked_words import has_blocked_word
from storyfold.rank.stores.contract import BoardState, BoardStore

# Clocks differ, and votes arrive while a caller's `now` is on its way. So a `now` that is up to
# this many seconds before the board's latest vote is taken as that vote's time.
_CLOCK_SKEW = 60.0
# A reader stores an item's sums once they are behind by so many seconds, or so many votes.
_LAG_SECONDS = 60.0
_LAG_VOTES = 50
ITEMS_A_CALL = 500  # keeps each Redis call to a few milliseconds


class Standing(NamedTuple):
    """Sorts into the board's order: by score, then the newer item, then by name."""

    minus_score: float
    minus_created: float
    name: str
    item: CountedItem

    @property
    def score(self) -> float:
        return -self.minus_score


class ItemAt(NamedTuple):
    """An item with its sums as of a time."""

    item: CountedItem
    state: BoardState
    now: float

    def standing(self) -> Standing | None:
        """None if the item is not listed."""
        item, state, now = self
        if item.created is None or item.created > now or not item.is_listed(state.settings, now):
            return None
        if has_blocked_word(item, state):
            return None
        return Standing(-item.score(state.settings, now), -item.created, item.name, item)


class Moment(NamedTuple):
    """A time at which a board is read."""

    store: BoardStore
    now: float
    is_given: bool  # by a caller and not by the clock, so that it must not date any bound
    is_future: bool  # so that sums stored for it would slow the votes that come before

    def time_in_past(self, state: BoardState) -> float | None:
        """The time, if it is from before the stored sums and bounds, which then do not hold."""
        is_skewed = state.latest - _CLOCK_SKEW <= self.now < state.latest
        then = state.latest if is_skewed else self.now
        return then if self.is_given and then < state.bounds_time else None

    def items(self, names: Iterable[str]) -> dict[str, ItemAt]:
        """Those of these items that have not expired."""
        found: dict[str, ItemAt] = {}
        for some in statement_batches(list(dict.fromkeys(names)), ITEMS_A_CALL):
            state, now, items = self.store.named(self.now, some)
            items = [
                item for item in items if item.last_active > state.expired_until or item.blocked
            ]
            if then := self.time_in_past(state):
                now = then
                votes = (vote for item in items for vote in self.store.read_votes(item.name))
                items = counted_items(
                    map(CountedItem.without_sums, items), votes, state.settings, now
                )
            self.store_sums(lagging(items, state, now))
            found |= {item.name: ItemAt(item, state, now) for item in items}
        return found

    def survivors(self, names: Iterable[str]) -> dict[str, ItemAt]:
        """For each of these names, the item that has its votes, if there is one."""
        found = self.items(names)
        while merged := {name: to for name, at in found.items() if (to := at.item.merged_into)}:
            targets = self.items(merged.values())
            for name, target in merged.items():
                if target in targets:
                    found[name] = targets[target]
                else:
                    del found[name]
        return found

    def renewal_time(self, state: BoardState) -> float:
        """What bounds are for once this reader has renewed them."""
        return max(state.bounds_time, self._own_renewal_time())

    def renew_bounds(self, names: Sequence[str]) -> None:
        _try_to_write(self.store.renew_bounds, names, self._own_renewal_time())

    def store_sums(self, names: Sequence[str]) -> None:
        if not self.is_future:
            _try_to_write(self.store.store_sums, names, self.now)

    def _own_renewal_time(self) -> float:
        return 0.0 if self.is_given else self.now - _CLOCK_SKEW


def lagging(items: Iterable[CountedItem], state: BoardState, now: float) -> list[str]:
    """Those whose stored sums are so far from `now` that they slow every reader."""
    long_ended = now - state.settings.vote_lifetime - _LAG_SECONDS
    return [
        item.name
        for item in items
        if item.lagging_votes > _LAG_VOTES or item.lagging_from <= long_ended
    ]


def _try_to_write(
    write: Callable[[Sequence[str], float], None], names: Sequence[str], time: float
) -> None:
    # What is read is right without it: a store that is full or locked can still be read.
    with suppress(StoreError):
        for some in statement_batches(names, ITEMS_A_CALL):
            write(some, time)
