"""The tables of all boards in a database. docs/boards.md describes them for analysis.

The columns of items and votes are in the order of the fields of CountedItem and StoredVote, which
say what they hold. A comment names the field where its name is another.
"""

from pathlib import Path

import sqlalchemy as sa

from storyfold.db.migrations import MigrationChain
from storyfold.db.types import TABLE_OPTIONS, LongText, exact

CHAIN = MigrationChain(Path(__file__).parent, "storyfold_boards_version", 1)
metadata = sa.MetaData()

boards = sa.Table(
    "storyfold_boards",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", exact(100), nullable=False, unique=True),
    sa.Column("settings", LongText, nullable=False),
    sa.Column("latest", sa.Double, nullable=False),
    sa.Column("mark", sa.Double, nullable=False),  # BoardState.bounds_time
    # If the board is a backup: how far it has followed Redis, and whether it was written directly.
    sa.Column("position", exact(200)),
    sa.Column("diverged", sa.Boolean, nullable=False),
    **TABLE_OPTIONS,
)

items = sa.Table(
    "storyfold_items",
    metadata,
    sa.Column("board_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", exact(1000), primary_key=True),
    sa.Column("created", sa.Double),
    sa.Column("fixed", sa.Boolean, nullable=False),  # created_given
    sa.Column("base", sa.Double, nullable=False),  # base_points
    sa.Column("penalty", sa.Double, nullable=False),
    sa.Column("blocked", sa.Boolean, nullable=False),
    sa.Column("touched", sa.Double, nullable=False),  # last_active
    sa.Column("merged_into", exact(1000)),
    sa.Column("total", sa.Double, nullable=False),
    sa.Column("mass", sa.Double, nullable=False),  # faded_total
    sa.Column("newest", sa.Double, nullable=False),
    sa.Column("cut", sa.Double, nullable=False),  # counted_after
    sa.Column("oldest", sa.Double, nullable=False),
    sa.Column("due", sa.Double, nullable=False),  # cleanup_due
    sa.Column("details", LongText),  # JSON: the spellings and the latest voters
    # Negated, so that one ascending index has the board's order. NULL if the item is not listed.
    sa.Column("minus_bound", sa.Double),
    sa.Column("minus_created", sa.Double),
    sa.Index("storyfold_items_order", "board_id", "minus_bound", "minus_created", "name"),
    sa.Index("storyfold_items_due", "board_id", "due"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

votes = sa.Table(
    "storyfold_votes",
    metadata,
    sa.Column("board_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("item", exact(1000), primary_key=True),
    sa.Column("action", exact(64), primary_key=True),
    sa.Column("voter", exact(255), primary_key=True),
    sa.Column("vote_key", exact(255), primary_key=True),
    sa.Column("cast_at", sa.Double, primary_key=True),
    sa.Column("times", sa.Integer, nullable=False),
    sa.Column("spelling", exact(1000), nullable=False),
    sa.Index("storyfold_votes_time", "board_id", "item", "cast_at"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
