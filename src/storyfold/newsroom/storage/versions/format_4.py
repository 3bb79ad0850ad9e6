"""The newsroom, format 4: the index of terms, the stories' lists, and the logs of edits and merged votes.

The index starts empty, and the next grouping fills it. Earlier edits are in no log, and stand.
"""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold import progress
from storyfold.db.bulk import put_numbers
from storyfold.db.types import TABLE_OPTIONS, LongText, exact
from storyfold.newsroom.storage.stories.lists import lists_of

revision = "4"
down_revision = "3"

_STEP = 5000  # stories
_metadata = sa.MetaData()


def _key(name: str, kind: Any = sa.BigInteger) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _table(name: str, *parts: Any) -> sa.Table:
    return sa.Table(name, _metadata, *parts, sqlite_with_rowid=False, **TABLE_OPTIONS)


_table(
    "storyfold_terms",
    _key("term"),
    _key("place", sa.SmallInteger),
    _required("article_id", sa.BigInteger),
)
_lists = _table(
    "storyfold_lists",
    _key("story_id"),
    _key("list_id"),
    _required("first_at", sa.Double),
    _required("last_at", sa.Double),
    _required("size", sa.Integer),
    _required("outlets", sa.Integer),
    sa.Index("storyfold_lists_first", "list_id", "first_at", "story_id"),
    sa.Index("storyfold_lists_last", "list_id", "last_at", "outlets", "size", "first_at"),
    sa.Index("storyfold_lists_size", "list_id", "size", "story_id"),
    sa.Index("storyfold_lists_outlets", "list_id", "outlets", "size", "story_id"),
)
_table(
    "storyfold_edits",
    _key("id"),
    _required("kind", exact(16)),
    _required("time", sa.Double),
    _required("next_article", sa.BigInteger),
)
_table(
    "storyfold_edited_stories",
    _key("edit_id"),
    _key("story_id"),
    _required("was_pinned", sa.Boolean),
    _required("is_new", sa.Boolean),
    sa.Column("ended_in", sa.BigInteger),
    _required("followers", LongText),
    sa.Column("was_hidden", sa.Boolean),
    sa.Column("old_title", LongText),
    sa.Column("new_title", LongText),
    sa.Index("storyfold_edited_stories_story", "story_id"),
)
_table(
    "storyfold_edited_articles",
    _key("edit_id"),
    _key("article_id"),
    _required("old_story", sa.BigInteger),
    sa.Column("new_story", sa.BigInteger),
    sa.Column("original_id", sa.BigInteger),
    sa.Column("similarity", sa.Double),
    sa.Index("storyfold_edited_articles_article", "article_id"),
    sa.Index("storyfold_edited_articles_original", "original_id"),
)
_table(
    "storyfold_given_votes",
    _key("story_id"),
    _key("action", exact(64)),
    _key("voter", exact(255)),
    _key("vote_key", exact(255)),
    _key("time", sa.Double),
    _required("times", sa.Integer),
    sa.Column("leaving", exact(1100)),
    sa.Index("storyfold_given_votes_time", "time"),
)

_articles = sa.table("storyfold_articles", sa.column("id"), sa.column("story_id"))
_sources = sa.table(
    "storyfold_credits",
    sa.column("article_id"),
    sa.column("feed_id"),
    sa.column("section", exact(400)),
)
_feeds = sa.table("storyfold_feeds", sa.column("id"), sa.column("articles"))
_stories = sa.table(
    "storyfold_stories",
    *map(sa.column, ("id", "hidden", "pinned", "edited", "first_at", "last_at", "size", "outlets")),
    sa.column("language", exact(8)),
)
_UNUSED_INDEXES = {"storyfold_stories_first", "storyfold_stories_size", "storyfold_stories_outlets"}


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    _add_columns(
        "storyfold_newsroom",
        _required("next_edit", sa.BigInteger, "1"),
        _required("index_basis", exact(100), ""),
        _required("unindexed", sa.BigInteger, "0"),
    )
    _add_columns(
        _articles.name,
        _required("removed", sa.Boolean, sa.false()),
        sa.Column("left_stories", LongText),
        sa.Column("merged_from", sa.BigInteger),
    )
    _add_columns(
        _stories.name,
        _required("edited", sa.Boolean, sa.false()),
        _required("revived", sa.Boolean, sa.false()),
    )
    _add_columns("storyfold_kept", sa.Column("given_to", LongText))
    _add_columns(_feeds.name, _required("articles", sa.BigInteger, "0"))
    for table in _metadata.sorted_tables:
        table.create(connection, checkfirst=True)
        for index in table.indexes:
            index.create(connection, checkfirst=True)
    for name in {index["name"] for index in sa.inspect(connection).get_indexes(_stories.name)}:
        if name in _UNUSED_INDEXES:
            op.drop_index(name, _stories.name)

    connection.execute(_stories.update().where(_stories.c.pinned).values(edited=True))
    counts = sa.select(_sources.c.feed_id, sa.func.count()).group_by(_sources.c.feed_id)
    for feed, count in connection.execute(counts).all():
        connection.execute(_feeds.update().where(_feeds.c.id == feed).values(articles=count))
    last = connection.scalar(sa.select(sa.func.max(_stories.c.id))) or 0
    for start in range(0, last + 1, _STEP):
        progress.report("Listing stories", start, last)
        _list_stories(connection, start, start + _STEP - 1)


def _add_columns(table: str, *columns: sa.Column[Any]) -> None:
    present = {column["name"] for column in sa.inspect(op.get_bind()).get_columns(table)}
    for column in columns:
        if column.name not in present:
            op.add_column(table, column)


def _list_stories(connection: sa.Connection, first: int, last: int) -> None:
    sections = defaultdict(set)
    of_articles = sa.select(_articles.c.story_id, _sources.c.section).where(
        _sources.c.article_id == _articles.c.id, _articles.c.story_id.between(first, last)
    )
    for story, section in connection.execute(of_articles):
        sections[story].add(section)
    listed = sa.select(_stories).where(_stories.c.id.between(first, last), _stories.c.size > 0)
    rows = [
        (story.id, key, story.first_at, story.last_at, story.size, story.outlets)
        for story in connection.execute(listed).all()
        for key in lists_of(story.hidden, sections[story.id], story.language)
    ]
    put_numbers(connection, _lists, rows)
