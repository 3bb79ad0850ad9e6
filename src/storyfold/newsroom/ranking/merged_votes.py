"""Keeping the votes of a story that is merged, and giving them back if the merge is taken back.

Whichever process takes the story from the outbox does it. Both steps are safe to repeat.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from storyfold.newsroom.storage.database import Storage, Transaction
from storyfold.newsroom.storage.merges import MergedVote, StoredMerge
from storyfold.newsroom.storage.stories import story_id_of
from storyfold.rank.changes import CastVote, Change, RemoveItem, WithdrawVote
from storyfold.rank.internal import InternalBoard
from storyfold.rank.items import StoredVote, VoteSource


def keep_votes(storage: Storage, board: InternalBoard, merges: Sequence[StoredMerge]) -> None:
    """Log the votes of ended stories. It must come before the board merges them.

    The merges are played through in their order, since one may end the survivor of another.
    """
    votes_of = cache(lambda story: board.stored_votes(story_id_of(story)))
    kept: dict[StoredMerge, list[MergedVote]] = {}
    for merge in merges:
        votes = votes_of(merge.story_number)
        held = votes_of(merge.ended_in) if votes else []
        sources = {(vote.action, vote.voter, vote.key) for vote in held}
        kept[merge] = []
        for place, vote in enumerate(votes):
            is_new = (vote.action, vote.voter, vote.key) not in sources
            kept[merge].append(_merged_vote(merge, place, vote, is_new))
            if is_new:
                held.append(vote)
    with storage.locked() as db:
        for merge, merged in kept.items():
            if db.merges.stop_awaiting_votes(merge):
                db.merges.put_votes(own_votes(db, [merge], merged))


def _merged_vote(merge: StoredMerge, place: int, vote: StoredVote, is_new: bool) -> MergedVote:
    return MergedVote(
        story_number=merge.story_number,
        merge_number=merge.number,
        place=place,
        action=vote.action,
        voter=vote.voter,
        vote_key=vote.key,
        time=vote.at,
        times=vote.times,
        held_at=vote.at if is_new else None,
    )


def own_votes(
    db: Transaction, merges: Sequence[StoredMerge], votes: Sequence[MergedVote]
) -> list[MergedVote]:
    """Less those that the followers of the engine's merges brought, which go back to them."""
    leader_of = {
        follower: merge.story_number
        for merge in merges
        if votes and not merge.by_editor
        for follower in json.loads(merge.followers)
    }
    brought = {
        (leader_of[vote.story_number], vote.source, vote.held_at)
        for vote in db.merges.standing_votes(leader_of)
    }
    return [vote for vote in votes if (vote.story_number, vote.source, vote.time) not in brought]


def give_votes_back(board: InternalBoard, votes: Sequence[MergedVote]) -> None:
    """Move each vote back to its story, unless it has been withdrawn meanwhile."""
    if not votes:
        return
    stories = {vote.return_from or 0 for vote in votes}
    holders = {story: board.survivor(story_id_of(story)) for story in stories}
    held = _by_source([vote for name in set(holders.values()) for vote in board.stored_votes(name)])
    revivals = revived(board, {story_id_of(vote.story_number) for vote in votes})
    casts: list[Change] = []
    taken = defaultdict(set)  # by source, the times of the votes that leave their holder
    for vote in votes:
        item = story_id_of(vote.story_number)
        source = VoteSource(holders[vote.return_from or 0], vote.action, vote.voter, vote.vote_key)
        if source in held and source.item != item:
            casts.append(CastVote(*source._replace(item=item), vote.time, vote.times, spelling=""))
            if vote.held_at is not None:
                taken[source].add(vote.held_at)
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
