"""What Storyfold's other packages need of a board, and its users do not."""

from collections.abc import Sequence
from datetime import UTC, datetime

from storyfold.rank.board import Board
from storyfold.rank.inputs import written
from storyfold.rank.settings import Settings
from storyfold.rank.stores.contract import Change, History


def births_of(board: Board) -> dict[str, datetime]:
    """Those that were given; any other item is born again at its first vote."""
    facts = board._store.facts()
    return {
        written(f.name): datetime.fromtimestamp(f.created, UTC)
        for f in facts
        if f.fixed and f.created
    }


def latest_of(board: Board) -> datetime | None:
    latest = board._store.state().latest
    return datetime.fromtimestamp(latest, UTC) if latest else None


def settings_of(board: Board) -> Settings:
    return board._store.state().settings


def vote_for(
    board: Board,
    item: str,
    *,
    voter: str | None = None,
    action: str = "click",
    key: str | None = None,
    at: datetime | None = None,
) -> Change:
    """The change that `Board.vote` would make now. It is checked, and safe to apply twice."""
    return board._ballot(board._now(), item, voter, action, at, key, 1)


def withdrawal_from(
    board: Board, item: str, *, voter: str | None, action: str, key: str | None = None
) -> Change:
    return board._withdrawal(item, voter, action, key)


def apply_changes(board: Board, changes: Sequence[Change]) -> int:
    """Changes of any kinds, in order and in batches. Gives how many had an effect."""
    return board._cast(list(changes))


def history_of(board: Board) -> History | None:
    """Stays the same as long as Redis loses nothing. None for a board that has no backup."""
    return board._store.history()


def backed_up_history(board: Board) -> History | None:
    """Bring the backup up to date. It then has every change made since this history was first given."""
    board._store.sync()
    return board._store.history()


def rewind(board: Board, time: float) -> None:
    """After births were moved back to a time, take later votes and the board's own time there too."""
    board._store.rewind(time)
