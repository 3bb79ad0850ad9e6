"""One board's rows within a transaction: read when needed, and written together."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import insert_rows
from storyfold.db.database import slices
from storyfold.rank.stores.sql.tables import items, votes
from storyfold.rank.tally import NEVER, Ballot, Item

Who = tuple[str, str, str, str]  # item, action, voter, key

ITEM_COLUMNS = list(items.c)[1:-2]
BALLOT_COLUMNS = list(votes.c)[1:]
_OF_ITEM = sa.and_(votes.c.board_id == sa.bindparam("board"), votes.c.item == sa.bindparam("name"))
_ITEMS = sa.select(*ITEM_COLUMNS).where(
    items.c.board_id == sa.bindparam("board"), items.c.name.in_(sa.bindparam("names"))
)
_LATER = sa.and_(_OF_ITEM, votes.c.cast_at > sa.bindparam("after"))
_BETWEEN = sa.select(*BALLOT_COLUMNS).where(_LATER, votes.c.cast_at <= sa.bindparam("until"))
_FIRST = sa.select(votes.c.cast_at).where(_LATER).order_by(votes.c.cast_at).limit(1)
_DROP_UNTIL = votes.delete().where(_OF_ITEM, votes.c.cast_at <= sa.bindparam("until"))
_DROP_WHO = votes.delete().where(
    _OF_ITEM,
    *(votes.c[name] == sa.bindparam(f"its_{name}") for name in ("action", "voter", "vote_key")),
)


class Shelf:
    def __init__(self, connection: sa.Connection, board: int) -> None:
        self._connection, self._board = connection, board
        self._items: dict[str, Item | None] = {}
        self._ballots: dict[Who, list[Ballot]] = {}
        self._unwritten: list[Ballot] = []

    def read_ahead(self, names: Iterable[str], whos: Iterable[Who] = ()) -> None:
        """Fetch in a few statements what is about to be asked for one by one."""
        for some in slices([name for name in dict.fromkeys(names) if name not in self._items]):
            self._items.update(dict.fromkeys(some))
            for row in self._connection.execute(_ITEMS, {"board": self._board, "names": some}):
                self._items[row[0]] = item_of(row)
        unknown = [who for who in dict.fromkeys(whos) if who not in self._ballots]
        self._ballots.update({who: [] for who in unknown})
        for part in slices([who for who in unknown if self._items[who[0]]], 200):
            for ballot in self._ballots_of(part):
                self._ballots[ballot[:4]].append(ballot)

    def item(self, name: str) -> Item | None:
        if name not in self._items:
            self.read_ahead([name])
        return self._items[name]

    def put(self, item: Item) -> Item:
        self._items[item.name] = item
        return item

    def ballots_by(self, who: Who) -> list[Ballot]:
        if who not in self._ballots:
            self.read_ahead([who[0]], [who])
        return self._ballots[who]

    def keep(self, ballot: Ballot) -> None:
        """`ballots_by` must have been asked first, or never be asked in this transaction."""
        self._ballots.setdefault(ballot[:4], []).append(ballot)
        self._unwritten.append(ballot)

    def between(self, name: str, after: float, until: float = NEVER) -> list[Ballot]:
        rows = self._about(name, _BETWEEN, after=after, until=until)
        return list(map(Ballot._make, rows))

    def first_after(self, name: str, after: float) -> float:
        return float(self._about(name, _FIRST, after=after).scalar() or NEVER)

    def drop_ballots_by(self, who: Who) -> None:
        self._about(who[0], _DROP_WHO, its_action=who[1], its_voter=who[2], its_vote_key=who[3])
        self._ballots[who] = []

    def drop_ballots_until(self, name: str, until: float) -> None:
        """Only for expired votes, which whoever remembers them ignores."""
        self._about(name, _DROP_UNTIL, until=until)

    def drop(self, name: str) -> None:
        self._about(name, _DROP_UNTIL, until=NEVER)
        self._connection.execute(
            items.delete().where(items.c.board_id == self._board, items.c.name == name)
        )
        self._items[name] = None
        for who in [who for who in self._ballots if who[0] == name]:
            self._ballots[who] = []

    def write(self, changed: Iterable[tuple[Item, float | None]]) -> None:
        """Write the new votes, and these items with their bounds."""
        self._write_ballots()
        rows = [(self._board, *_row_of(item, bound)) for item, bound in changed]
        insert_rows(self._connection, items, rows, replace=True)

    def _write_ballots(self) -> None:
        rows = [(self._board, *ballot) for ballot in self._unwritten]
        insert_rows(self._connection, votes, rows, replace=True)
        self._unwritten = []

    def _about(self, name: str, statement: sa.Executable, **values: Any) -> sa.CursorResult[Any]:
        self._write_ballots()
        return self._connection.execute(statement, {"board": self._board, "name": name, **values})

    def _ballots_of(self, whos: Sequence[Who]) -> list[Ballot]:
        # A join, since SQLite reads a whole board for `(a, b) IN (VALUES ...)`.
        dialect = self._connection.dialect.name
        mark = "?" if dialect == "sqlite" else "%s"
        names = ("item", "action", "voter", "vote_key")
        rows = ", ".join([f"({', '.join([mark] * 4)})"] * len(whos))
        columns = ", ".join(f"v.{column.name}" for column in BALLOT_COLUMNS)
        if dialect == "mysql":
            source, match = f"{votes.name} v", f"({', '.join(names)}) IN ({rows})"
        else:
            source = f"(VALUES {rows}) w CROSS JOIN {votes.name} v"
            match = " AND ".join(f"v.{name} = w.column{n}" for n, name in enumerate(names, 1))
        found = self._connection.exec_driver_sql(
            f"SELECT {columns} FROM {source} WHERE v.board_id = {self._board:d} AND {match}",
            tuple(part for who in whos for part in who),
        )
        return [Ballot._make(c.decode() if type(c) is bytes else c for c in row) for row in found]


def item_of(row: Sequence[Any]) -> Item:
    """From the values of ITEM_COLUMNS."""
    return Item(*row[:-1], *json.loads(row[-1])) if row[-1] else Item(*row[:-1])


def _row_of(item: Item, bound: float | None) -> tuple[Any, ...]:
    details = [item.spellings, item.voters]
    return (
        *(item.name, item.created, item.fixed, item.base, item.penalty, item.blocked),
        *(item.touched, item.merged_into, item.total, item.mass, item.newest, item.cut),
        *(item.oldest, item.due, json.dumps(details) if any(details) else None),
        *((None, None) if bound is None else (0.0 - bound, -(item.created or 0))),
    )
