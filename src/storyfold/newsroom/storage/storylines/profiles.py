"""What storylines compare of each story, and the stories that wait for that.

A profile is worked out from a story's articles, and kept so that an arrival need not read the
articles of whole storylines. A change to what terms an article has needs a migration that makes
the latest stories wait again.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import stories, story_profiles, waiting_stories


class StoredProfile(NamedTuple):
    """One story's entries in `StoryProfiles`. grouping/storylines/packing.py packs its terms."""

    story_number: int
    terms: bytes
    size: int
    time: float
    language: str
    outlet: int
    is_sure: bool
    fullness: float
    formulaic: float
    subject: int


class ProfileRows(Rows):
    def of_stories(self, numbers: Iterable[int]) -> list[StoredProfile]:
        """For those that have one, and are not hidden."""
        column = story_profiles.c.story_id
        shown = story_profiles.select().where(stories.c.id == column, ~stories.c.hidden)
        rows = rows_where(self._connection, shown, column, numbers)
        return [StoredProfile._make(row) for row in rows]

    def stories_if_few(self, spans: Iterable[tuple[float, float]], most: int) -> set[int] | None:
        """The stories that end in these spans of time. None if there are more."""
        found: set[int] = set()
        for start, stop in spans:
            query = sa.select(stories.c.id).where(stories.c.last_at.between(start, stop))
            found.update(
                self._connection.scalars(query.order_by(stories.c.last_at).limit(most + 1))
            )
            if len(found) > most:
                return None
        return found

    def waiting(self, most: int) -> list[int]:
        """The latest first."""
        query = sa.select(waiting_stories.c.story_id).order_by(waiting_stories.c.story_id.desc())
        return list(self._connection.scalars(query.limit(most)))

    def count_waiting(self) -> int:
        query = sa.select(sa.func.count()).select_from(waiting_stories)
        return self._connection.execute(query).scalar_one()

    def put(self, rows: Sequence[StoredProfile]) -> None:
        insert_rows(self._connection, story_profiles, rows, replace=True)

    def renew_later(self, numbers: Collection[int]) -> None:
        """Forget these stories' profiles, and make them wait."""
        self.delete(numbers)
        insert_rows(self._connection, waiting_stories, [(number,) for number in numbers])

    def delete(self, numbers: Collection[int]) -> None:
        """They no longer wait, either."""
        for table in (story_profiles, waiting_stories):
            change_where(self._connection, table.delete(), table.c.story_id, numbers)
