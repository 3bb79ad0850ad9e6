"""The newsroom, format 1."""

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, LongText, Serial, exact

revision = "1"
down_revision = None


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    metadata = sa.MetaData()
    sa.Table(
        "storyfold_newsroom",
        metadata,
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("settings", LongText, nullable=False),
        sa.Column("secret", exact(100), nullable=False),
        sa.Column("token", exact(100), nullable=False),
        sa.Column("latest", sa.Double, nullable=False),
        sa.Column("ticket", sa.BigInteger, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("next_article", sa.BigInteger, nullable=False),
        sa.Column("next_story", sa.BigInteger, nullable=False),
        sa.Column("holder", exact(100), nullable=False),
        sa.Column("lease_until", sa.Double, nullable=False),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_articles",
        metadata,
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("name", exact(1100), nullable=False, unique=True),
        sa.Column("title", LongText, nullable=False),
        sa.Column("outlet", LongText, nullable=False),
        sa.Column("url", LongText, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("digest", exact(20), nullable=False),
        sa.Column("waiting", sa.BigInteger),
        sa.Column("story_id", sa.BigInteger),
        sa.Column("original", exact(1100)),
        sa.Column("similarity", sa.Double),
        sa.Index("storyfold_articles_original", "original"),
        sa.Index("storyfold_articles_story", "story_id"),
        sa.Index("storyfold_articles_time", "time", "story_id"),
        sa.Index("storyfold_articles_waiting", "waiting", "time"),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_texts",
        metadata,
        sa.Column("article_id", Serial, primary_key=True, autoincrement=False),
        sa.Column("cells", LongText),
        sa.Column("body", LongText, nullable=False),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_credits",
        metadata,
        sa.Column("article_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("feed_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("section", exact(400), nullable=False),
        sa.Index("storyfold_credits_section", "section"),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_deleted",
        metadata,
        sa.Column("name", exact(1100), primary_key=True, autoincrement=False),
        sa.Column("time", sa.Double, nullable=False),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_stories",
        metadata,
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("merged_into", sa.BigInteger),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("pinned", sa.Boolean, nullable=False),
        sa.Column("retitled", LongText),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("outlets", sa.Integer, nullable=False),
        sa.Column("first_at", sa.Double, nullable=False),
        sa.Column("last_at", sa.Double, nullable=False),
        sa.Column("born", sa.Double, nullable=False),
        sa.Column("coverage", sa.Double, nullable=False),
        sa.Column("language", exact(8), nullable=False),
        sa.Column("words", LongText, nullable=False),
        sa.Column("card", LongText, nullable=False),
        sa.Index("storyfold_stories_first", "first_at", "id"),
        sa.Index("storyfold_stories_last", "last_at"),
        sa.Index("storyfold_stories_merged", "merged_into"),
        sa.Index("storyfold_stories_outlets", "outlets", "size", "id"),
        sa.Index("storyfold_stories_size", "size", "id"),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_outbox",
        metadata,
        sa.Column("story_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_kept",
        metadata,
        sa.Column("reader", exact(64), primary_key=True, autoincrement=False),
        sa.Column("action", exact(16), primary_key=True, autoincrement=False),
        sa.Column("story_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Index("storyfold_kept_story", "story_id"),
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_feeds",
        metadata,
        sa.Column("id", Serial, primary_key=True),
        sa.Column("name", exact(20), nullable=False, unique=True),
        sa.Column("given_url", LongText, nullable=False),
        sa.Column("url", LongText, nullable=False),
        sa.Column("title", LongText, nullable=False),
        sa.Column("site", LongText, nullable=False),
        sa.Column("section", exact(400), nullable=False),
        sa.Column("timezone", exact(64), nullable=False),
        sa.Column("full_text", sa.Boolean, nullable=False),
        sa.Column("validators", LongText, nullable=False),
        sa.Column("shared", LongText, nullable=False),
        sa.Column("next_poll", sa.Double, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", LongText, nullable=False),
        sa.Column("polled", sa.Double),
        sa.Column("succeeded", sa.Double),
        sqlite_autoincrement=True,
        **TABLE_OPTIONS,
    )
    sa.Table(
        "storyfold_sightings",
        metadata,
        sa.Column("feed_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("mark", exact(20), primary_key=True, autoincrement=False),
        sa.Column("name", exact(20), nullable=False),
        sa.Column("digest", exact(20), nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        **TABLE_OPTIONS,
    )
    for table in metadata.sorted_tables:
        table.create(op.get_bind(), checkfirst=True)
        for index in table.indexes:
            index.create(op.get_bind(), checkfirst=True)
