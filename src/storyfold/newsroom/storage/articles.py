"""Stored articles, read back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import rows_where
from storyfold.model import Member
from storyfold.newsroom.storage.database import moment_of
from storyfold.newsroom.storage.schema import articles, texts
from storyfold.text.markup.plain import Plain
from storyfold.text.outlets.links import outlet_of


def with_bodies(characters: int | None = None) -> Any:
    """The query for articles with their bodies, or only so much of each."""
    body = texts.c.body if characters is None else sa.func.substr(texts.c.body, 1, characters)
    return sa.select(articles, body.label("body")).join(texts, texts.c.article_id == articles.c.id)


def member_of(row: sa.Row[Any]) -> Member:
    """From a row of `with_bodies`."""
    text = Plain if row.is_plain else str
    return Member(
        id=row.name,
        title=text(row.title),
        body=text(row.body),
        outlet=outlet_of(row.outlet, row.url),
        url=row.url,
        published=moment_of(row.time),
        row=row.id,
        duplicate_of=row.original,
        similarity=row.similarity,
        language=row.language,
    )


def members_of(
    connection: sa.Connection, stories: Iterable[int], characters: int | None = None
) -> dict[int, list[Member]]:
    """Each story's articles, earliest first."""
    found = defaultdict(list)
    rows = rows_where(connection, with_bodies(characters), articles.c.story_id, stories)
    for row in sorted(rows, key=lambda row: (row.time, row.id)):
        found[row.story_id].append(member_of(row))
    return found
