"""A board as it stands at the time that a reader asks about."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from storyfold.db.database import statement_batches
from storyfold.errors import StoreError
from storyfold.rank.items import CountedItem, counted_items
from storyfold.rank.scores.blocked_words import has_blocked_word
from storyfold.rank.stores.contract import BoardState, BoardStore, RenewalTimes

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
            self.renew(self.lagging(items, state))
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

    def lagging(self, items: Iterable[CountedItem], state: BoardState) -> list[str]:
        """Those whose ended votes every reader has to take out, until they are renewed."""
        edge = max(state.bounds_time, self._renewal_times().sums) - state.settings.vote_lifetime
        return [
            item.name
            for item in items
            if item.lagging_from
            <= (edge if item.lagging_votes > _LAG_VOTES else edge - _LAG_SECONDS)
        ]

    def renew(self, names: Sequence[str]) -> None:
        """Store these items' sums and bounds afresh."""
        # What is read is right without it: a store that is full or locked can still be read.
        with suppress(StoreError):
            for some in statement_batches(names, ITEMS_A_CALL):
                self.store.renew(some, self._renewal_times())

    def _renewal_times(self) -> RenewalTimes:
        if self.is_given:
            return RenewalTimes(bounds=0.0, sums=0.0)
        return RenewalTimes(bounds=self.now - _CLOCK_SKEW, sums=self.now)
