"""Keeping the votes of a story that an editor merges, and giving them back if that is undone.

Whichever process takes the story from the outbox does it. Both steps are safe to repeat.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.merged_votes import MergedVote
from storyfold.newsroom.storage.stories import story_id_of
from storyfold.rank.changes import CastVote, Change, RemoveItem, WithdrawVote
from storyfold.rank.internal import InternalBoard
from storyfold.rank.items import StoredVote, VoteSource


def keep_votes(storage: Storage, board: InternalBoard, stories: Collection[int]) -> None:
    """Log the votes of those that an edit has ended. It must come before the board merges them."""
    with storage.reading() as db:
        ended = [story for story in db.edits.of_stories(stories) if story.awaits_votes]
    for story in ended:
        votes = board.stored_votes(story_id_of(story.story_number))
        survivor = story_id_of(story.ended_in or 0)
        shared = _by_source(board.stored_votes(survivor)) if votes else {}
        merged = [
            MergedVote(
                story_number=story.story_number,
                edit_number=story.edit_number,
                place=place,
                is_bookmark=False,
                action=vote.action,
                voter=vote.voter,
                vote_key=vote.key,
                time=vote.at,
                times=vote.times,
                is_shared=vote.source()._replace(item=survivor) in shared,
            )
            for place, vote in enumerate(votes)
        ]
        with storage.locked() as db:
            if db.edits.stop_awaiting_votes(story):
                db.merged_votes.put(merged)


def give_votes_back(board: InternalBoard, votes: Sequence[MergedVote]) -> None:
    """Move each vote back to its story, unless it has been withdrawn meanwhile."""
    holders = {
        vote.return_from: board.survivor(story_id_of(vote.return_from or 0)) for vote in votes
    }
    held = _by_source([vote for name in set(holders.values()) for vote in board.stored_votes(name)])
    revivals = revived(board, {story_id_of(vote.story_number) for vote in votes})
    casts: list[Change] = []
    taken = defaultdict(set)  # by source, the times of the votes that leave their holder
    for vote in votes:
        item = story_id_of(vote.story_number)
        source = VoteSource(holders[vote.return_from], vote.action, vote.voter, vote.vote_key)
        if source in held and source.item != item:
            casts.append(CastVote(*source._replace(item=item), vote.time, vote.times, spelling=""))
            if not vote.is_shared:
                taken[source].add(vote.time)
    withdrawals: list[Change] = []
    for source, times in taken.items():
        withdrawals.append(WithdrawVote(*source))
        withdrawals += [CastVote(*vote) for vote in held[source] if vote.at not in times]
    board.apply(revivals + casts + withdrawals)


def revived(board: InternalBoard, items: Collection[str]) -> list[Change]:
    """What makes items their own again, if the board has them as merged into others."""
    return [RemoveItem(item) for item in board.merged_among(items)]


def _by_source(votes: Sequence[StoredVote]) -> dict[VoteSource, list[StoredVote]]:
    by_source = defaultdict(list)
    for vote in votes:
        by_source[vote.source()].append(vote)
    return by_source
