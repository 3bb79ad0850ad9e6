"""The contract that both stores keep.

A board changes only by the changes below. Each has one outcome for a given history, whenever
expired rows happen to be deleted, so replaying Redis' changes in SQL gives the same board.

    ("vote", *Ballot)                              ("block", item, clock, blocked)
    ("withdraw", item, action, voter, key)         ("merge", item, clock, into)
    ("add", item, clock, created, base, penalty)   ("remove", item)

Three more fill a store from another, unchecked: ("put", *Facts), ("keep", *Ballot) and
("reach", latest). A backup also replays ("configure", settings as text).

A board has its own time, `latest`: that of its latest vote or birth. Retention is measured back
from it, so that an old archive is not judged by today's clock, and reading never deletes.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from storyfold.rank.settings import BoardSettings
from storyfold.rank.tally import Ballot, Facts, Item

Change = Sequence[Any]
DONE, NO_EFFECT, TOO_OLD = 1, 0, -1


class State(NamedTuple):
    settings: BoardSettings
    latest: float
    mark: float  # no stored bound was made for a later time; never before `latest`


class Page(NamedTuple):
    """Items in the order of their bounds: highest first, then newest first, then by name."""

    state: State
    now: float  # the time asked for, or the mark if that is later
    bounds: list[float]
    items: list[Item]  # with their sums as of `now`
    after: Any  # where the next page starts


class History(NamedTuple):
    """Names a stretch of time in which a Redis with a backup has lost nothing."""

    recoveries: int  # times that this process found it restarted, emptied or behind
    epoch: int  # rises when any process refills it


class Source(Protocol):
    """A board that can be read whole."""

    def state(self) -> State: ...

    def facts(self, name: str | None = None) -> Iterator[Facts]:
        """Of all items that have not expired, or of one."""

    def ballots(self, name: str | None = None) -> Iterator[Ballot]:
        """All votes that have not expired, or one item's."""


class Store(Source, Protocol):
    """Safe to share between threads and processes. Failures raise StoreError within a timeout."""

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        """The stored settings. A board that is not there is made, if settings are given."""

    def configure(self, settings: BoardSettings) -> None:
        """Change the settings, and count every item's votes again."""

    def apply(self, changes: Sequence[Change]) -> list[int]:
        """Make the changes in order, all or none. Gives each one's outcome."""

    def page(self, now: float, size: int, after: Any) -> Page: ...

    def tighten(self, names: Sequence[str], time: float) -> None:
        """Make these items' bounds afresh, for `time` or the mark, whichever is later.

        Readers call this, so it raises StoreError rather than wait for a writer.
        """

    def sync(self) -> None:
        """Bring the backup, if there is one, up to date."""

    def history(self) -> History | None:
        """None if there is no backup."""

    def rewind(self, time: float) -> None:
        """Move later votes back to a time, and `latest` with them, if the board is kept in SQL."""

    def close(self) -> None: ...


def contents(store: Source) -> Iterator[Change]:
    """The changes that would fill an empty store with this one's board."""
    yield "reach", store.state().latest
    yield from (("put", *facts) for facts in store.facts())
    yield from (("keep", *ballot) for ballot in store.ballots())
