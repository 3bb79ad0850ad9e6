"""An editor's changes. Each pins its stories, which limits what the engine may merge."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.errors import InputError, NotFoundError
from storyfold.feeds.identity import name_of_link
from storyfold.newsroom.grouping import summaries as revising
from storyfold.newsroom.retention import delete_articles
from storyfold.newsroom.storage.database import Turn, settings_in, storable, story_name, story_row
from storyfold.newsroom.storage.schema import articles, deleted, stories
from storyfold.text.unicode import single_spaced


def merge(turn: Turn, story: str, into: str) -> str:
    old, new = (story_row(turn.connection, name).id for name in (story, into))
    if old != new:
        turn.connection.execute(
            articles.update().where(articles.c.story_id == old).values(story_id=new)
        )
        revising.end(turn, {old: new}, by_editor=True)
        revising.refresh(turn, [old, new])
    return story_name(new)


def split(turn: Turn, story: str, names: Iterable[str]) -> str:
    """The articles take their copies with them; a copy that leaves its original is one no more."""
    connection, source = turn.connection, story_row(turn.connection, story)
    old = source.id
    query = sa.select(articles.c.name, articles.c.original).where(articles.c.story_id == old)
    originals = {row.name: row.original for row in connection.execute(query)}
    named = {names} if isinstance(names, str) else set(names)
    if strangers := named - originals.keys():
        raise InputError(
            f"Story {story_name(old)} has no article {min(strangers, key=str)!r:.40}. Name some "
            "of its own."
        )
    leaving = named | {name for name, original in originals.items() if original in named}
    if not 0 < len(leaving) < len(originals):
        raise InputError(
            "A split needs articles on both sides, and copies go with their original. Name some, "
            "but not all."
        )
    new = turn.take("next_story")
    change_where(connection, articles.update().values(story_id=new), articles.c.name, leaving)
    parted = [name for name in leaving if originals[name] not in leaving]
    change_where(
        connection,
        articles.update().values(original=None, similarity=None),
        articles.c.name,
        parted,
    )
    revising.refresh(turn, [old, new])
    connection.execute(
        stories.update()
        .where(stories.c.id.in_([old, new]))
        .values(pinned=True, hidden=source.hidden)
    )
    return story_name(new)


def mark(turn: Turn, story: str, **values: Any) -> None:
    number = story_row(turn.connection, story).id
    turn.connection.execute(
        stories.update().where(stories.c.id == number).values(pinned=True, **values)
    )
    revising.refresh(turn, [number])


def title_of(text: str | None) -> str | None:
    if not isinstance(text, str | None) or len(text or "") > 400:
        raise InputError(
            "A title is text of up to 400 characters. Shorten it, or give none for the automatic one."
        )
    return single_spaced(storable(text or "")) or None


def delete(turn: Turn, name: str, now: float) -> None:
    connection = turn.connection
    if not (
        rows := rows_where(connection, articles.select(), articles.c.name, [storable(str(name))])
    ):
        raise NotFoundError(
            f"There is no article {name!r:.40}. A story lists the ids of its articles."
        )
    copies = rows_where(connection, sa.select(articles.c.story_id), articles.c.original, [name])
    touched = {row.story_id for row in (*rows, *copies) if row.story_id}
    placed = {}
    if len(copies) > 1:  # the earliest becomes the original of those that match it
        from storyfold.newsroom.grouping.live_engine import Live

        live = Live(settings_in(turn.row), turn.row.version, turn.row.next_story)
        live.load(connection, touched)
        placed = live.engine.remove([name]).placed
    delete_articles(connection, rows)
    revising.place(turn, placed)
    # A feed knows it by its link.
    barred = {name, name_of_link(rows[0].url) if rows[0].url else name}
    insert_rows(connection, deleted, [(each, now) for each in barred], replace=True)
    revising.refresh(turn, touched)
