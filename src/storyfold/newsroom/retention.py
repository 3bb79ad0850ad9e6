"""Deleting the stories that are past the retention."""

import logging

from storyfold.newsroom.counterparts.renewing import forget_deleted
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storylines.edited import renew_pins
from storyfold.newsroom.storylines.summaries import summarise_storylines

_log = logging.getLogger("storyfold")
_MOST_AT_ONCE = 20_000  # stories


def delete_expired(db: LockedTransaction) -> None:
    """Delete the stories whose last article is a retention older than the latest dated one.

    No guessed time has a say: an undated article counts as of the day it came, the latest that it
    can be. A story that a reader has saved stays. A story takes with it its edits, which then stand
    for good, and the articles that were removed from it, which then stay out. A storyline lives
    on while it has any story.
    """
    settings = db.state.parsed_settings
    if not settings.retention:
        return
    edge = db.state.latest_dated - settings.retention
    if expired := db.stories.over_before(edge, _MOST_AT_ONCE):
        _delete(db, expired)
        db.terms.delete_periods_before(edge, settings.window)


def _delete(db: LockedTransaction, expired: list[int]) -> None:
    followers = list(db.stories.merged_into(expired))
    edits = {story.edit_number for story in db.edits.of_stories(expired + followers)}
    removed = db.edits.removed_by(edits)
    articles = removed | {place.number: place.name for place in db.articles.places_in(expired)}
    db.edits.make_final(edits)
    db.edits.delete_articles(articles)
    db.deletions.add(removed.values(), db.state.latest)
    db.articles.delete(articles)
    db.told.delete_articles(articles)
    db.given_votes.delete_of_stories(expired + followers)
    _take_out_of_storylines(db, expired + followers)
    db.stories.delete(expired + followers)
    forget_deleted(db, expired + followers)
    db.lists.delete(expired)
    db.bookmarks.delete_of_stories(expired)
    db.outbox.add(expired, db.state.take_version())
    _log.info("The retention deleted %d articles.", len(articles))


def _take_out_of_storylines(db: LockedTransaction, stories: list[int]) -> None:
    places = db.memberships.of_stories(stories).values()
    left = {place.storyline_number for place in places if place.storyline_number}
    moves = {move.edit_number for move in db.edits.of_moved_stories(stories)}
    edited = {number for move in db.edits.storyline_changes(moves) for number in move.touched}
    db.memberships.delete(stories)
    db.profiles.delete(stories)
    db.edits.delete(moves)

    affected = left | set(db.storylines.present(edited).values())
    emptied = affected - db.memberships.inhabited(affected)
    renamings = [each for each in db.edits.of_storylines(emptied) if each.is_renaming]
    db.edits.delete([each.edit_number for each in renamings])
    db.storylines.delete(sorted(emptied))
    summarise_storylines(db, left - emptied)
    renew_pins(db, edited - emptied)
