"""The newsroom, format 7: storylines, their edits, and the readers who follow them.

Every story is left waiting for its storyline, which the grouper then finds.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongText, Serial, exact

revision = "7"
down_revision = "6"


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


_new_tables = sa.MetaData()
sa.Table(
    "storyfold_storylines",
    _new_tables,
    _key("id", sa.BigInteger),
    sa.Column("merged_into", sa.BigInteger),
    *_required(pinned=sa.Boolean),
    sa.Column("retitled", LongText),
    *_required(title=LongText, stories=sa.Integer, articles=sa.Integer),
    *_required(first_at=sa.Double, last_at=sa.Double, language=exact(8)),
    sa.Index("storyfold_storylines_last", "last_at"),
    sa.Index("storyfold_storylines_merged", "merged_into"),
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_storyline_stories",
    _new_tables,
    _key("story_id", sa.BigInteger),
    sa.Column("storyline_id", sa.BigInteger),
    *_required(pinned=sa.Boolean, size=sa.Integer, first_at=sa.Double, last_at=sa.Double),
    sa.Index("storyfold_storyline_stories_order", "storyline_id", "first_at", "last_at", "size"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_edited_storylines",
    _new_tables,
    _key("edit_id", sa.BigInteger),
    _key("story_id", sa.BigInteger),
    sa.Column("old_storyline", sa.BigInteger),
    sa.Column("new_storyline", sa.BigInteger),
    *_required(was_pinned=sa.Boolean, is_partner=sa.Boolean),
    sa.Column("old_title", LongText),
    sa.Column("new_title", LongText),
    sa.Index("storyfold_edited_storylines_story", "story_id"),
    sa.Index("storyfold_edited_storylines_old", "old_storyline"),
    sa.Index("storyfold_edited_storylines_new", "new_storyline"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_story_profiles",
    _new_tables,
    _key("story_id", Serial),
    *_required(terms=sa.LargeBinary, size=sa.Integer, time=sa.Double, language=exact(8)),
    *_required(outlet=sa.BigInteger, is_sure=sa.Boolean, fullness=sa.Double, formulaic=sa.Double),
    *_required(subject=sa.Integer),
    **TABLE_OPTIONS,
)
sa.Table("storyfold_waiting_stories", _new_tables, _key("story_id", Serial), **TABLE_OPTIONS)
sa.Table(
    "storyfold_follows",
    _new_tables,
    _key("reader", exact(64)),
    _key("storyline_id", sa.BigInteger),
    *_required(time=sa.Double),
    sa.Index("storyfold_follows_storyline", "storyline_id"),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    _new_tables.create_all(connection)
    columns = sa.inspect(connection).get_columns("storyfold_newsroom")
    if "next_storyline" not in {column["name"] for column in columns}:
        counter = sa.Column("next_storyline", sa.BigInteger, nullable=False, server_default="1")
        op.add_column("storyfold_newsroom", counter)
    op.execute("DELETE FROM storyfold_waiting_stories")
    op.execute(
        "INSERT INTO storyfold_waiting_stories SELECT id FROM storyfold_stories WHERE size > 0"
    )
