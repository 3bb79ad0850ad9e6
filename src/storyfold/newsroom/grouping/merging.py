"""Ending a story in another, and taking that back. ranking/merged_votes.py is the board's part."""

import json
from collections.abc import Collection, Mapping, Sequence

from storyfold.newsroom.ranking.merged_votes import own_votes
from storyfold.newsroom.storage.bookmarks import StoredBookmark
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.merges import MergedVote, StoredMerge


def end_for_good(db: LockedTransaction, survivors: Mapping[int, int]) -> None:
    """Point ended stories at their survivors, which keep their own marks."""
    for ended, survivor in survivors.items():
        db.stories.redirect(ended, survivor)
    db.bookmarks.move(survivors)


def end_for_now(db: LockedTransaction, survivors: Mapping[int, int], *, by_editor: bool) -> None:
    """The same, with all logged that `take_back` needs."""
    if not survivors:
        return
    followers = db.stories.merged_into(survivors)
    merges = [
        StoredMerge(
            story_number=ended,
            number=db.state.take_version(),
            ended_in=survivor,
            by_editor=by_editor,
            followers=json.dumps([each for each, story in followers.items() if story == ended]),
        )
        for ended, survivor in survivors.items()
    ]
    db.merges.add(merges)
    _keep_bookmarks(db, merges)
    end_for_good(db, survivors)


def take_back(db: LockedTransaction, ended: Collection[int]) -> None:
    """Revive stories with their bookmarks, and leave word for the board to give them their votes."""
    if not ended:
        return
    holders = db.stories.present(ended)
    votes = [
        vote._replace(return_from=holders[vote.story_number])
        for vote in db.merges.standing_votes(ended)
    ]
    for merge in db.merges.of_stories(ended):
        # After the engine's merge, each follower goes where its own articles do.
        db.stories.revive(
            merge.story_number, json.loads(merge.followers) if merge.by_editor else []
        )
    db.merges.delete(ended)
    votes = _with_later_merges_minded(db, votes)
    _return_bookmarks(db, [vote for vote in votes if vote.is_bookmark])
    db.merges.put_votes([vote for vote in votes if not vote.is_bookmark])


def _keep_bookmarks(db: LockedTransaction, merges: Sequence[StoredMerge]) -> None:
    merge_of = {merge.story_number: merge for merge in merges}
    held = {each.key for each in db.bookmarks.of_stories({merge.ended_in for merge in merges})}
    bookmarks = db.bookmarks.of_stories(merge_of)
    bookmarks.sort(key=lambda each: merge_of[each.story_number].number)
    votes = []
    for place, each in enumerate(bookmarks, 1):
        merge = merge_of[each.story_number]
        moved = each._replace(story_number=merge.ended_in)
        votes.append(
            MergedVote(
                story_number=merge.story_number,
                merge_number=merge.number,
                place=-place,
                action=each.action,
                voter=each.reader,
                vote_key="",
                time=each.time,
                times=1,
                held_at=None if moved.key in held else each.time,
            )
        )
        held.add(moved.key)
    db.merges.put_votes(own_votes(db, merges, votes))


def _return_bookmarks(db: LockedTransaction, votes: Sequence[MergedVote]) -> None:
    """But for those that their readers have removed since."""
    held = {each.key for each in db.bookmarks.of_stories({vote.return_from or 0 for vote in votes})}
    for vote in votes:
        if (key := (vote.voter, vote.action, vote.return_from or 0)) in held:
            db.bookmarks.put(StoredBookmark(vote.voter, vote.action, vote.story_number, vote.time))
            if vote.held_at is not None:
                db.bookmarks.remove(*key)


def _with_later_merges_minded(db: LockedTransaction, votes: list[MergedVote]) -> list[MergedVote]:
    """A reader may have voted for two stories that were both merged into a third.

    The third then keeps the vote until the second of those merges is taken back.
    """
    holder_of = db.stories.merged_into({vote.return_from or 0 for vote in votes})
    waiting = {
        (holder_of[vote.story_number], vote.source): vote
        for vote in reversed(db.merges.standing_votes(holder_of))
        if vote.held_at is None
    }
    minded = []
    heirs = []
    for vote in votes:
        heir = waiting.get((vote.return_from or 0, vote.source))
        if heir and vote.held_at is not None:
            heirs.append(heir._replace(held_at=vote.held_at))
            minded.append(vote._replace(held_at=None))
        else:
            minded.append(vote)
    db.merges.put_votes(heirs)
    return minded
