"""Boards, format 1."""

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongText, exact

revision = "1"
down_revision = None


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    metadata = sa.MetaData()
    sa.Table(
        "storyfold_boards",
        metadata,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", exact(100), nullable=False, unique=True),
        sa.Column("settings", LongText, nullable=False),
        sa.Column("latest", sa.Double, nullable=False),
        sa.Column("mark", sa.Double, nullable=False),
        sa.Column("position", exact(200)),
        sa.Column("diverged", sa.Boolean, nullable=False),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_items",
        metadata,
        sa.Column("board_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", exact(1000), primary_key=True),
        sa.Column("created", sa.Double),
        sa.Column("fixed", sa.Boolean, nullable=False),
        sa.Column("base", sa.Double, nullable=False),
        sa.Column("penalty", sa.Double, nullable=False),
        sa.Column("blocked", sa.Boolean, nullable=False),
        sa.Column("touched", sa.Double, nullable=False),
        sa.Column("merged_into", exact(1000)),
        sa.Column("total", sa.Double, nullable=False),
        sa.Column("mass", sa.Double, nullable=False),
        sa.Column("newest", sa.Double, nullable=False),
        sa.Column("cut", sa.Double, nullable=False),
        sa.Column("oldest", sa.Double, nullable=False),
        sa.Column("due", sa.Double, nullable=False),
        sa.Column("details", LongText),
        sa.Column("minus_bound", sa.Double),
        sa.Column("minus_created", sa.Double),
        sa.Index("storyfold_items_due", "board_id", "due"),
        sa.Index("storyfold_items_order", "board_id", "minus_bound", "minus_created", "name"),
        sqlite_with_rowid=False,
        **TABLE_OPTIONS,
    )
    sa.Table(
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
    for table in metadata.sorted_tables:
        table.create(op.get_bind(), checkfirst=True)
        for index in table.indexes:
            index.create(op.get_bind(), checkfirst=True)
