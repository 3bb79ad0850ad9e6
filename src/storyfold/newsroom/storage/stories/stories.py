"""Stories: their editors' marks, their summaries, and which were merged into which."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.errors import NotFoundError
from storyfold.newsroom.storage.counterparts.counterparts import others_in
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, bookmarks, counterparts, stories
from storyfold.stories.summary.cards import Card, Counterpart, Headline

_STORY_ID = re.compile(r"s([1-9][0-9]{0,17})")
_KEPT_ELSEWHERE = ("id", "heat", "hidden", "counterparts", "event_outlets")
_CARD_FIELDS = [field.name for field in fields(Card) if field.name not in _KEPT_ELSEWHERE]


class StoredStory(NamedTuple):
    """A row of the table of stories; schema.py says what each column holds."""

    number: int
    merged_into: int | None = None
    hidden: bool = False
    pinned: bool = False
    retitled: str | None = None
    size: int = 0
    outlets: int = 0
    first_at: float = 0
    last_at: float = 0
    born: float = 0
    coverage: float = 0
    language: str = ""
    card: str = "{}"
    edited: bool = False
    revived: bool = False

    @property
    def is_marked(self) -> bool:
        return bool(self.hidden or self.retitled)


class StoryHeading(NamedTuple):
    title: str
    size: int


# The column `card` is long, and is read only where it is needed.
_WITHOUT_CARDS = sa.select(
    *(sa.literal_column("''") if column.name == "card" else column for column in stories.c)
)

_CARDS = (
    sa.select(*stories.c["id", "hidden", "card"], *counterparts.c["others", "outlets"])
    .outerjoin(counterparts, counterparts.c.story_id == stories.c.id)
    .where(stories.c.size > 0)
)


class StoryRows(Rows):
    """Stories are given without their `card`, which `cards` reads."""

    def get(self, story_id: str) -> StoredStory:
        """The story with this id, or the one that it was merged into. Raises NotFoundError."""
        story = None
        if found := _STORY_ID.fullmatch(str(story_id)):
            number = int(found[1])
            story = self.numbered([number]).get(number)
        if story and story.merged_into:
            return self.get(story_id_of(story.merged_into))
        if not story or not story.size:
            raise NotFoundError(
                f"There is no story {story_id!r:.40}. It may have expired, or lost all its articles; "
                "list the stories for their ids."
            )
        return story

    def numbered(self, numbers: Iterable[int]) -> dict[int, StoredStory]:
        """Those that there are, the ended ones too."""
        rows = rows_where(self._connection, _WITHOUT_CARDS, stories.c.id, numbers)
        return {row.id: StoredStory(*row) for row in rows}

    def last_between(self, start: float, stop: float) -> dict[int, StoredStory]:
        """Those whose latest article is in that time, the ended ones too."""
        query = _WITHOUT_CARDS.where(stories.c.last_at.between(start, stop))
        return {row.id: StoredStory(*row) for row in self._connection.execute(query)}

    def pinned_among(self, numbers: Iterable[int]) -> list[StoredStory]:
        pinned = _WITHOUT_CARDS.where(stories.c.pinned)
        return [
            StoredStory(*row) for row in rows_where(self._connection, pinned, stories.c.id, numbers)
        ]

    def cards(self, numbers: Sequence[int], heats: Mapping[int, float] | None = None) -> list[Card]:
        """In this order, less those of stories that have ended."""
        rows = {row.id: row for row in rows_where(self._connection, _CARDS, stories.c.id, numbers)}
        heats = heats or {}
        return [_card(rows[number], heats.get(number, 0.0)) for number in numbers if number in rows]

    def headings(self) -> dict[int, StoryHeading]:
        """Of every story."""
        query = sa.select(stories.c.id, stories.c.size, stories.c.card).where(stories.c.size > 0)
        return {
            row.id: StoryHeading(json.loads(row.card)["title"], row.size)
            for row in self._connection.execute(query)
        }

    def largest_first(self) -> list[int]:
        """Every story, the hidden ones too."""
        query = sa.select(stories.c.id).where(stories.c.size > 0)
        return list(self._connection.scalars(query.order_by(stories.c.size.desc(), stories.c.id)))

    def count_languages(self, latest: int) -> dict[str, int]:
        """Among so many of the latest stories."""
        newest_first = sa.select(stories.c.language).order_by(stories.c.last_at.desc())
        recent = newest_first.limit(latest).subquery()
        query = sa.select(recent.c.language, sa.func.count()).group_by(recent.c.language)
        return {code: count for code, count in self._connection.execute(query) if code}

    def born_after(self, time: float) -> list[int]:
        # No story is born after its last article, whose time has an index.
        query = sa.select(stories.c.id).where(stories.c.last_at > time, stories.c.born > time)
        return list(self._connection.scalars(query))

    def over_before(self, time: float, most: int) -> list[int]:
        """Those that no reader has saved, and with no article that waits, or came undated since."""
        is_saved = sa.exists().where(
            bookmarks.c.story_id == stories.c.id, bookmarks.c.action == "collect"
        )
        may_be_newer = sa.exists().where(
            articles.c.story_id == stories.c.id,
            sa.or_(articles.c.waiting > 0, articles.c.guessed_at >= time),
        )
        query = sa.select(stories.c.id).where(
            stories.c.last_at < time, stories.c.merged_into.is_(None), ~is_saved, ~may_be_newer
        )
        return list(self._connection.scalars(query.limit(most)))

    def put(self, rows: Sequence[StoredStory]) -> None:
        insert_rows(self._connection, stories, rows, replace=True)

    def pin(self, numbers: Iterable[int]) -> None:
        pinning = stories.update().values(pinned=True, edited=True)
        change_where(self._connection, pinning, stories.c.id, numbers)

    def unpin(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, stories.update().values(pinned=False), stories.c.id, numbers)

    def set_hidden(self, number: int, hidden: bool) -> None:
        self._update(number, hidden=hidden)

    def set_title(self, number: int, title: str | None) -> None:
        self._update(number, retitled=title)

    def redirect(self, ended: int, survivor: int) -> None:
        """Those that were merged into the ended story follow it."""
        leads_there = sa.or_(stories.c.id == ended, stories.c.merged_into == ended)
        self._connection.execute(stories.update().where(leads_there).values(merged_into=survivor))

    def merged_into(self, survivors: Iterable[int]) -> dict[int, int]:
        """The stories that were merged into these, each with its survivor."""
        query = sa.select(stories.c.id, stories.c.merged_into)
        rows = rows_where(self._connection, query, stories.c.merged_into, survivors)
        return {row.id: row.merged_into for row in rows}

    def present(self, numbers: Iterable[int]) -> dict[int, int]:
        """For each of these that there is, the story that it stands for today."""
        query = sa.select(stories.c.id, stories.c.merged_into)
        rows = rows_where(self._connection, query, stories.c.id, numbers)
        return {row.id: row.merged_into or row.id for row in rows}

    def present_ids(self, ids: Iterable[str]) -> dict[str, str]:
        """As `present`, for any texts."""
        present = self.present(map(story_number_of, filter(is_story_id, ids)))
        return {story_id_of(old): story_id_of(new) for old, new in present.items()}

    def with_followers(self, numbers: Iterable[int]) -> set[int]:
        """The stories that these stand for today, and all that were merged into those."""
        survivors = set(self.present(numbers).values())
        return survivors | self.merged_into(survivors).keys()

    def revive(self, ended: int, followers: Iterable[int]) -> None:
        """The reverse of `redirect`, given those that had been merged into the ended story."""
        self._update(ended, merged_into=None, revived=True)
        following = stories.update().values(merged_into=ended)
        change_where(self._connection, following, stories.c.id, followers)

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, stories.delete(), stories.c.id, numbers)

    def _update(self, number: int, **values: object) -> None:
        self._connection.execute(stories.update().filter_by(id=number).values(values))


def story_id_of(number: int) -> str:
    return f"s{number}"


def story_number_of(story_id: str) -> int:
    return int(story_id[1:])


def is_story_id(item: str) -> bool:
    """The board commands can put any item on the stories' board."""
    return bool(_STORY_ID.fullmatch(item))


def card_as_text(card: Card) -> str:
    """For the column `card`."""
    return json.dumps({name: getattr(card, name) for name in _CARD_FIELDS}, ensure_ascii=False)


def _card(row: sa.Row[Any], heat: float) -> Card:
    stored = json.loads(row.card)
    stored["lead"] = Headline(*stored["lead"])
    stored["others"] = [Headline(*other) for other in stored["others"]]
    if row.others:
        stored["event_outlets"] = row.outlets
        stored["counterparts"] = tuple(
            Counterpart(story_id_of(other.number), other.language, other.size)
            for other in others_in(row.others)
        )
    return Card(id=story_id_of(row.id), heat=heat, hidden=row.hidden, **stored)
