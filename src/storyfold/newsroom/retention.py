"""Deleting the stories that are past the retention."""

import logging

from storyfold.newsroom.storage.database import LockedTransaction

_log = logging.getLogger("storyfold")
_MOST_AT_ONCE = 20_000  # stories


def delete_expired(db: LockedTransaction, retention: float) -> list[int]:
    """Delete the stories whose last article is a retention older than the latest dated one.

    No guessed time has a say: an undated article counts as of the day it came, the latest that it
    can be. A story that a reader has saved stays. Gives those that were deleted.
    """
    if not retention:
        return []
    expired = db.stories.over_before(db.state.latest_dated - retention, _MOST_AT_ONCE)
    if expired:
        article_count = db.articles.delete_of_stories(expired)
        _log.info("The retention deleted %d articles.", article_count)
        db.stories.delete(expired)
        db.bookmarks.delete_of_stories(expired)
        db.outbox.add(expired, db.state.take_version())
    return expired
