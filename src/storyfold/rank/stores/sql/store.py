"""A board in SQLite, MariaDB, MySQL or PostgreSQL. Writers take turns by locking the board's row."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby, islice
from typing import Any

import sqlalchemy as sa

from storyfold.db.database import Database, slices, without_waiting
from storyfold.db.migrations import migrate
from storyfold.errors import StoreError
from storyfold.rank.settings import BoardSettings, settings_from_json
from storyfold.rank.stores.contract import Change, History, Page, State
from storyfold.rank.stores.sql.apply_changes import Ledger
from storyfold.rank.stores.sql.rows import BALLOT_COLUMNS, ITEM_COLUMNS, Shelf, item_of
from storyfold.rank.stores.sql.tables import CHAIN, boards, items, votes
from storyfold.rank.tally import Ballot, Facts

_BOARD = sa.select(boards).where(boards.c.name == sa.bindparam("board"))
_LOCKED_BOARD = _BOARD.with_for_update()
_UPDATE_BOARD = boards.update().where(boards.c.id == sa.bindparam("board"))
_OF_BOARD = items.c.board_id == sa.bindparam("board")
_DUE = (
    sa.select(items.c.name)
    .where(_OF_BOARD, items.c.due <= sa.bindparam("horizon"))
    .order_by(items.c.due)
    .limit(sa.bindparam("size"))
)
_ORDER = (items.c.minus_bound, items.c.minus_created, items.c.name)
_FIRST_PAGE = (
    sa.select(*ITEM_COLUMNS, items.c.minus_bound)
    .where(_OF_BOARD, items.c.minus_bound.is_not(None))
    .order_by(*_ORDER)
    .limit(sa.bindparam("size"))
)


class Turn:
    """A transaction that holds the board. What is put in `values` is written to the board's row."""

    def __init__(self, connection: sa.Connection, row: sa.Row[Any]) -> None:
        self.connection, self.row = connection, row
        self.state = State(settings_from_json(row.settings), row.latest, row.mark)
        self.values: dict[str, Any] = {}

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        ledger = Ledger(Shelf(self.connection, self.row.id), self.state)
        yield ledger
        ledger.write()
        self.state = State(ledger.settings, ledger.latest, ledger.mark)

    def apply(self, changes: Sequence[Change]) -> list[int]:
        with self.ledger() as ledger:
            outcomes = ledger.apply(changes)
        self._sweep(16 + 2 * len(changes))
        return outcomes

    def replay(self, changes: Iterable[Change]) -> None:
        for configures, run in groupby(changes, lambda change: change[0] == "configure"):
            while some := list(islice(run, 5000)):
                if configures:
                    for _, text in some:
                        self.configure(settings_from_json(text))
                else:
                    self.apply(some)

    def configure(self, settings: BoardSettings) -> None:
        self._sweep_all()
        self.state = self.state._replace(settings=settings)
        self.values["settings"] = settings.to_json()
        names = self.connection.scalars(
            sa.select(items.c.name).where(_OF_BOARD), {"board": self.row.id}
        )
        for some in slices(names.all()):
            with self.ledger() as ledger:
                ledger.recount(some)

    def rewind(self, time: float) -> None:
        self._sweep_all()
        # Shifted and not set, since a vote's time is part of its key.
        late = votes.update().where(votes.c.board_id == self.row.id, votes.c.cast_at > time)
        self.connection.execute(late.values(cast_at=votes.c.cast_at - (self.state.latest - time)))
        times = (
            sa.select(sa.func.max(column)).where(column.table.c.board_id == self.row.id)
            for column in (items.c.created, votes.c.cast_at)
        )
        latest = max(self.connection.scalar(query) or 0.0 for query in times)
        self.state = self.state._replace(latest=latest, mark=latest)
        self.configure(self.state.settings)
        self.values["diverged"] = self.row.position is not None

    def clear(self) -> None:
        for table in (votes, items):
            self.connection.execute(table.delete().where(table.c.board_id == self.row.id))
        self.state = self.state._replace(latest=0.0, mark=0.0)

    def _sweep_all(self) -> None:
        """Before the horizon moves back, which would revive whatever happens to be left."""
        while self._sweep(500):
            pass

    def _sweep(self, size: int) -> bool:
        horizon = self.state.latest - self.state.settings.retention
        due = self.connection.scalars(
            _DUE, {"board": self.row.id, "horizon": horizon, "size": size}
        ).all()
        if due:
            with self.ledger() as ledger:
                ledger.sweep(due)
        return bool(due)


