"""Deleting an article for good. It is the one change that is not logged, and cannot be undone."""

from storyfold.feeds.identity import name_of_link
from storyfold.newsroom.editing.families import with_families_mended
from storyfold.newsroom.editing.moving import store_places
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.storage.database import LockedTransaction


def delete_article(db: LockedTransaction, article_id: str, now: float) -> None:
    article = db.articles.get(article_id).stored
    stories = [article.story_number] if article.story_number else []
    others = {place.name: place for place in db.articles.places_in(stories)}
    others.pop(article.name, None)
    mended = with_families_mended(db, others)
    db.articles.delete({article.number: article.name})
    store_places(db, others, mended, ended={})
    db.terms.delete_article(article.number, article.time, db.state.parsed_settings.window)
    db.edits.delete_articles([article.number])
    name_in_feeds = name_of_link(article.url) if article.url else article.name
    db.deletions.add({article.name, name_in_feeds}, now)
    summarise(db, stories)
    db.profiles.renew_later(stories)
