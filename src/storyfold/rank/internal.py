"""What Storyfold's other packages need of a board, and its users do not."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from storyfold.db.batches import statement_batches
from storyfold.model import utc_time
from storyfold.rank.board import Board
from storyfold.rank.changes import CastVote, Change, WithdrawVote
from storyfold.rank.inputs import ChangeBuilder, from_stored
from storyfold.rank.items import StoredVote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.stores.contract import History


class InternalBoard(Board):
    """A board whose changes can be made first and applied later, and whose backup can be watched."""

    def births(self) -> dict[str, datetime]:
        """The births that were given; any other item is born again at its first vote."""
        return {
            from_stored(item.name): utc_time(item.created)
            for item in self._store.read_items()
            if item.created_given and item.created
        }

    def latest(self) -> datetime | None:
        """The board's own time: that of its latest vote or birth."""
        latest = self._store.state().latest
        return utc_time(latest) if latest else None

    def expired_until(self) -> float:
        """Votes up to this time are past the retention."""
        return self._store.state().expired_until

    def stored_settings(self) -> BoardSettings:
        return self._store.state().settings

    def configure(self, settings: BoardSettings) -> None:
        """Store other settings, and count all votes again."""
        self._store.configure(settings)
        self._builder.settings = settings

    def hottest_among(self, items: Sequence[str], now: datetime) -> dict[str, float]:
        """The scores of those of these items that are listed themselves, in the order of `top`."""
        found = self._moment(now).items(items).values()
        standings = sorted(filter(None, (each.standing() for each in found)))
        return {standing.name: standing.score for standing in standings}

    def stored_votes(self, item: str) -> list[StoredVote]:
        """The item's own: none if it has been merged into another."""
        return list(self._store.read_votes(item))

    def merged_among(self, items: Iterable[str]) -> dict[str, str]:
        """For each of these items that has been merged, the one that it was merged into."""
        parts = (self._store.named(0, some) for some in statement_batches(sorted(items)))
        return {
            item.name: item.merged_into for part in parts for item in part.items if item.merged_into
        }

    def survivors(self, items: Iterable[str]) -> dict[str, str]:
        """For each of these items, the one that has its votes."""
        found = {item: item for item in items}
        merged = self.merged_among(found)
        while merged:
            found = {item: merged.get(holder, holder) for item, holder in found.items()}
            merged = self.merged_among(set(merged.values()))
        return found

    def vote_change(
        self,
        item: str,
        *,
        voter: str | None = None,
        action: str = "click",
        key: str | None = None,
        at: datetime | None = None,
    ) -> CastVote:
        """The change that `vote` would make now. It is checked, and safe to apply twice."""
        return self._builder.vote(self._now(), item, voter, action, at, key, count=1)

    def withdrawal_change(
        self, item: str, *, voter: str | None, action: str, key: str | None = None
    ) -> WithdrawVote:
        """The change that `withdraw` would make."""
        return self._builder.withdrawal(item, voter, action, key)

    def apply(self, changes: Sequence[Change]) -> int:
        """Changes of any kinds, in order and in batches. Gives how many had an effect."""
        return self._apply(changes)

    def history(self) -> History | None:
        """Stays the same as long as Redis loses nothing. None for a board that has no backup."""
        return self._store.history()

    def back_up(self) -> None:
        """Bring the backup, if there is one, up to date."""
        self._store.sync()

    def backed_up_history(self) -> History | None:
        """Bring the backup up to date. It then has every change made since this history began."""
        self.back_up()
        return self._store.history()

    def rewind(self, time: float) -> None:
        """After births were moved back to a time, take later votes and the board's time there too."""
        self._store.rewind(time)


class DryRunBoard(InternalBoard):
    """Refuses the votes and items that a board with these settings would, and stores nothing.

    Calls are tried on it before a board is made or changed, so that a refusal leaves nothing behind.
    It has no store, so only the methods that add votes, items or words may be called.
    """

    def __init__(self, name: str, settings: BoardSettings) -> None:
        self.name = name
        self._clock = None
        self._builder = ChangeBuilder(name, settings, lambda: settings)

    def stored_settings(self) -> BoardSettings:
        return self._builder.settings

    def block_words(self, words: Iterable[str]) -> None:
        self._builder.word_block(words, blocked=True)

    def _apply(self, changes: Sequence[Change]) -> int:
        return 0
