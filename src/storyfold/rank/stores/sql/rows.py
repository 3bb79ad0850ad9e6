"""One board's items and votes within a transaction: read when needed, and written together."""

import json
from bisect import bisect, insort
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from storyfold.db.batches import statement_batches
from storyfold.db.bulk import insert_rows
from storyfold.rank.items import NEVER, CountedItem, StoredItem, StoredVote, VoteSource
from storyfold.rank.stores.sql.tables import IS_NAMED, items, tags, votes

# In the order of the fields of CountedItem and of StoredVote.
ITEM_COLUMNS = [
    column for column in items.c if column.name not in ("board_id", "minus_bound", "minus_created")
]
VOTE_COLUMNS = [column for column in votes.c if column.name != "board_id"]
_SOURCE_COLUMNS = ("item", "action", "voter", "vote_key")
_SOURCES_A_STATEMENT = 200
_TIME = attrgetter("at")
_FOUNDER_COLUMN = StoredItem._fields.index("founder")
_TAGS_COLUMN = StoredItem._fields.index("tags")


def _from_votes(index: str, *columns: sa.Column[Any]) -> sa.Select[Any]:
    """Left to itself, MariaDB often picks another index, and reads all of an item's votes."""
    return sa.select(*columns).with_hint(votes, f"FORCE INDEX (storyfold_votes_{index})", "mysql")


_NAMED_ITEMS = sa.select(*ITEM_COLUMNS).where(
    items.c.board_id == sa.bindparam("board"), items.c.name.in_(sa.bindparam("names"))
)
_OF_ITEM = sa.and_(votes.c.board_id == sa.bindparam("board"), votes.c.item == sa.bindparam("name"))
_AFTER = votes.c.cast_at > sa.bindparam("after")
_UNTIL = votes.c.cast_at <= sa.bindparam("until")
_VOTES_BETWEEN = _from_votes("time", *VOTE_COLUMNS).where(_OF_ITEM, _AFTER, _UNTIL)
_FIRST_VOTE = (
    _from_votes("time", votes.c.cast_at).where(_OF_ITEM, _AFTER).order_by(votes.c.cast_at).limit(1)
)
_LAST_VOTE = _FIRST_VOTE.order_by(None).order_by(votes.c.cast_at.desc())
_LATEST_VOTERS = (
    _from_votes("named", votes.c.voter, votes.c.cast_at)
    .where(_OF_ITEM, IS_NAMED, votes.c.vote_key == "")
    .order_by(votes.c.cast_at.desc())
    .limit(sa.bindparam("size"))
)
# Only columns that the index has, or SQLite prefers the primary key, and reads the items' every vote.
_SOURCES_OF_VOTER = _from_votes("voter", votes.c.item, votes.c.action).where(
    votes.c.board_id == sa.bindparam("board"),
    IS_NAMED,
    votes.c.voter == sa.bindparam("its_voter"),
    votes.c.item.in_(sa.bindparam("names")),
)
_UPDATE_ITEM = items.update().where(
    items.c.board_id == sa.bindparam("board"), items.c.name == sa.bindparam("its_name")
)
_DELETE_TAGS = tags.delete().where(
    tags.c.board_id == sa.bindparam("board"), tags.c.item == sa.bindparam("name")
)
_DELETE_VOTES_UNTIL = votes.delete().where(_OF_ITEM, _UNTIL)
_DELETE_VOTES_OF_SOURCE = votes.delete().where(
    _OF_ITEM,
    votes.c.action == sa.bindparam("its_action"),
    votes.c.voter == sa.bindparam("its_voter"),
    votes.c.vote_key == sa.bindparam("its_key"),
)


