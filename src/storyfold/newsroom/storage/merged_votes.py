"""The votes and bookmarks that a story had when an editor merged it, so that it can have them back."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import merged_votes


class MergedVote(NamedTuple):
    story_number: int  # of the story that ended
    edit_number: int
    place: int  # tells it from that story's others; negative for a bookmark
    is_bookmark: bool
    action: str
    voter: str  # these four are as on the board; a bookmark's voter is its reader
    vote_key: str
    time: float
    times: int
    is_shared: bool  # the story that lived on had one from the same source, and keeps it
    return_from: int | None = None  # once the merge is undone, the story that has it meanwhile

    @property
    def source(self) -> tuple[bool, str, str, str]:
        return self.is_bookmark, self.action, self.voter, self.vote_key


class MergedVoteRows(Rows):
    def put(self, votes: Sequence[MergedVote]) -> None:
        insert_rows(self._connection, merged_votes, votes, replace=True)

    def standing(self, stories: Iterable[int]) -> list[MergedVote]:
        """Those of these stories' merges that stand."""
        return self._of(stories, merged_votes.c.return_from.is_(None))

    def returning(self, stories: Iterable[int]) -> list[MergedVote]:
        """Those that the board has yet to give back to these stories."""
        return self._of(stories, merged_votes.c.return_from.is_not(None))

    def delete_returned(self, votes: Iterable[MergedVote]) -> None:
        for story, edit in {(vote.story_number, vote.edit_number) for vote in votes}:
            self._connection.execute(merged_votes.delete().filter_by(story_id=story, edit_id=edit))

    def delete_of_stories(self, stories: Iterable[int]) -> None:
        change_where(self._connection, merged_votes.delete(), merged_votes.c.story_id, stories)

    def _of(self, stories: Iterable[int], condition: sa.ColumnElement[bool]) -> list[MergedVote]:
        query = merged_votes.select().where(condition)
        rows = rows_where(self._connection, query, merged_votes.c.story_id, stories)
        return sorted(MergedVote._make(row) for row in rows)
