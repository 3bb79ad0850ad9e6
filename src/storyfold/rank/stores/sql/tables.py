"""The tables of all boards in a database. docs/reference/boards.md describes them for analysis.

The columns of items and votes are in the order of the fields of CountedItem and StoredVote, which
say what they hold. A comment names the field where its name is another.
"""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from storyfold.db.migrations import MigrationChain
from storyfold.db.types import TABLE_OPTIONS, LongText, exact

CHAIN = MigrationChain(Path(__file__).parent, "storyfold_boards_version", 2)
metadata = sa.MetaData()
# Only a query that says this in these words uses the indexes of named votes. So anonymous votes do
# not pay for them, and PostgreSQL cannot prefer them to the primary key. MariaDB indexes all rows.
IS_NAMED = sa.text("length(voter) > 0")
_OF_NAMED_VOTES: dict[str, Any] = {"sqlite_where": IS_NAMED, "postgresql_where": IS_NAMED}
# True of every vote. As an index's condition, it keeps queries that name no time off that index,
# which PostgreSQL takes for as good as the primary key until it has statistics.
_HAS_TIME = sa.text("cast_at IS NOT NULL")

boards = sa.Table(
    "storyfold_boards",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", exact(100), nullable=False, unique=True),
    sa.Column("settings", LongText, nullable=False),
    sa.Column("latest", sa.Double, nullable=False),
    sa.Column("bounds_time", sa.Double, nullable=False),
    # If the board is a backup: how far it has followed Redis, and whether it was written directly.
    sa.Column("position", exact(200)),
    sa.Column("diverged", sa.Boolean, nullable=False),
    sa.Column("blocked_words", LongText),  # one a line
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
    sa.Column("founder", exact(255)),
    sa.Column("added", sa.Double),
    sa.Column("edited", sa.Double, nullable=False, server_default="0"),
    sa.Column("tags", LongText),  # JSON
    sa.Column("total", sa.Double, nullable=False),
    sa.Column("mass", sa.Double, nullable=False),  # faded_total
    sa.Column("long_mass", sa.Double, nullable=False, server_default="0"),  # long_total
    sa.Column("newest", sa.Double, nullable=False),
    sa.Column("cut", sa.Double, nullable=False),  # counted_after
    sa.Column("oldest", sa.Double, nullable=False),
    sa.Column("due", sa.Double, nullable=False),  # cleanup_due
    sa.Column("details", LongText),  # JSON: spellings, voters and actions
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
    sa.Index("storyfold_votes_time", "board_id", "item", "cast_at", postgresql_where=_HAS_TIME),
    sa.Index("storyfold_votes_voter", "board_id", "voter", "item", **_OF_NAMED_VOTES),
    sa.Index("storyfold_votes_named", "board_id", "item", "vote_key", "cast_at", **_OF_NAMED_VOTES),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# Each tag's items, with their bounds once more, so that a tag's list has an index of its own.
tags = sa.Table(
    "storyfold_tags",
    metadata,
    sa.Column("board_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("item", exact(1000), primary_key=True),
    sa.Column("tag", exact(255), primary_key=True),
    sa.Column("minus_bound", sa.Double),
    sa.Column("minus_created", sa.Double),
    sa.Index("storyfold_tags_order", "board_id", "tag", "minus_bound", "minus_created", "item"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