class BoardRows:
    """Remembers what it has read, and holds new votes back until a statement may need them."""

    def __init__(self, connection: sa.Connection, board_id: int) -> None:
        self._connection = connection
        self._board_id = board_id
        self._items: dict[str, CountedItem | None] = {}  # None if there is no such item
        self._votes: dict[VoteSource, list[StoredVote]] = {}  # earliest first
        self._unwritten: list[StoredVote] = []

    def prefetch_items(self, names: Iterable[str]) -> None:
        """Fetch in a few statements what is about to be asked for one by one."""
        unknown = [name for name in dict.fromkeys(names) if name not in self._items]
        for some in statement_batches(unknown):
            self._items.update(dict.fromkeys(some))
            rows = self._connection.execute(_NAMED_ITEMS, {"board": self._board_id, "names": some})
            for item in map(item_of_row, rows):
                self._items[item.name] = item

    def prefetch_votes(self, sources: Iterable[VoteSource]) -> None:
        """The same for the votes of these sources, whose items must have been fetched."""
        of_known_items = []
        for source in sources:
            if source not in self._votes:
                self._votes[source] = []
                if self._items[source.item]:
                    of_known_items.append(source)
        for some in statement_batches(of_known_items, _SOURCES_A_STATEMENT):
            for vote in self._select_votes(some):
                insort(self._votes[vote.source()], vote, key=_TIME)

    def item(self, name: str) -> CountedItem | None:
        if name not in self._items:
            self.prefetch_items([name])
        return self._items[name]

    def items_among(self, names: Sequence[str]) -> list[CountedItem]:
        """Those of these items that there are, in this order."""
        self.prefetch_items(names)
        return [item for item in map(self.item, names) if item]

    def put_item(self, item: CountedItem) -> None:
        self._items[item.name] = item

    def delete_item(self, name: str) -> None:
        """Delete an item with all its votes."""
        self.delete_votes_until(name, NEVER)
        if item := self._items[name]:
            self.delete_tags(item)
        self._connection.execute(
            items.delete().where(items.c.board_id == self._board_id, items.c.name == name)
        )
        self._items[name] = None
        for source in self._votes:
            if source.item == name:
                self._votes[source] = []

    def delete_tags(self, item: CountedItem) -> None:
        if item.tags:
            self._connection.execute(_DELETE_TAGS, {"board": self._board_id, "name": item.name})

    def votes_of(self, source: VoteSource) -> list[StoredVote]:
        if source not in self._votes:
            self.prefetch_items([source.item])
            self.prefetch_votes([source])
        return self._votes[source]

    def votes_around(self, source: VoteSource, time: float) -> list[StoredVote]:
        """A source's last vote up to a time and its first after that, where it has them."""
        of_source = self.votes_of(source)
        if len(of_source) <= 1:
            return of_source
        place = bisect(of_source, time, key=_TIME)
        return of_source[max(place - 1, 0) : place + 1]

    def add_vote(self, source: VoteSource, vote: StoredVote) -> None:
        """`votes_of` its source must have been asked first, or never be asked in this transaction."""
        insort(self._votes.setdefault(source, []), vote, key=_TIME)
        self._unwritten.append(vote)

    def votes_between(self, name: str, after: float, until: float = NEVER) -> list[StoredVote]:
        rows = self._execute_on_votes(name, _VOTES_BETWEEN, after=after, until=until)
        return list(map(StoredVote._make, rows))

    def first_vote_after(self, name: str, after: float) -> float:
        """The time of an item's first later vote, or NEVER."""
        return float(self._execute_on_votes(name, _FIRST_VOTE, after=after).scalar() or NEVER)

    def last_vote_after(self, name: str, after: float) -> float:
        """The time of an item's last vote if that is later, or 0."""
        return float(self._execute_on_votes(name, _LAST_VOTE, after=after).scalar() or 0)

    def votes_by(self, voter: str, names: Sequence[str]) -> dict[str, list[StoredVote]]:
        """A voter's votes for each of a few hundred items, which must have been fetched."""
        self._write_votes()
        parameters = {"board": self._board_id, "its_voter": voter, "names": names}
        rows = self._connection.execute(_SOURCES_OF_VOTER, parameters)
        sources = {VoteSource(row.item, row.action, voter, key="") for row in rows}
        self.prefetch_votes(sources)
        found: dict[str, list[StoredVote]] = {name: [] for name in names}
        for source in sources:
            found[source.item] += self.votes_of(source)
        return found

    def latest_voters(self, name: str, after: float, count: int) -> dict[str, float]:
        """So many of those who voted for an item after a time, each with their latest vote's."""
        size = 2 * count
        while True:
            latest = self._execute_on_votes(name, _LATEST_VOTERS, size=size)
            rows = [row for row in latest if row.cast_at > after]
            voters: dict[str, float] = {}
            for row in rows:
                if len(voters) < count:
                    voters.setdefault(row.voter, row.cast_at)
            if len(voters) == count or len(rows) < size:
                return voters
            size *= 8

    def delete_votes_of(self, source: VoteSource) -> None:
        self._execute_on_votes(
            source.item,
            _DELETE_VOTES_OF_SOURCE,
            its_action=source.action,
            its_voter=source.voter,
            its_key=source.key,
        )
        self._votes[source] = []

    def delete_votes_until(self, name: str, until: float) -> None:
        """`votes_of` may still give them, which does no harm if they have expired."""
        self._execute_on_votes(name, _DELETE_VOTES_UNTIL, until=until)

    def write(self, changed: Iterable[CountedItem], bounds: Mapping[str, float]) -> None:
        """Write the new votes, and these items. Those that are listed have a bound."""
        self._write_votes()
        item_rows = []
        tag_rows = []
        for item in changed:
            order = _order_of(item, bounds.get(item.name))
            item_rows.append((self._board_id, *_row_of_item(item), *order))
            tag_rows += [(self._board_id, item.name, tag, *order) for tag in item.tags]
        insert_rows(self._connection, items, item_rows, replace=True)
        insert_rows(self._connection, tags, tag_rows, replace=True)

    def write_sums(self, changed: Iterable[CountedItem]) -> None:
        """Write these items but not their bounds."""
        sum_columns = [column.name for column in ITEM_COLUMNS[_TAGS_COLUMN + 1 :]]
        rows = []
        for item in changed:
            sums = zip(sum_columns, _row_of_item(item)[_TAGS_COLUMN + 1 :], strict=True)
            rows.append({"board": self._board_id, "its_name": item.name, **dict(sums)})
        if rows:
            self._connection.execute(_UPDATE_ITEM, rows)

    def _write_votes(self) -> None:
        rows = [(self._board_id, *vote) for vote in self._unwritten]
        insert_rows(self._connection, votes, rows, replace=True)
        self._unwritten = []

    def _execute_on_votes(
        self, name: str, statement: sa.Executable, **values: str | float
    ) -> sa.CursorResult[Any]:
        """Run a statement on one item's votes, the new ones included."""
        self._write_votes()
        parameters = {"board": self._board_id, "name": name, **values}
        return self._connection.execute(statement, parameters)

    def _select_votes(self, sources: Sequence[VoteSource]) -> list[StoredVote]:
        query = _votes_of_sources(self._connection.dialect.name, self._board_id, len(sources))
        parameters = tuple(value for source in sources for value in source)
        found = []
        for row in self._connection.exec_driver_sql(query, parameters):
            # MariaDB gives names as bytes, which nothing decodes for a statement in plain SQL.
            cells = [cell.decode() if type(cell) is bytes else cell for cell in row]
            found.append(StoredVote._make(cells))
        return found


