"""Giving votes back to a story that is revived.

Before the board merges a story, its votes are logged, and so are the survivor's from the same
readers, since the board keeps only one of the two. Any other vote on an item was given to that item.
So all the stories on an item can be parted again, and those that are still ended are merged anew.

Whichever process takes a story from the outbox does both steps. They are safe to repeat or cut short.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from storyfold.newsroom.storage.database import Storage
from storyfold.newsroom.storage.stories.given_votes import GivenVote
from storyfold.newsroom.storage.stories.stories import (
    StoredStory,
    is_story_id,
    story_id_of,
    story_number_of,
)
from storyfold.rank.changes import CastVote, Change, RemoveItem, WithdrawVote
from storyfold.rank.internal import InternalBoard
from storyfold.rank.items import StoredVote, VoteSource


def prepare_merges(storage: Storage, board: InternalBoard, stories: Sequence[StoredStory]) -> None:
    """Call it before the board is given these stories' state."""
    wanted = {
        story.number: story.merged_into or story.number
        for story in stories
        if story.merged_into or story.revived
    }
    if not wanted:
        return
    holders = _holders(board, wanted)
    with storage.reading() as db:
        present = db.stories.present(holders.values())
        misplaced = db.given_votes.on_their_way(story.number for story in stories)
    misplaced.update(
        story
        for story, holder in holders.items()
        if holder != story and (wanted[story] == story or present.get(holder) != wanted[story])
    )
    if misplaced:
        _part_stories(
            storage, board, misplaced | {holders.get(story, story) for story in misplaced}
        )
        holders = _holders(board, wanted)
    merging = {holder: wanted[story] for story, holder in holders.items()}
    if merging := {story: into for story, into in merging.items() if story != into}:
        _log_votes(storage, board, merging)


def _holders(board: InternalBoard, stories: Iterable[int]) -> dict[int, int]:
    """For each story, the one whose item has its votes; 0 if that item is no story."""
    items = board.survivors(map(story_id_of, stories))
    return {
        story_number_of(item): story_number_of(holder) if is_story_id(holder) else 0
        for item, holder in items.items()
    }


def _log_votes(storage: Storage, board: InternalBoard, survivors: Mapping[int, int]) -> None:
    """The board is about to merge these stories, each into its survivor."""
    held = {story: board.stored_votes(story_id_of(story)) for story in survivors}
    merging = {_source(survivors[story], vote) for story, own in held.items() for vote in own}
    for survivor in {survivors[story] for story, own in held.items() if own}:
        held[survivor] = board.stored_votes(story_id_of(survivor))
    with storage.reading() as db:
        logged = _located(board, db.given_votes.of_stories(db.stories.with_followers(held)))

    votes = _by_source(vote for own in held.values() for vote in own)
    items = set(map(story_id_of, held))
    withdrawn = [
        vote
        for source, own in logged.items()
        if source.item in items and not _have_one_in_common(own, votes[source])
        for vote in own
    ]
    new = [
        GivenVote(story, vote.action, vote.voter, vote.key, vote.at, vote.times)
        for story, own in held.items()
        for vote in own
        if (story in survivors or _source(story, vote) in merging)
        and not _have_one_in_common(logged[vote.source()], [vote])
    ]
    if withdrawn or new:
        expired_until = board.expired_until()
        with storage.writing() as db:
            db.given_votes.delete(withdrawn)
            db.given_votes.put(new)
            db.given_votes.delete_until(expired_until)


def _part_stories(storage: Storage, board: InternalBoard, stories: Collection[int]) -> None:
    """Give each story that shares an item with one of these its own item and votes.

    They all enter the outbox.
    """
    with storage.reading() as db:
        kin = db.stories.with_followers(stories)
        logged = _located(board, db.given_votes.of_stories(kin))
    with storage.locked() as db:
        db.outbox.add(kin, db.state.take_version())
        # Once a story is its own item again, the board no longer says which one has its votes.
        db.given_votes.put(
            [vote._replace(leaving=source.item) for source, own in logged.items() for vote in own]
        )
    items = {source.item for source in logged}
    held = _by_source(vote for item in items for vote in board.stored_votes(item))
    unmerging: list[Change] = [
        RemoveItem(item) for item in board.merged_among(map(story_id_of, kin))
    ]
    board.apply(unmerging + _returns(logged, held))
    board.back_up()
    with storage.writing() as db:
        db.given_votes.note_arrival(kin)


def _returns(
    logged: Mapping[VoteSource, list[GivenVote]], held: Mapping[VoteSource, list[StoredVote]]
) -> list[Change]:
    """All are cast before any is withdrawn, so that none is lost if this is cut short."""
    casts: list[Change] = []
    withdrawals: list[Change] = []
    for source, given in logged.items():
        if not _have_one_in_common(given, held[source]):
            continue
        votes = [
            StoredVote(*_source(vote.story_number, vote), vote.time, vote.times, spelling="")
            for vote in given
        ]
        casts += [CastVote(*vote) for vote in votes if vote.item != source.item]
        staying = [vote for vote in votes if vote.item == source.item]
        staying += [vote for vote in held[source] if not _have_one_in_common(given, [vote])]
        if set(staying) != set(held[source]):
            withdrawals += [WithdrawVote(*source), *(CastVote(*vote) for vote in staying)]
    return casts + withdrawals


def _located(board: InternalBoard, votes: Sequence[GivenVote]) -> dict[VoteSource, list[GivenVote]]:
    """By their source on the item that has them now."""
    holders = board.survivors({story_id_of(vote.story_number) for vote in votes})
    located = defaultdict(list)
    for vote in votes:
        source = _source(vote.story_number, vote)
        located[source._replace(item=vote.leaving or holders[source.item])].append(vote)
    return located


def _have_one_in_common(given: Iterable[GivenVote], held: Iterable[StoredVote]) -> bool:
    """Of one source. If the board has none of those that are logged, they were withdrawn."""
    return not {vote.time for vote in given}.isdisjoint(vote.at for vote in held)


def _source(story: int, vote: GivenVote | StoredVote) -> VoteSource:
    key = vote.vote_key if isinstance(vote, GivenVote) else vote.key
    return VoteSource(story_id_of(story), vote.action, vote.voter, key)


def _by_source(votes: Iterable[StoredVote]) -> dict[VoteSource, list[StoredVote]]:
    by_source = defaultdict(list)
    for vote in votes:
        by_source[vote.source()].append(vote)
    return by_source
