"""Which story each merged vote was given to, since the board forgets that.

ranking/merged_votes.py says which votes are here.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import given_votes

_KEY = [column.name for column in given_votes.primary_key]


class GivenVote(NamedTuple):
    story_number: int
    action: str  # these five are as on the board
    voter: str
    vote_key: str
    time: float
    times: int
    leaving: str | None = None  # the board's item that it is on its way back from


class GivenVoteRows(Rows):
    def of_stories(self, stories: Iterable[int]) -> list[GivenVote]:
        rows = rows_where(self._connection, given_votes.select(), given_votes.c.story_id, stories)
        return [GivenVote._make(row) for row in rows]

    def put(self, votes: Sequence[GivenVote]) -> None:
        insert_rows(self._connection, given_votes, votes, replace=True)

    def on_their_way(self, stories: Iterable[int]) -> set[int]:
        """Those of these stories that have votes on their way back."""
        query = sa.select(given_votes.c.story_id).where(given_votes.c.leaving.is_not(None))
        rows = rows_where(self._connection, query.distinct(), given_votes.c.story_id, stories)
        return {row.story_id for row in rows}

    def note_arrival(self, stories: Iterable[int]) -> None:
        arrived = given_votes.update().values(leaving=None)
        change_where(self._connection, arrived, given_votes.c.story_id, stories)

    def delete(self, votes: Sequence[GivenVote]) -> None:
        if votes:
            one = given_votes.delete().filter_by(**{name: sa.bindparam(name) for name in _KEY})
            self._connection.execute(one, [dict(zip(_KEY, vote, strict=False)) for vote in votes])

    def delete_until(self, time: float) -> None:
        self._connection.execute(given_votes.delete().where(given_votes.c.time <= time))

    def delete_of_stories(self, stories: Iterable[int]) -> None:
        change_where(self._connection, given_votes.delete(), given_votes.c.story_id, stories)