def _votes_of_sources(dialect: str, board_id: int, sources: int) -> str:
    """The SQL that selects the votes of so many sources, with a placeholder for each one's fields."""
    columns = ", ".join(f"v.{column.name}" for column in VOTE_COLUMNS)
    of_board = f"v.board_id = {board_id:d}"
    # Each of the three would read a whole board for `(a, b) IN (...)`, and has its own remedy.
    if dialect == "mysql":
        one_match = " AND ".join(f"{name} = %s" for name in _SOURCE_COLUMNS)
        match = " OR ".join([one_match] * sources)
        table = f"{votes.name} v FORCE INDEX (PRIMARY)"
        return f"SELECT {columns} FROM {table} WHERE {of_board} AND ({match})"
    one_source = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(_SOURCE_COLUMNS))
    wanted = f"(VALUES {', '.join([f'({one_source})'] * sources)}) w"
    match = " AND ".join(
        f"v.{name} = w.column{number}" for number, name in enumerate(_SOURCE_COLUMNS, 1)
    )
    found = f"{votes.name} v WHERE {of_board} AND {match}"
    if dialect == "postgresql":  # OFFSET keeps it from turning the join around on a new board
        found = f"LATERAL (SELECT * FROM {found} OFFSET 0) v"
    return f"SELECT {columns} FROM {wanted} CROSS JOIN {found}"


def item_of_row(row: Sequence[Any]) -> CountedItem:
    """From the values of ITEM_COLUMNS."""
    *fields, details = row
    item = CountedItem(*_decoded(fields))
    item.spellings, item.voters, item.actions = json.loads(details)
    return item


def stored_item_of_row(row: Sequence[Any]) -> StoredItem:
    """From the values of those of ITEM_COLUMNS that hold no sums."""
    return StoredItem._make(_decoded(list(row)))


def _decoded(fields: list[Any]) -> list[Any]:
    fields[_FOUNDER_COLUMN] = fields[_FOUNDER_COLUMN] or ""
    fields[_TAGS_COLUMN] = tuple(json.loads(fields[_TAGS_COLUMN])) if fields[_TAGS_COLUMN] else ()
    return fields


def _order_of(item: CountedItem, bound: float | None) -> tuple[float | None, float | None]:
    """`minus_bound`, which is never -0.0, and `minus_created`."""
    return (None, None) if bound is None else (0.0 - bound, -(item.created or 0))


def _row_of_item(item: CountedItem) -> tuple[object, ...]:
    """The values of ITEM_COLUMNS."""
    return (
        item.name,
        item.created,
        item.created_given,
        item.base_points,
        item.penalty,
        item.blocked,
        item.last_active,
        item.merged_into,
        item.founder or None,
        item.added,
        item.edited,
        json.dumps(item.tags) if item.tags else None,
        item.total,
        item.faded_total,
        item.long_total,
        item.newest,
        item.counted_after,
        item.oldest,
        item.cleanup_due,
        json.dumps([item.spellings, item.voters, item.actions]),
    )