class SqlStore:
    def __init__(self, name: str, url: str | os.PathLike[str] | Database, timeout: float) -> None:
        self._name = name
        self._shared = isinstance(url, Database)
        self.database = url if isinstance(url, Database) else Database(url, timeout)
        migrate(self.database, CHAIN)

    def open(self, settings: BoardSettings | None) -> BoardSettings | None:
        if (row := self.row()) is None and settings:
            new = {"settings": settings.to_json(), "latest": 0.0, "mark": 0.0, "diverged": False}
            self.database.insert_once(boards.insert().values(name=self._name, **new))
            row = self.row()
        return settings_from_json(row.settings) if row else None

    def row(self) -> sa.Row[Any] | None:
        with self.database.reading() as connection:
            return connection.execute(_BOARD, {"board": self._name}).first()

    def state(self) -> State:
        with self.database.reading() as connection:
            return self._view(connection).state

    def configure(self, settings: BoardSettings) -> None:
        with self.turn() as turn:
            turn.configure(settings)
            turn.values["diverged"] = turn.row.position is not None

    def apply(self, changes: Sequence[Change]) -> list[int]:
        with self.turn() as turn:
            turn.values["diverged"] = turn.row.position is not None
            return turn.apply(changes)

    def page(self, now: float, size: int, after: Any) -> Page:
        with self.database.reading() as connection:
            view = self._view(connection)
            query = _FIRST_PAGE if after is None else _FIRST_PAGE.where(*_beyond(_ORDER, after))
            rows = connection.execute(query, {"board": view.row.id, "size": size}).all()
            found, now = [item_of(row[:-1]) for row in rows], max(now, view.state.mark)
            ledger = Ledger(Shelf(connection, view.row.id), view.state)
            for item in found:
                ledger.settle(item, now)
        last = (
            (rows[-1].minus_bound, -rows[-1].created, rows[-1].name) if len(rows) == size else None
        )
        return Page(view.state, now, [-row.minus_bound for row in rows], found, last)

    def tighten(self, names: Sequence[str], time: float) -> None:
        with without_waiting(), self.turn() as turn, turn.ledger() as ledger:
            ledger.mark = max(ledger.mark, time)
            ledger.tighten(names)

    def sync(self) -> None:
        pass

    def history(self) -> History | None:
        return None

    def rewind(self, time: float) -> None:
        with self.turn() as turn:
            turn.rewind(time)

    def is_held(self) -> bool:
        """Whether a write would have to wait for another writer."""
        with suppress(StoreError), without_waiting(), self.turn():
            return False
        return True

    def facts(self, name: str | None = None) -> Iterator[Facts]:
        query = sa.select(*ITEM_COLUMNS[: len(Facts._fields)]).where(
            sa.or_(items.c.touched > sa.bindparam("horizon"), items.c.blocked)
        )
        return map(Facts._make, self._scan(items, query, name))

    def ballots(self, name: str | None = None) -> Iterator[Ballot]:
        query = sa.select(*BALLOT_COLUMNS).where(votes.c.cast_at > sa.bindparam("horizon"))
        return map(Ballot._make, self._scan(votes, query, name))

    def close(self) -> None:
        if not self._shared:
            self.database.close()

    @contextmanager
    def turn(self) -> Iterator[Turn]:
        with self.database.writing() as connection:
            turn = self._view(connection, _LOCKED_BOARD)
            yield turn
            values = {"latest": turn.state.latest, "mark": turn.state.mark, **turn.values}
            if any(getattr(turn.row, column) != value for column, value in values.items()):
                connection.execute(_UPDATE_BOARD, {"board": turn.row.id, **values})

    def _view(self, connection: sa.Connection, query: sa.Executable = _BOARD) -> Turn:
        if (row := connection.execute(query, {"board": self._name}).first()) is None:
            raise StoreError(
                f'{self.database.shown}: the board "{self._name}" is gone. Open it again.'
            )
        return Turn(connection, row)

    def _scan(self, table: sa.Table, query: Any, name: str | None) -> Iterator[sa.Row[Any]]:
        """In the order of the primary key, a slice to a transaction, so that none stays open."""
        board, *key = table.primary_key.columns
        query = query.where(board == sa.bindparam("board")).order_by(*key).limit(5000)
        rest = query = query if name is None else query.where(key[0] == name)
        while True:
            with self.database.reading() as connection:
                view = self._view(connection)
                horizon = view.state.latest - view.state.settings.retention
                rows = connection.execute(rest, {"board": view.row.id, "horizon": horizon}).all()
            yield from rows
            if len(rows) < 5000:
                return
            rest = query.where(*_beyond(key, rows[-1][: len(key)]))


def _beyond(
    columns: Sequence[sa.Column[Any]], values: Sequence[Any]
) -> list[sa.ColumnElement[bool]]:
    """Rows after these values. MariaDB does not seek by a comparison of tuples, but by the first."""
    typed = [sa.literal(value, column.type) for column, value in zip(columns, values, strict=True)]
    return [columns[0] >= typed[0], sa.tuple_(*columns) > sa.tuple_(*typed)]
