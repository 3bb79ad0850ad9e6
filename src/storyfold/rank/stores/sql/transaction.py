"""A transaction that holds one board's row, and so is the board's only writer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.batches import statement_batches
from storyfold.rank.changes import (
    Change,
    ChangeSettings,
    ForgetVoter,
    LeaveFormat1,
    LoggedChange,
    Outcome,
)
from storyfold.rank.settings import BoardSettings, settings_from_json
from storyfold.rank.stores.contract import BoardState
from storyfold.rank.stores.sql.apply_changes import ChangeApplier
from storyfold.rank.stores.sql.changed_items import ChangedItems
from storyfold.rank.stores.sql.rows import BoardRows
from storyfold.rank.stores.sql.tables import boards, items, tags, votes

_REPLAY_BATCH = 5000  # changes
_CLEANUP_BATCH = 500  # items

_UPDATE_BOARD = boards.update().where(boards.c.id == sa.bindparam("board"))
_ITEM_NAMES = sa.select(items.c.name).where(items.c.board_id == sa.bindparam("board"))
_DUE_FOR_CLEANUP = (
    _ITEM_NAMES.where(items.c.due <= sa.bindparam("expired_until"))
    .order_by(items.c.due)
    .limit(sa.bindparam("size"))
)


class BoardRecord(NamedTuple):
    """A row of the table of boards, by its columns' names."""

    id: int
    name: str
    settings: str
    latest: float
    bounds_time: float
    position: str | None
    diverged: bool
    blocked_words: str | None

    def state(self) -> BoardState:
        settings = settings_from_json(self.settings)
        return BoardState(settings, self.latest, self.bounds_time, self.blocked_words or "")


class BoardTransaction:
    """Changes a board whose row the connection has locked.

    Attributes:
        record: The board's row as it was when the transaction began.
    """

    def __init__(self, connection: sa.Connection, record: BoardRecord) -> None:
        self.record = record
        self._connection = connection
        self._state = record.state()
        self._new_record = record

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        with self._changing() as changed:
            outcomes = ChangeApplier(changed).apply(changes)
        # More items than the changes can have made, so that deleting keeps ahead.
        self._delete_expired(16 + 2 * len(changes))
        if ForgetVoter in map(type, changes):
            self._delete_all_expired()  # which may still hold the voter's name
        return outcomes

    def replay(self, changes: Iterable[LoggedChange]) -> None:
        """Make any number of changes, those of the settings too."""
        batch: list[Change] = []
        for change in changes:
            if batch and (not isinstance(change, Change) or len(batch) == _REPLAY_BATCH):
                self.apply(batch)
                batch = []
            if isinstance(change, ChangeSettings):
                self.configure(settings_from_json(change.settings_json))
            elif isinstance(change, LeaveFormat1):
                self._know_only_what_format_1_did()
            else:
                batch.append(change)
        if batch:
            self.apply(batch)

    def configure(self, settings: BoardSettings) -> None:
        self._delete_all_expired()
        self._state = self._state._replace(settings=settings)
        self._new_record = self._new_record._replace(settings=settings.to_json())
        names = self._connection.scalars(_ITEM_NAMES, {"board": self.record.id}).all()
        for some in statement_batches(names):
            with self._changing() as changed:
                changed.recount(some)

    def renew_bounds(self, names: Sequence[str], time: float) -> None:
        with self._changing() as changed:
            changed.renew_bounds(names, time)

    def store_sums(self, names: Sequence[str], time: float) -> None:
        with self._changing() as changed:
            changed.store_sums(names, time)

    def rewind(self, time: float) -> None:
        self._delete_all_expired()
        # Shifted and not set, since a vote's time is part of its key.
        shift = self._state.latest - time
        is_later = sa.and_(votes.c.board_id == self.record.id, votes.c.cast_at > time)
        shifted = votes.c.cast_at - shift
        self._delete_repeats(is_later, shifted)
        self._connection.execute(votes.update().where(is_later).values(cast_at=shifted))
        latest = max(self._highest(items.c.created), self._highest(votes.c.cast_at))
        self._state = self._state._replace(latest=latest, bounds_time=latest)
        self.configure(self._state.settings)

    def clear(self) -> None:
        for table in (votes, tags, items):
            self._connection.execute(table.delete().where(table.c.board_id == self.record.id))
        self._state = self._state._replace(latest=0.0, bounds_time=0.0, word_lines="")

    def note_direct_write(self) -> None:
        """If the board is a backup, it now has what Redis lacks, and Redis is to be refilled."""
        self._set_diverged(self.record.position is not None)

    def set_position(self, position: str, *, in_step: bool = False) -> None:
        """Note how far a backup has followed Redis. `in_step` says that one was filled from the other."""
        self._new_record = self._new_record._replace(position=position)
        if in_step:
            self._set_diverged(False)

    def save_record(self) -> None:
        """Write what has changed of the board's row."""
        new = self._new_record._replace(
            latest=self._state.latest,
            bounds_time=self._state.bounds_time,
            blocked_words=self._state.word_lines or None,
        )
        if new != self.record:
            columns = zip(BoardRecord._fields, self.record, new, strict=True)
            changed = {column: value for column, old, value in columns if value != old}
            self._connection.execute(_UPDATE_BOARD, {"board": self.record.id, **changed})

    def _know_only_what_format_1_did(self) -> None:
        """Replaying its log has told the backup more than Redis knows. They must forget alike."""
        was_edited = sa.or_(items.c.fixed, items.c.blocked, items.c.base != 0, items.c.penalty != 1)
        guesses = items.update().values(
            founder=None,
            added=sa.case((was_edited, items.c.created)),
            edited=sa.case((was_edited, items.c.touched), else_=0.0),
        )
        self._connection.execute(guesses.where(items.c.board_id == self.record.id))

    def _set_diverged(self, diverged: bool) -> None:
        self._new_record = self._new_record._replace(diverged=diverged)

    @contextmanager
    def _changing(self) -> Iterator[ChangedItems]:
        changed = ChangedItems(BoardRows(self._connection, self.record.id), self._state)
        yield changed
        changed.write()
        self._state = changed.state()

    def _delete_repeats(
        self, is_moved: sa.ColumnElement[bool], new_time: sa.ColumnElement[float]
    ) -> None:
        """Delete the votes that would be moved to the very time of another from their source."""
        key = list(votes.primary_key)
        other = votes.alias()
        same_source = [other.c[column.name] == column for column in key if column.name != "cast_at"]
        repeats = sa.select(*key).where(is_moved, *same_source, other.c.cast_at == new_time)
        # One by one, since MySQL cannot delete from a table by a query on the same.
        for row in self._connection.execute(repeats).all():
            is_row = (column == value for column, value in zip(key, row, strict=True))
            self._connection.execute(votes.delete().where(*is_row))

    def _highest(self, column: sa.ColumnElement[float]) -> float:
        query = sa.select(sa.func.max(column)).where(column.table.c.board_id == self.record.id)
        return self._connection.scalar(query) or 0.0

    def _delete_all_expired(self) -> None:
        """Before the time of expiry moves back, which would revive whatever happens to be left."""
        while self._delete_expired(_CLEANUP_BATCH):
            pass

    def _delete_expired(self, most_items: int) -> bool:
        """Delete what has expired of the items that are due. Says whether there were any."""
        parameters = {
            "board": self.record.id,
            "expired_until": self._state.expired_until,
            "size": most_items,
        }
        names = self._connection.scalars(_DUE_FOR_CLEANUP, parameters).all()
        if names:
            with self._changing() as changed:
                changed.delete_expired(names)
        return bool(names)
