"""Readers' reading lists and saved stories. They outlast the votes that they also are."""

from collections.abc import Sequence

import sqlalchemy as sa

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.ranking.lists import cards_of
from storyfold.newsroom.storage.database import Record, story_name, story_row
from storyfold.newsroom.storage.schema import kept
from storyfold.stories.summary.cards import Card


def keep(record: Record, reader: str, action: str, story: str, *, undo: bool) -> str:
    """Gives the story's present id."""
    with record.turn() as turn:
        number = story_row(turn.connection, story).id
        if undo:
            turn.connection.execute(
                kept.delete().filter_by(reader=reader, action=action, story_id=number)
            )
        else:
            insert_rows(
                turn.connection, kept, [(reader, action, number, record.now())], replace=True
            )
    return story_name(number)


def kept_cards(record: Record, reader: str, action: str, count: int, offset: int) -> list[Card]:
    query = (
        sa.select(kept.c.story_id)
        .filter_by(reader=reader, action=action)
        .order_by(kept.c.time.desc())
    )
    with record.database.reading() as connection:
        cards = cards_of(connection, connection.scalars(query.limit(count).offset(offset)).all())
    return [card for card in cards if not card.hidden]


def marks(record: Record, reader: str, cards: Sequence[Card]) -> set[tuple[str, str]]:
    """Which of these stories the reader has kept, and how."""
    query = kept.select().where(
        kept.c.reader == reader, kept.c.story_id.in_([int(card.id[1:]) for card in cards])
    )
    with record.database.reading() as connection:
        return {(story_name(row.story_id), row.action) for row in connection.execute(query)}
