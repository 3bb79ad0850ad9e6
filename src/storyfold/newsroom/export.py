"""Every stored article as the row that it came in as, with its story and its original."""

import json
from typing import Any

import sqlalchemy as sa

from storyfold.batch.columns import COLUMNS
from storyfold.model import Story
from storyfold.newsroom.desk import Desk
from storyfold.newsroom.ingest.arrivals import GUESSED
from storyfold.newsroom.ranking.lists import cards_of
from storyfold.newsroom.storage.articles import member_of, with_bodies
from storyfold.newsroom.storage.database import story_name
from storyfold.newsroom.storage.schema import articles, stories, texts
from storyfold.tables.table import Row, Table, of_rows

_FIELDS = ("id", "title", "body", "outlet", "url", "published")


def exported(desk: Desk) -> Table:
    with desk.record.database.reading() as connection:
        return _table(connection)


def all_stories(desk: Desk) -> list[Story]:
    """Largest first, the hidden ones too."""
    query = (
        sa.select(stories.c.id)
        .where(stories.c.size > 0)
        .order_by(stories.c.size.desc(), stories.c.id)
    )
    with desk.record.database.reading() as connection:
        cards = cards_of(connection, connection.scalars(query).all())
    return desk.stories(cards)


def _table(connection: sa.Connection) -> Table:
    listed = connection.execute(
        sa.select(stories.c.id, stories.c.size, stories.c.card).where(stories.c.size > 0)
    )
    facts = {
        row.id: (story_name(row.id), json.loads(row.card)["title"], row.size) for row in listed
    }
    rows: list[Row] = []
    names, fields, added = [], [], []
    for article in connection.execute(
        with_bodies().add_columns(texts.c.cells).order_by(articles.c.id)
    ):
        member, story, cells = member_of(article), article.story_id, article.cells
        row, body_column = (
            json.loads(cells)
            if cells
            else ({name: getattr(member, name) for name in _FIELDS}, None)
        )
        if not cells and article.guessed_at is not None:  # or adding it again would make it a date
            row[GUESSED] = "yes"
        rows.append(row if body_column is None else {**row, body_column: member.body})
        names.append(member.id)
        fields.append({name: getattr(member, name) for name in _FIELDS[1:]})
        added.append(
            (*facts.get(story, (None, None, None)), member.duplicate_of, member.similarity)
        )
    table = of_rows("articles", rows).without([*COLUMNS, "row_id"])
    # Beside rows with the usual columns, one that came with other names has those filled too.
    usual = [name for name in _FIELDS[1:] if name in table.columns]
    filled: list[Row] = [
        row if {"title", "body"} & row.keys() else {**{n: own[n] for n in usual}, **row}
        for row, own in zip(table.rows, fields, strict=True)
    ]
    table = Table(table.name, table.columns, filled)
    columns: dict[str, list[Any]] = {
        name: [cells[at] for cells in added] for at, name in enumerate(COLUMNS)
    }
    if not any(table.texts(column) == names for column in table.columns):
        columns = {"row_id" if "id" in table.columns else "id": names, **columns}
    return table.extended(columns)
