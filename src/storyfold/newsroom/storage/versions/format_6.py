"""The newsroom, format 6: a full-text index in place of each story's words; watches and their alerts.

The index is left empty. The newsroom fills it when it opens, in steps that survive a kill.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongText, Serial, exact

revision = "6"
down_revision = "5"

_STORIES = "storyfold_stories"
_SEARCH_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE IF NOT EXISTS storyfold_search USING fts5"
        "(tokens, content='', detail=none, columnsize=0, tokenize=ascii)"
    ],
    "postgresql": [
        "CREATE TABLE IF NOT EXISTS storyfold_search "
        "(article_id BIGINT PRIMARY KEY, tokens TSVECTOR NOT NULL)",
        # Every look-up reads the whole list of pending entries, which is usually up to 4 MB.
        "CREATE INDEX IF NOT EXISTS storyfold_search_tokens ON storyfold_search USING gin (tokens) "
        "WITH (gin_pending_list_limit = 512)",
    ],
    "mysql": [
        "CREATE TABLE IF NOT EXISTS storyfold_search (article_id BIGINT PRIMARY KEY, "
        "tokens MEDIUMTEXT NOT NULL, FULLTEXT storyfold_search_tokens (tokens)) "
        "ENGINE=InnoDB DEFAULT CHARSET=latin1"
    ],
}


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


_new_tables = sa.MetaData()
sa.Table(
    "storyfold_rewritten",
    _new_tables,
    _key("article_id", sa.BigInteger),
    *_required(next_article=sa.BigInteger, ticket=sa.BigInteger),
    sa.Index("storyfold_rewritten_when", "next_article"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_watches",
    _new_tables,
    sa.Column("id", Serial, primary_key=True),
    *_required(name=LongText, query=LongText, addresses=LongText),
    *_required(alert_new=sa.Boolean, alert_outlets=sa.Integer, daily=exact(8), timezone=exact(64)),
    *_required(checked_article=sa.BigInteger, checked_version=sa.BigInteger),
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_addresses",
    _new_tables,
    sa.Column("id", Serial, primary_key=True),
    *_required(url=LongText, label=LongText),
    *_required(failures=sa.Integer, error=LongText, next_try=sa.Double),
    sa.Column("sent_at", sa.Double),
    *_required(rested_at=sa.Double),
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_alerts",
    _new_tables,
    _key("address_id", sa.BigInteger),
    _key("story_id", sa.BigInteger),
    _key("occasion", exact(16)),
    _key("watch_id", sa.BigInteger),
    *_required(time=sa.Double, article_id=sa.BigInteger),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_told",
    _new_tables,
    _key("article_id", sa.BigInteger),
    _key("audience", exact(64)),
    *_required(story_id=sa.BigInteger),
    sa.Index("storyfold_told_story", "audience", "story_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)
sa.Table(
    "storyfold_briefing_marks",
    _new_tables,
    _key("audience", exact(64)),
    *_required(time=sa.Double, article_id=sa.BigInteger, earliest=sa.Double),
    **TABLE_OPTIONS,
)


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    _new_tables.create_all(connection)
    for statement in _SEARCH_INDEX[connection.dialect.name]:
        connection.exec_driver_sql(statement)
    new_columns: list[sa.Column[Any]] = [
        sa.Column("search_version", sa.Integer, nullable=False, server_default="0"),
        sa.Column("unsearchable", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("sender", exact(100), nullable=False, server_default=""),
        sa.Column("sender_until", sa.Double, nullable=False, server_default="0"),
    ]
    present = _columns_of("storyfold_newsroom")
    for column in new_columns:
        if column.name not in present:
            op.add_column("storyfold_newsroom", column)
    if "words" in _columns_of(_STORIES):
        with op.batch_alter_table(_STORIES) as stories:  # which any version of SQLite can do
            stories.drop_column("words")
    indexes = {index["name"] for index in sa.inspect(connection).get_indexes(_STORIES)}
    if "storyfold_stories_edited" not in indexes:
        op.create_index("storyfold_stories_edited", _STORIES, ["edited"])


def _columns_of(table: str) -> set[str]:
    return {column["name"] for column in sa.inspect(op.get_bind()).get_columns(table)}
