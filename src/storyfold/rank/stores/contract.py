"""The contract that both stores keep.

A board changes only by the changes in rank/changes.py, which have the same outcomes in both.

A board has its own time, `latest`: that of its latest vote or birth. Retention is measured back
from it, so that an old archive is not judged by today's clock, and reading never deletes.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias

from storyfold.rank.changes import AdvanceTime, BlockWords, Change, CopyItem, CopyVote, Outcome
from storyfold.rank.items import CountedItem, StoredItem, StoredVote
from storyfold.rank.settings import BoardSettings


class BoardState(NamedTuple):
    settings: BoardSettings
    latest: float
    bounds_time: float  # no stored bound was made for a later time; never before `latest`
    word_lines: str  # the blocked words, one a line, in any order

    @property
    def expired_until(self) -> float:
        """Votes and items up to this time have expired, whether or not they are deleted yet."""
        return self.latest - self.settings.retention

    @property
    def blocked_words(self) -> frozenset[str]:
        return _words_of(self.word_lines)


class SqlCursor(NamedTuple):
    """The last item of a page, by the columns of the index that orders them."""

    minus_bound: float
    minus_created: float
    name: str


class RedisCursor(NamedTuple):
    """The last item of a page, as the sorted set that orders them has it."""

    minus_bound: bytes
    member: bytes


Cursor: TypeAlias = SqlCursor | RedisCursor


class ItemPage(NamedTuple):
    """Items in the order of their bounds: highest first, then newest first, then by name."""

    state: BoardState
    now: float  # the time asked for, or `bounds_time` if that is later
    bounds: list[float]
    items: list[CountedItem]  # with their sums as of `now`, but perhaps only what a list needs
    next_cursor: Cursor | None  # None on the last page


class NamedItems(NamedTuple):
    state: BoardState
    now: float  # these two are as in `ItemPage`
    items: list[CountedItem]


class History(NamedTuple):
    """Names a stretch of time in which a Redis with a backup has lost nothing."""

    recoveries: int  # times that this process found it restarted, emptied or behind
    epoch: int  # rises when any process refills it


class ReadableBoard(Protocol):
    """A board that can be read whole."""

    def state(self) -> BoardState: ...

    def read_items(self) -> Iterator[StoredItem]:
        """All items that have not expired."""

    def read_votes(self, name: str | None = None) -> Iterator[StoredVote]:
        """All votes that have not expired, or one item's."""


class BoardStore(ReadableBoard, Protocol):
    """Safe to share between threads and processes. Failures raise StoreError within a timeout."""

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        """The stored settings. A board that is not there is made, if settings are given."""

    def configure(self, settings: BoardSettings) -> None:
        """Change the settings, and count every item's votes again."""

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        """Make the changes in order, each whole or not at all. Gives each one's outcome."""

    def page(self, now: float, size: int, after: Cursor | None, tag: str | None) -> ItemPage:
        """The listed items after a cursor. With none, or another kind of store's, the first."""

    def named(self, now: float, names: Sequence[str]) -> NamedItems:
        """Those of a few hundred items that there are, whether they are listed or not."""

    def traces_of(self, voter: str) -> dict[str, int]:
        """The items that hold a voter's name, each with the number of their unexpired votes."""

    def drop_history(self) -> None:
        """Bring the backup up to date, and empty the logs that still have what was erased."""

    def renew_bounds(self, names: Sequence[str], time: float) -> None:
        """Make these items' bounds afresh, for `time` or `bounds_time`, whichever is later.

        Readers call this, so it raises StoreError rather than wait for a writer.
        """

    def store_sums(self, names: Sequence[str], time: float) -> None:
        """The same for their sums alone. That changes no result: sums can be taken back in time."""

    def sync(self) -> None:
        """Bring the backup, if there is one, up to date."""

    def history(self) -> History | None:
        """None if there is no backup."""

    def rewind(self, time: float) -> None:
        """Move later votes back to a time, and `latest` with them, if the board is kept in SQL."""

    def close(self) -> None: ...


def changes_to_copy(board: ReadableBoard) -> Iterator[Change]:
    """The changes that would fill an empty store with this board."""
    state = board.state()
    yield AdvanceTime(state.latest)
    yield BlockWords(sorted(state.blocked_words), blocked=True)
    yield from map(CopyItem._make, board.read_items())
    yield from map(CopyVote._make, board.read_votes())


@lru_cache(maxsize=32)
def _words_of(lines: str) -> frozenset[str]:
    return frozenset(lines.split("\n")) - {""}
