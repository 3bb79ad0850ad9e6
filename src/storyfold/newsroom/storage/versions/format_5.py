"""The newsroom, format 5: readers' mutes, the zones of dates, and the kinds of feeds' failures.

Articles that are already stored count as dated in UTC.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, exact

revision = "5"
down_revision = "4"

_SOURCES = "storyfold_credits"
_NEVER_AGAIN = 1e12
_feeds = sa.table("storyfold_feeds", sa.column("next_poll"), sa.column("error_kind", exact(16)))
_mutes = sa.Table(
    "storyfold_mutes",
    sa.MetaData(),
    sa.Column("reader", exact(64), primary_key=True),
    sa.Column("kind", exact(16), primary_key=True),
    sa.Column("value", exact(400), primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    _mutes.create(connection, checkfirst=True)
    new_columns: dict[str, sa.Column[Any]] = {
        "storyfold_articles": sa.Column(
            "utc_offset", sa.Integer, nullable=False, server_default="0"
        ),
        "storyfold_feeds": sa.Column("error_kind", exact(16), nullable=False, server_default=""),
    }
    for table, column in new_columns.items():
        if column.name not in {each["name"] for each in sa.inspect(connection).get_columns(table)}:
            op.add_column(table, column)
    gone = _feeds.update().where(_feeds.c.next_poll >= _NEVER_AGAIN)
    connection.execute(gone.values(error_kind="gone"))
    indexes = {index["name"] for index in sa.inspect(connection).get_indexes(_SOURCES)}
    if "storyfold_credits_feed" not in indexes:
        op.create_index("storyfold_credits_feed", _SOURCES, ["feed_id", "section"])
    if "storyfold_credits_section" in indexes:
        op.drop_index("storyfold_credits_section", _SOURCES)
