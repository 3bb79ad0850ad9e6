"""Merges that may be taken back, with the votes and bookmarks that each ended story had."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import merged_votes, merges

_IS_STANDING = merged_votes.c.return_from.is_(None)


class StoredMerge(NamedTuple):
    story_number: int  # of the story that ended
    number: int  # a later merge has a higher one
    ended_in: int  # which may itself have ended since
    by_editor: bool
    followers: str  # JSON: the stories that had been merged into the ended one by then
    awaits_votes: bool = True  # the board's are not yet among the merged votes


class MergedVote(NamedTuple):
    story_number: int  # these two are those of its merge
    merge_number: int
    place: int  # tells it from that merge's others; negative for a bookmark
    action: str
    voter: str  # these four are as on the board; a bookmark's voter is its reader
    vote_key: str
    time: float
    times: int
    # The time of the vote that the survivor has for this one. None if it had one of its own from
    # the same source, which it keeps.
    held_at: float | None
    return_from: int | None = None  # once the merge is taken back, the story that has it meanwhile

    @property
    def is_bookmark(self) -> bool:
        return self.place < 0

    @property
    def source(self) -> tuple[bool, str, str, str]:
        return self.is_bookmark, self.action, self.voter, self.vote_key


class MergeRows(Rows):
    def add(self, rows: Sequence[StoredMerge]) -> None:
        insert_rows(self._connection, merges, rows)

    def of_stories(self, ended: Iterable[int]) -> list[StoredMerge]:
        """The earliest first."""
        rows = rows_where(self._connection, merges.select(), merges.c.story_id, ended)
        return sorted(map(StoredMerge._make, rows), key=lambda merge: merge.number)

    def stop_awaiting_votes(self, merge: StoredMerge) -> bool:
        """False if another process has been quicker, or the merge has been taken back."""
        own = merges.update().filter_by(
            story_id=merge.story_number, id=merge.number, awaits_votes=True
        )
        return bool(self._connection.execute(own.values(awaits_votes=False)).rowcount)

    def delete(self, ended: Collection[int]) -> None:
        """With their votes, but for those that are on their way back."""
        change_where(self._connection, merges.delete(), merges.c.story_id, ended)
        standing = merged_votes.delete().where(_IS_STANDING)
        change_where(self._connection, standing, merged_votes.c.story_id, ended)

    def put_votes(self, votes: Sequence[MergedVote]) -> None:
        insert_rows(self._connection, merged_votes, votes, replace=True)

    def standing_votes(self, ended: Iterable[int]) -> list[MergedVote]:
        """Those of these stories' merges, the earliest merge first."""
        return self._votes(ended, _IS_STANDING)

    def returning_votes(self, stories: Iterable[int]) -> list[MergedVote]:
        """Those that the board has yet to give back to these stories."""
        return self._votes(stories, ~_IS_STANDING)

    def delete_returned(self, votes: Iterable[MergedVote]) -> None:
        for story, merge in {(vote.story_number, vote.merge_number) for vote in votes}:
            self._connection.execute(
                merged_votes.delete().filter_by(story_id=story, merge_id=merge)
            )

    def _votes(self, stories: Iterable[int], condition: sa.ColumnElement[bool]) -> list[MergedVote]:
        query = merged_votes.select().where(condition)
        rows = rows_where(self._connection, query, merged_votes.c.story_id, stories)
        return sorted(map(MergedVote._make, rows), key=lambda vote: (vote.merge_number, vote.place))
