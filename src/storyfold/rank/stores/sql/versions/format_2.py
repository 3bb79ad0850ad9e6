"""Boards, format 2: tags, blocked words, a second faded sum, and what `forget` and `explain` need.

MariaDB commits each change of a table, so every step must be able to run again.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongText, exact

revision = "2"
down_revision = "1"

_ITEMS_A_STEP = 500
_boards = sa.table("storyfold_boards", sa.column("id"))
_items = sa.table(
    "storyfold_items",
    sa.column("board_id"),
    sa.column("name", exact(1000)),
    sa.column("cut"),
    sa.column("details", LongText),
)
_votes = sa.table(
    "storyfold_votes",
    sa.column("board_id"),
    sa.column("item", exact(1000)),
    sa.column("action", exact(64)),
    sa.column("cast_at"),
    sa.column("times"),
)


def upgrade() -> None:
    # First, so that a process of format 1 that still runs fails, and does not write wrong sums.
    if "mark" in _columns_of("storyfold_boards"):
        op.alter_column(
            "storyfold_boards",
            "mark",
            new_column_name="bounds_time",
            existing_type=sa.Double,
            existing_nullable=False,
        )
    _add_columns("storyfold_boards", sa.Column("blocked_words", LongText))
    _add_columns(
        "storyfold_items",
        sa.Column("founder", exact(255)),
        sa.Column("added", sa.Double),
        sa.Column("edited", sa.Double, nullable=False, server_default="0"),
        sa.Column("tags", LongText),
        sa.Column("long_mass", sa.Double, nullable=False, server_default="0"),
    )
    _add_tags()
    _index_named_votes("storyfold_votes_voter", "board_id", "voter", "item")
    _index_named_votes("storyfold_votes_named", "board_id", "item", "vote_key", "cast_at")
    if op.get_bind().dialect.name == "postgresql":  # tables.py says why
        op.drop_index("storyfold_votes_time")
        op.create_index(
            "storyfold_votes_time",
            "storyfold_votes",
            ["board_id", "item", "cast_at"],
            postgresql_where=sa.text("cast_at IS NOT NULL"),
        )
    # Format 1 does not say when an item was edited, so its latest activity stands in.
    op.execute(
        "UPDATE storyfold_items SET added = created, edited = touched "
        "WHERE edited = 0 AND (fixed OR blocked OR base <> 0 OR penalty <> 1)"
    )
    for board in op.get_bind().scalars(sa.select(_boards.c.id)).all():
        for some in _items_of(board):
            _count_actions(board, some)


def _columns_of(table: str) -> set[str]:
    return {column["name"] for column in sa.inspect(op.get_bind()).get_columns(table)}


def _add_columns(table: str, *columns: sa.Column[Any]) -> None:
    present = _columns_of(table)
    for column in columns:
        if column.name not in present:
            op.add_column(table, column)


def _add_tags() -> None:
    order = sa.Index(
        "storyfold_tags_order", "board_id", "tag", "minus_bound", "minus_created", "item"
    )
    sa.Table(
        "storyfold_tags",
        sa.MetaData(),
        sa.Column("board_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("item", exact(1000), primary_key=True),
        sa.Column("tag", exact(255), primary_key=True),
        sa.Column("minus_bound", sa.Double),
        sa.Column("minus_created", sa.Double),
        order,
        sqlite_with_rowid=False,
        **TABLE_OPTIONS,
    ).create(op.get_bind(), checkfirst=True)
    order.create(op.get_bind(), checkfirst=True)


def _index_named_votes(name: str, *columns: str) -> None:
    if not sa.inspect(op.get_bind()).has_index("storyfold_votes", name):
        is_named = sa.text("length(voter) > 0")
        op.create_index(
            name, "storyfold_votes", columns, sqlite_where=is_named, postgresql_where=is_named
        )


def _items_of(board: int) -> Iterator[Sequence[Any]]:
    query = (
        sa.select(_items.c.name, _items.c.cut, _items.c.details)
        .where(_items.c.board_id == board)
        .order_by(_items.c.name)
        .limit(_ITEMS_A_STEP)
    )
    last = ""
    while some := op.get_bind().execute(query.where(_items.c.name > last)).all():
        yield some
        last = some[-1].name


def _count_actions(board: int, items: Sequence[Any]) -> None:
    """Add the counted votes of each action to the details, and drop voters who no longer count."""
    of_item = sa.and_(_votes.c.board_id == _items.c.board_id, _votes.c.item == _items.c.name)
    query = (
        sa.select(_items.c.name, _votes.c.action, sa.func.sum(_votes.c.times))
        .join_from(_items, _votes, of_item)
        .where(_items.c.board_id == board, _items.c.name.between(items[0].name, items[-1].name))
        .where(_votes.c.cast_at > _items.c.cut)
        .group_by(_items.c.name, _votes.c.action)
    )
    actions: dict[str, dict[str, int]] = defaultdict(dict)
    for name, action, count in op.get_bind().execute(query):
        actions[name][action] = int(count)
    changes = []
    for name, cut, details in items:
        spellings, voters = json.loads(details)[:2] if details else ({}, {})
        counted_voters = {voter: at for voter, at in voters.items() if at > cut}
        new_details = json.dumps([spellings, counted_voters, actions[name]])
        changes.append({"its_name": name, "details": new_details})
    update = _items.update().where(
        _items.c.board_id == board, _items.c.name == sa.bindparam("its_name")
    )
    op.get_bind().execute(update, changes)
