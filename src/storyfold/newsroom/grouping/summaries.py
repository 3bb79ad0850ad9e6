"""Writing a change to the stories: who is where, and all that follows from that."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.model import Story
from storyfold.newsroom.storage.articles import members_of
from storyfold.newsroom.storage.database import Turn, story_name
from storyfold.newsroom.storage.schema import articles, kept, outbox, stories
from storyfold.newsroom.storage.search import searchable
from storyfold.rank.coverage import Told, coverage
from storyfold.stories.summary import summarised
from storyfold.stories.summary.cards import LEAD, Card, Headline, card_of

_LONGEST, _LONGEST_URL = 2000, 20_000  # characters
_BY_NAME = articles.update().where(articles.c.name == sa.bindparam("article"))
_STORED = [field.name for field in fields(Card) if field.name not in ("id", "heat", "hidden")]


def place(turn: Turn, placed: Mapping[str, tuple[int, str | None, float | None]]) -> None:
    rows = [
        {
            "article": name,
            "story_id": story,
            "original": original,
            "similarity": similarity and round(similarity, 4),
        }
        for name, (story, original, similarity) in placed.items()
    ]
    if rows:
        turn.connection.execute(_BY_NAME, rows)


def record_languages(turn: Turn, languages: Mapping[str, str]) -> None:
    if rows := [{"article": name, "language": code} for name, code in languages.items()]:
        turn.connection.execute(_BY_NAME, rows)


def end(turn: Turn, merged: Mapping[int, int], *, by_editor: bool = False) -> None:
    """Point ended stories at their survivors, which keep their own title and stay hidden or shown."""
    connection = turn.connection
    for old in rows_where(connection, stories.select(), stories.c.id, merged):
        survivor = stories.update().where(stories.c.id == merged[old.id])
        connection.execute(
            stories.update()
            .where(sa.or_(stories.c.id == old.id, stories.c.merged_into == old.id))
            .values(merged_into=merged[old.id])
        )
        if old.pinned or by_editor:
            connection.execute(survivor.values(pinned=True))
        if keepers := connection.execute(kept.select().where(kept.c.story_id == old.id)).all():
            insert_rows(
                connection,
                kept,
                [(k.reader, k.action, merged[old.id], k.time) for k in keepers],
                replace=True,
            )
    change_where(connection, kept.delete(), kept.c.story_id, merged)


def refresh(turn: Turn, numbers: Iterable[int]) -> None:
    """Summarise these stories afresh, and queue them for the board."""
    connection, numbers = turn.connection, sorted(numbers)
    old = {
        row.id: row
        for row in rows_where(
            connection, sa.select(*list(stories.c)[:5], stories.c.last_at), stories.c.id, numbers
        )
    }
    members = members_of(connection, numbers, LEAD)
    fresh = dict(
        zip(members, summarised({story_name(n): each for n, each in members.items()}), strict=True)
    )
    rows = []
    for number in numbers:
        before: Sequence[Any] = old.get(number) or (number, None, False, False, None, 0)
        _, merged_into, hidden, pinned, retitled, last = before
        derived = (
            _derived(fresh[number], retitled)
            if number in fresh
            else (0, 0, last, last, last, 0, "", "", "{}")
        )
        rows.append((number, merged_into, hidden, pinned, retitled, *derived))
    insert_rows(connection, stories, rows, replace=True)
    announce(turn, numbers)


def announce(turn: Turn, numbers: Iterable[int]) -> None:
    version = turn.take("version")
    insert_rows(turn.connection, outbox, [(number, version) for number in numbers], replace=True)


def _derived(story: Story, retitled: str | None) -> tuple[Any, ...]:
    card = _bounded(card_of(story))
    card = replace(card, title=retitled) if retitled else card
    covered = coverage(
        Told(m.outlet or m.id, m.published.timestamp(), m.duplicate_of is not None)
        for m in story.members
        if m.published
    )
    titles = dict.fromkeys(member.title[:400] for member in story.members)
    words = searchable(" ".join((card.title, *titles, card.snippet, *card.outlets)))
    text = json.dumps({name: getattr(card, name) for name in _STORED}, ensure_ascii=False)
    return (
        card.size,
        len(card.outlets),
        card.first,
        card.last,
        covered.born,
        covered.points,
        card.language,
        words,
        text,
    )


def _bounded(card: Card) -> Card:
    """A card repeats its articles' fields. Were it too large to store, all grouping would stop."""

    def headline(whole: Headline) -> Headline:
        url = whole.url if len(whole.url) <= _LONGEST_URL else ""
        return Headline(whole.article, whole.outlet[:_LONGEST], whole.title[:_LONGEST], url)

    return replace(
        card,
        title=card.title[:_LONGEST],
        outlets=[outlet[:_LONGEST] for outlet in card.outlets],
        first_outlet=card.first_outlet and card.first_outlet[:_LONGEST],
        lead=headline(card.lead),
        others=list(map(headline, card.others)),
    )
