"""Storylines: their editors' marks, and their summaries."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.errors import NotFoundError
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import follows, stories, storyline_stories, storylines

_STORYLINE_ID = re.compile(r"t([1-9][0-9]{0,17})")


class StoredStoryline(NamedTuple):
    """A row of the table of storylines; schema.py says what each column holds."""

    number: int
    merged_into: int | None = None
    pinned: bool = False
    retitled: str | None = None
    title: str = ""
    stories: int = 0
    articles: int = 0
    first_at: float = 0
    last_at: float = 0
    language: str = ""

    @property
    def shown_title(self) -> str:
        return self.retitled or self.title

    @property
    def joins_stories(self) -> bool:
        """One that is down to a single story keeps its page, but no list or story leads there."""
        return self.stories > 1


class StorylineRows(Rows):
    def get(self, storyline_id: str) -> StoredStoryline:
        """The one with this id, or the one that it was merged into. Raises NotFoundError."""
        storyline = None
        if found := _STORYLINE_ID.fullmatch(str(storyline_id)):
            number = int(found[1])
            storyline = self.numbered([number]).get(number)
        if storyline and storyline.merged_into:
            return self.get(storyline_id_of(storyline.merged_into))
        if storyline and not storyline.stories:
            storyline = self._with_its_stories(storyline.number)
        if not storyline:
            raise NotFoundError(
                f"There is no storyline {storyline_id!r:.40}. It may have expired, or lost all its "
                "stories; list the storylines for their ids."
            )
        return storyline

    def _with_its_stories(self, emptied: int) -> StoredStoryline | None:
        """The one that an editor has merged its stories into, for as long as that stands."""
        own, survivors = storyline_stories.alias(), storyline_stories.alias()
        query = storylines.select().where(
            own.c.storyline_id == emptied,
            stories.c.id == own.c.story_id,
            survivors.c.story_id == stories.c.merged_into,
            storylines.c.id == survivors.c.storyline_id,
            storylines.c.stories > 0,
        )
        row = self._connection.execute(query.order_by(storylines.c.id).limit(1)).first()
        return StoredStoryline(*row) if row else None

    def numbered(self, numbers: Iterable[int]) -> dict[int, StoredStoryline]:
        """Those that there are, the ended ones too."""
        rows = rows_where(self._connection, storylines.select(), storylines.c.id, numbers)
        return {row.id: StoredStoryline(*row) for row in rows}

    def latest(self, count: int, offset: int = 0) -> list[StoredStoryline]:
        """Of those that join stories, the ones with the latest articles first."""
        joining = storylines.select().where(storylines.c.stories > 1)
        query = joining.order_by(storylines.c.last_at.desc(), storylines.c.id.desc())
        rows = self._connection.execute(query.limit(count).offset(offset))
        return [StoredStoryline(*row) for row in rows]

    def present(self, numbers: Iterable[int]) -> dict[int, int]:
        """For each of these that there is, the storyline that it stands for today."""
        query = sa.select(storylines.c.id, storylines.c.merged_into)
        rows = rows_where(self._connection, query, storylines.c.id, numbers)
        return {row.id: row.merged_into or row.id for row in rows}

    def put(self, rows: Sequence[StoredStoryline]) -> None:
        insert_rows(self._connection, storylines, rows, replace=True)

    def redirect(self, ended: int, survivor: int) -> None:
        """Those that were merged into the ended storyline follow it."""
        leads_there = sa.or_(storylines.c.id == ended, storylines.c.merged_into == ended)
        redirecting = storylines.update().where(leads_there).values(merged_into=survivor)
        self._connection.execute(redirecting)

    def delete(self, numbers: Sequence[int]) -> None:
        """With those that were merged into them, and their readers' follows."""
        query = sa.select(storylines.c.id)
        ended = rows_where(self._connection, query, storylines.c.merged_into, numbers)
        for column in (follows.c.storyline_id, storylines.c.id):
            gone = [*numbers, *(row.id for row in ended)]
            change_where(self._connection, column.table.delete(), column, gone)


def is_storyline_id(text: str) -> bool:
    return _STORYLINE_ID.fullmatch(text) is not None


def storyline_id_of(number: int) -> str:
    return f"t{number}"


def storyline_number_of(storyline_id: str) -> int:
    return int(storyline_id[1:])
