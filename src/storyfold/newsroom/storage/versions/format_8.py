"""The newsroom, format 8: counterparts in other languages, by a model and by editors."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongBytes, LongText, Serial, exact

revision = "8"
down_revision = "7"


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


_new_tables = sa.MetaData()
sa.Table(
    "storyfold_model",
    _new_tables,
    _key("id", sa.Integer),
    *_required(name=LongText, sample=LongBytes, adoption=sa.BigInteger, failure=LongText),
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_story_gists",
    _new_tables,
    _key("story_id", Serial),
    *_required(stamp=sa.BigInteger, language=exact(8), size=sa.Integer),
    *_required(first_at=sa.Double, middle_at=sa.Double, names=LongBytes, vector=LongBytes),
    *_required(is_thorough=sa.Boolean),
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_stories_to_link",
    _new_tables,
    _key("story_id", Serial),
    *_required(stamp=sa.BigInteger, last_at=sa.Double),
    sa.Index("storyfold_stories_to_link_last", "last_at"),
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_model_links",
    _new_tables,
    _key("story_id", Serial),
    *_required(event=sa.BigInteger),
    sa.Index("storyfold_model_links_event", "event"),
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_edited_links",
    _new_tables,
    _key("edit_id", sa.BigInteger),
    _key("place", sa.Integer),
    *_required(story_id=sa.BigInteger, other_id=sa.BigInteger, is_link=sa.Boolean),
    sa.Index("storyfold_edited_links_story", "story_id"),
    sa.Index("storyfold_edited_links_other", "other_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_counterparts",
    _new_tables,
    _key("story_id", Serial),
    *_required(others=LongText, outlets=sa.Integer, born=sa.Double, coverage=sa.Double),
    sa.Index("storyfold_counterparts_born", "born"),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    _new_tables.create_all(connection)
    for table in _new_tables.tables.values():
        for index in table.indexes:
            index.create(connection, checkfirst=True)
    present = {each["name"] for each in sa.inspect(connection).get_columns("storyfold_newsroom")}
    for column in (
        sa.Column("link_version", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("has_model", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("linker", exact(100), nullable=False, server_default=""),
        sa.Column("linker_until", sa.Double, nullable=False, server_default="0"),
    ):
        if column.name not in present:
            op.add_column("storyfold_newsroom", column)
