"""Which storyline each story is in."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import stories
from storyfold.newsroom.storage.schema import storyline_stories as memberships

_IS_SHOWN = memberships.c.size > 0
_TOTALS = (
    sa.select(
        memberships.c.storyline_id,
        sa.func.count(),
        sa.func.sum(memberships.c.size),
        sa.func.min(memberships.c.first_at),
        sa.func.max(memberships.c.last_at),
    )
    .where(_IS_SHOWN)
    .group_by(memberships.c.storyline_id)
)


class Membership(NamedTuple):
    """A row of `storyline_stories`; schema.py says what each column holds."""

    story_number: int
    storyline_number: int | None
    pinned: bool = False
    size: int = 0
    first_at: float = 0
    last_at: float = 0


class StorylineTotals(NamedTuple):
    stories: int = 0
    articles: int = 0
    first_at: float = 0
    last_at: float = 0


class MembershipRows(Rows):
    def of_stories(self, numbers: Iterable[int]) -> dict[int, Membership]:
        """For those that have one."""
        rows = rows_where(self._connection, memberships.select(), memberships.c.story_id, numbers)
        return {row.story_id: Membership._make(row) for row in rows}

    def latest_in(self, storyline: int, count: int | None = None) -> list[Membership]:
        """Its stories but for the hidden ones, the last to begin first."""
        own = memberships.select().where(memberships.c.storyline_id == storyline, _IS_SHOWN)
        query = own.order_by(memberships.c.first_at.desc(), memberships.c.story_id.desc())
        return [Membership._make(row) for row in self._connection.execute(query.limit(count))]

    def begun_by(self, storyline: int, time: float, count: int) -> list[int]:
        """The last of its stories to have begun by then, but for the hidden ones."""
        own = sa.select(memberships.c.story_id).filter_by(storyline_id=storyline).where(_IS_SHOWN)
        query = own.where(memberships.c.first_at <= time).order_by(memberships.c.first_at.desc())
        return list(self._connection.scalars(query.limit(count)))

    def totals(self, storylines: Iterable[int]) -> dict[int, StorylineTotals]:
        """For those that have a story to show."""
        column = memberships.c.storyline_id
        rows: Sequence[Any] = rows_where(self._connection, _TOTALS, column, storylines)
        return {
            number: StorylineTotals(stories, int(articles), first_at, last_at)
            for number, stories, articles, first_at, last_at in rows
        }

    def counts(self, storylines: Iterable[int]) -> dict[int, int]:
        """How many stories each has, the hidden ones too."""
        column = memberships.c.storyline_id
        is_living = sa.exists().where(stories.c.id == memberships.c.story_id, stories.c.size > 0)
        query = sa.select(column, sa.func.count()).where(_IS_SHOWN | is_living).group_by(column)
        rows: Sequence[Any] = rows_where(self._connection, query, column, storylines)
        return dict(map(tuple, rows))

    def inhabited(self, storylines: Iterable[int]) -> set[int]:
        """Those that have any story, even a hidden one."""
        query = sa.select(memberships.c.storyline_id).distinct()
        rows = rows_where(self._connection, query, memberships.c.storyline_id, storylines)
        return {row.storyline_id for row in rows}

    def put(self, rows: Sequence[Membership]) -> None:
        insert_rows(self._connection, memberships, rows, replace=True)

    def move_all(self, ended: int, survivor: int) -> None:
        moving = memberships.update().filter_by(storyline_id=ended).values(storyline_id=survivor)
        self._connection.execute(moving)

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, memberships.delete(), memberships.c.story_id, numbers)
