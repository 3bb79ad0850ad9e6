"""Ending a story in another, and reviving one. ranking/merged_votes.py has the board's part."""

from collections.abc import Collection, Mapping

from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storylines.merged_stories import hand_over_places, take_back_places


def end_merged(db: LockedTransaction, survivors: Mapping[int, int]) -> None:
    """Point ended stories at their survivors, which keep their own marks."""
    for ended, survivor in survivors.items():
        db.stories.redirect(ended, survivor)
    db.bookmarks.follow_merges(survivors)
    hand_over_places(db, survivors)


def revive(db: LockedTransaction, followers: Mapping[int, Collection[int]]) -> None:
    """Make ended stories their own again. Each is given with the ended ones that go with it."""
    holders = db.stories.present(followers)
    for ended, own in followers.items():
        db.stories.revive(ended, own)
    db.bookmarks.follow_merges(set(holders.values()))
    take_back_places(db, holders)
