"""Deleting articles, and the stories that are past the retention."""

import logging
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import change_where, rows_where
from storyfold.newsroom.grouping import summaries as revising
from storyfold.newsroom.storage.database import Turn
from storyfold.newsroom.storage.schema import articles, credits, kept, stories, texts

_log = logging.getLogger("storyfold")


def prune(turn: Turn, retention: float) -> list[int]:
    """Delete the stories whose last article is a retention older than the latest dated one.

    No guessed time has a say: an undated article counts as of the day it came, the latest that it
    can be. A story that a reader has saved stays. Gives those that were deleted.
    """
    if not retention:
        return []
    connection, horizon = turn.connection, turn.row.latest_dated - retention
    expired = sa.select(stories.c.id).where(
        stories.c.last_at < horizon,
        stories.c.merged_into.is_(None),
        ~sa.exists().where(kept.c.story_id == stories.c.id, kept.c.action == "collect"),
        ~sa.exists().where(
            articles.c.story_id == stories.c.id,
            sa.or_(articles.c.waiting > 0, articles.c.guessed_at >= horizon),
        ),
    )
    if numbers := list(connection.scalars(expired.limit(20_000))):
        named = sa.select(articles.c.id, articles.c.name)
        rows = rows_where(connection, named, articles.c.story_id, numbers)
        delete_articles(connection, rows)
        _log.info("The retention deleted %d articles.", len(rows))
        for column in (stories.c.merged_into, stories.c.id, kept.c.story_id):
            change_where(connection, column.table.delete(), column, numbers)
        revising.announce(turn, numbers)
    return numbers


def delete_articles(connection: sa.Connection, rows: Sequence[sa.Row[Any]]) -> None:
    for column in (texts.c.article_id, credits.c.article_id, articles.c.id):
        change_where(connection, column.table.delete(), column, [row.id for row in rows])
    orphans = articles.update().values(original=None, similarity=None)
    change_where(connection, orphans, articles.c.original, [row.name for row in rows])
