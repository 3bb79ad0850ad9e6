"""The items that a transaction changes, and the upkeep of their sums and bounds.

../redis/script/rows.lua is its twin.
"""

from collections.abc import Sequence

from storyfold.rank.items import CountedItem
from storyfold.rank.stores.contract import BoardState
from storyfold.rank.stores.sql.rows import BoardRows


class ChangedItems:
    """Holds them in memory until `write`. Lives for one transaction, or one slice of a long one.

    Attributes:
        rows: Where they are read and written.
        latest, expired_until, word_lines: As in BoardState, with the changes so far.
    """

    def __init__(self, rows: BoardRows, state: BoardState) -> None:
        self.rows = rows
        self._settings = state.settings
        self.latest = state.latest
        self._bounds_time = state.bounds_time
        self.expired_until = state.expired_until
        self.word_lines = state.word_lines
        self._changed: dict[str, CountedItem] = {}

    def state(self) -> BoardState:
        return BoardState(self._settings, self.latest, self._bounds_time, self.word_lines)

    def advance_time(self, time: float) -> None:
        if time > self.latest:
            self.latest = time
            self._bounds_time = max(self._bounds_time, time)
            self.expired_until = time - self._settings.retention

    def find(self, name: str) -> CountedItem | None:
        """The item, which `write` will then write. One that has expired is deleted instead."""
        if item := self.rows.item(name):
            if item.last_active > self.expired_until or item.blocked:
                self._changed[name] = item
                return item
            self.delete(name)
        return None

    def find_many(self, names: Sequence[str]) -> list[CountedItem]:
        self.rows.prefetch_items(names)
        return [item for item in map(self.find, names) if item]

    def put(self, item: CountedItem) -> CountedItem:
        self._changed[item.name] = item
        self.rows.put_item(item)
        return item

    def delete(self, name: str) -> None:
        self.rows.delete_item(name)
        self._changed.pop(name, None)

    def write(self) -> None:
        """Write each changed item with a fresh bound."""
        bounds = {}
        for item in self._changed.values():
            self.bring_sums_to(item, self._bounds_time)
            if not item.blocked:
                item.cleanup_due = min(item.cleanup_due, item.last_active)
            if item.founder:  # a voter's name expires with the vote
                if item.created and item.created > self.expired_until:
                    item.cleanup_due = min(item.cleanup_due, item.created)
                else:
                    item.founder = ""
            if item.is_listed(self._settings, self._bounds_time):
                bounds[item.name] = item.bound(self._settings, self._bounds_time)
        self.rows.write(self._changed.values(), bounds)
        self._changed = {}

    def bring_sums_to(self, item: CountedItem, now: float) -> None:
        """Have the sums hold just the votes that still count at `now`."""
        edge = now - self._settings.vote_lifetime
        before = item.counted_after
        if edge < before:  # a reader has stored them for a later time
            item.counted_after = edge
            not_yet_ended = self.rows.votes_between(item.name, edge, before)
            for vote in not_yet_ended:
                item.count(vote, self._settings)
            item.lagging_votes = len(not_yet_ended)
        elif item.oldest <= edge:
            self._uncount_until(item, edge)
        item.counted_after = edge

    def renew_bounds(self, names: Sequence[str], time: float) -> None:
        """Have `write` make these items' bounds afresh, for no earlier a time than this."""
        self._bounds_time = max(self._bounds_time, time)
        self.find_many(names)

    def store_sums(self, names: Sequence[str], time: float) -> None:
        """At once, leaving their bounds as they are."""
        items = self.rows.items_among(names)
        for item in items:
            self.bring_sums_to(item, max(self._bounds_time, time))
        self.rows.write_sums(items)

    def delete_expired(self, names: Sequence[str]) -> None:
        """Delete what has expired of these items."""
        for item in self.find_many(names):
            self.bring_sums_to(item, self._bounds_time)
            self.rows.delete_votes_until(item.name, self.expired_until)
            item.cleanup_due = self.rows.first_vote_after(item.name, self.expired_until)

    def recount(self, names: Sequence[str]) -> None:
        """Make these items' sums afresh from their votes."""
        counted_after = self._bounds_time - self._settings.vote_lifetime
        for old in self.find_many(names):
            item = CountedItem(
                *old.without_sums(), counted_after=counted_after, cleanup_due=old.cleanup_due
            )
            self.put(item)
            for vote in self.rows.votes_between(item.name, counted_after):
                item.count(vote, self._settings)

    def _uncount_until(self, item: CountedItem, edge: float) -> None:
        item.voters = {voter: at for voter, at in item.voters.items() if at > edge}
        if item.last_active <= edge:
            item.clear_sums()
            return
        ended = self.rows.votes_between(item.name, item.counted_after, edge)
        for vote in ended:
            item.count(vote, self._settings, sign=-1)
        item.lagging_votes = len(ended)
        item.lagging_from = item.oldest
        item.oldest = self.rows.first_vote_after(item.name, edge)
