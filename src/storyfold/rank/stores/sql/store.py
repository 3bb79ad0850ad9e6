"""A board in SQLite, MariaDB, MySQL or PostgreSQL. Writers take turns by locking the board's row."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from storyfold.db.database import Database, without_waiting
from storyfold.db.migrations import migrate
from storyfold.db.shared_databases import shared_database
from storyfold.db.sharing import Share
from storyfold.errors import StoreError, warn
from storyfold.rank.changes import Change, Outcome
from storyfold.rank.items import CountedItem, StoredItem, StoredVote
from storyfold.rank.settings import BoardSettings, settings_from_json
from storyfold.rank.stores.contract import (
    BoardState,
    Cursor,
    History,
    ItemPage,
    NamedItems,
    SqlCursor,
)
from storyfold.rank.stores.sql.changed_items import ChangedItems
from storyfold.rank.stores.sql.rows import (
    ITEM_COLUMNS,
    VOTE_COLUMNS,
    BoardRows,
    item_of_row,
    stored_item_of_row,
)
from storyfold.rank.stores.sql.tables import CHAIN, IS_NAMED, boards, items, tags, votes
from storyfold.rank.stores.sql.transaction import BoardRecord, BoardTransaction

_SCAN_ROWS = 5000
_TRIES_TO_EMPTY_LOG = 20  # each waits a moment for readers

_BOARD = sa.select(boards).where(boards.c.name == sa.bindparam("board"))
_LOCKED_BOARD = _BOARD.with_for_update()
_ORDER = (items.c.minus_bound, items.c.minus_created, items.c.name)
_FIRST_PAGE = (
    sa.select(*ITEM_COLUMNS, items.c.minus_bound)
    .where(items.c.board_id == sa.bindparam("board"), items.c.minus_bound.is_not(None))
    .order_by(*_ORDER)
    .limit(sa.bindparam("size"))
)
_TAG_ORDER = (tags.c.minus_bound, tags.c.minus_created, tags.c.item)
_FIRST_TAG_PAGE = (
    sa.select(tags.c.item, tags.c.minus_bound)
    .where(tags.c.board_id == sa.bindparam("board"), tags.c.tag == sa.bindparam("tag"))
    .where(tags.c.minus_bound.is_not(None))
    .order_by(*_TAG_ORDER)
    .limit(sa.bindparam("size"))
)
_VOTED_FOR = sa.select(votes.c.item, votes.c.cast_at).where(
    votes.c.board_id == sa.bindparam("board"), IS_NAMED, votes.c.voter == sa.bindparam("voter")
)
_FOUNDED = sa.select(items.c.name).where(
    items.c.board_id == sa.bindparam("board"), items.c.founder == sa.bindparam("voter")
)
_LIVE_ITEMS = sa.select(*ITEM_COLUMNS[: len(StoredItem._fields)]).where(
    sa.or_(items.c.touched > sa.bindparam("expired_until"), items.c.blocked)
)
_LIVE_VOTES = sa.select(*VOTE_COLUMNS).where(votes.c.cast_at > sa.bindparam("expired_until"))


class SqlStore:
    """A BoardStore. Boards with one URL share a database. One that is given open is never closed."""

    def __init__(self, name: str, url: str | os.PathLike[str] | Database, timeout: float) -> None:
        self._name = name
        self._share: Share[Database] | None = None
        if isinstance(url, Database):
            self.database = url
        else:
            self._share = shared_database(url, timeout)
            self.database = self._share.resource
        migrate(self.database, CHAIN)

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        record = self.record()
        if record is None and settings:
            self.database.insert_once(
                boards.insert().values(
                    name=self._name,
                    settings=settings.to_json(),
                    latest=0.0,
                    bounds_time=0.0,
                    diverged=False,
                )
            )
            record = self.record()
        return settings_from_json(record.settings) if record else None

    def record(self) -> BoardRecord | None:
        """The board's row, if the database has the board."""
        with self.database.reading() as connection:
            row = connection.execute(_BOARD, {"board": self._name}).first()
        return BoardRecord._make(row) if row else None

    def state(self) -> BoardState:
        with self.database.reading() as connection:
            return self._existing_record(connection).state()

    def configure(self, settings: BoardSettings) -> None:
        with self.transaction() as transaction:
            transaction.note_direct_write()
            transaction.configure(settings)

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        with self.transaction() as transaction:
            transaction.note_direct_write()
            return transaction.apply(changes)

    def page(self, now: float, size: int, after: Cursor | None, tag: str | None) -> ItemPage:
        query, order = (_FIRST_PAGE, _ORDER) if tag is None else (_FIRST_TAG_PAGE, _TAG_ORDER)
        if isinstance(after, SqlCursor):
            query = query.where(*_rows_after(order, after))
        with self.database.reading() as connection:
            record = self._existing_record(connection)
            state = record.state()
            now = max(now, state.bounds_time)
            board_rows = BoardRows(connection, record.id)
            rows = connection.execute(query, {"board": record.id, "tag": tag, "size": size}).all()
            if tag is None:
                found = [item_of_row(row[:-1]) for row in rows]
            else:
                found = board_rows.items_among([row.item for row in rows])
            _bring_sums_to(now, found, ChangedItems(board_rows, state))
        bounds = [-row[-1] for row in rows]
        cursor = None
        if len(found) == size:
            last = found[-1]
            cursor = SqlCursor(-bounds[-1], -(last.created or 0), last.name)
        return ItemPage(state, now, bounds, found, cursor)

    def named(self, now: float, names: Sequence[str]) -> NamedItems:
        with self.database.reading() as connection:
            record = self._existing_record(connection)
            state = record.state()
            now = max(now, state.bounds_time)
            rows = BoardRows(connection, record.id)
            found = rows.items_among(names)
            _bring_sums_to(now, found, ChangedItems(rows, state))
        return NamedItems(state, now, found)

    def traces_of(self, voter: str) -> dict[str, int]:
        with self.database.reading() as connection:
            record = self._existing_record(connection)
            expired_until = record.state().expired_until
            parameters = {"board": record.id, "voter": voter}
            traces = dict.fromkeys(connection.scalars(_FOUNDED, parameters), 0)
            for item, at in connection.execute(_VOTED_FOR, parameters):
                traces[item] = traces.get(item, 0) + (at > expired_until)
        return traces

    def drop_history(self) -> None:
        if not any(self.database.empty_log() for _ in range(_TRIES_TO_EMPTY_LOG)):
            warn(
                f"{self.database.shown}: another connection is reading it, so its -wal file still "
                "has what was erased. Erase it again once that has finished."
            )

    def renew_bounds(self, names: Sequence[str], time: float) -> None:
        with without_waiting(), self.transaction() as transaction:
            transaction.renew_bounds(names, time)

    def store_sums(self, names: Sequence[str], time: float) -> None:
        with without_waiting(), self.transaction() as transaction:
            transaction.store_sums(names, time)

    def sync(self) -> None:
        pass

    def history(self) -> History | None:
        return None

    def rewind(self, time: float) -> None:
        with self.transaction() as transaction:
            transaction.note_direct_write()
            transaction.rewind(time)

    def is_locked(self) -> bool:
        """Whether a write would have to wait for another writer."""
        with suppress(StoreError), without_waiting(), self.transaction():
            return False
        return True

    def read_items(self) -> Iterator[StoredItem]:
        return map(stored_item_of_row, self._scan(items, _LIVE_ITEMS, None))

    def read_votes(self, name: str | None = None) -> Iterator[StoredVote]:
        return map(StoredVote._make, self._scan(votes, _LIVE_VOTES, name))

    def close(self) -> None:
        if self._share:
            self._share.release()

    @contextmanager
    def transaction(self) -> Iterator[BoardTransaction]:
        with self.database.writing(row=(boards.name, self._name)) as connection:
            record = self._existing_record(connection, _LOCKED_BOARD)
            transaction = BoardTransaction(connection, record)
            yield transaction
            transaction.save_record()

    def _existing_record(
        self, connection: sa.Connection, query: sa.Executable = _BOARD
    ) -> BoardRecord:
        row = connection.execute(query, {"board": self._name}).first()
        if row is None:
            raise StoreError(
                f'{self.database.shown}: the board "{self._name}" is gone. Open it again.'
            )
        return BoardRecord._make(row)

    def _scan(
        self, table: sa.Table, query: sa.Select[Any], name: str | None
    ) -> Iterator[sa.Row[Any]]:
        """In the order of the primary key, a slice to a transaction, so that none stays open."""
        board_id, item_name, *rest_of_key = table.primary_key.columns
        key = [item_name, *rest_of_key]
        query = query.where(board_id == sa.bindparam("board")).order_by(*key).limit(_SCAN_ROWS)
        if name is not None:
            query = query.where(item_name == name)
        next_slice = query
        while True:
            with self.database.reading() as connection:
                record = self._existing_record(connection)
                parameters = {"board": record.id, "expired_until": record.state().expired_until}
                rows = connection.execute(next_slice, parameters).all()
            yield from rows
            if len(rows) < _SCAN_ROWS:
                return
            last_key = rows[-1][: len(key)]
            next_slice = query.where(*_rows_after(key, last_key))


def _bring_sums_to(now: float, found: Sequence[CountedItem], changed: ChangedItems) -> None:
    """In memory only."""
    for item in found:
        changed.bring_sums_to(item, now)


def _rows_after(
    columns: Sequence[sa.Column[Any]], values: Sequence[object]
) -> list[sa.ColumnElement[bool]]:
    """Rows after these values. MariaDB does not seek by a comparison of tuples, but by the first."""
    typed = [sa.literal(value, column.type) for column, value in zip(columns, values, strict=True)]
    return [columns[0] >= typed[0], sa.tuple_(*columns) > sa.tuple_(*typed)]
