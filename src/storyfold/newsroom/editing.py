"""An editor's changes. Each pins its stories, which limits what the engine may merge."""

from collections.abc import Iterable, Mapping

from storyfold.db.storable import storable
from storyfold.errors import InputError
from storyfold.feeds.identity import name_of_link
from storyfold.newsroom.grouping.summaries import end_merged, summarise
from storyfold.newsroom.records import StoryEdit
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories import story_id_of
from storyfold.text.unicode import single_spaced


def merge(db: LockedTransaction, story: str, into: str) -> None:
    ended = db.stories.get(story).number
    survivor = db.stories.get(into).number
    if ended != survivor:
        db.articles.move_all(ended, into=survivor)
        end_merged(db, {ended: survivor})
        db.stories.pin(survivor)
        summarise(db, [ended, survivor])


def split(db: LockedTransaction, story: str, articles: Iterable[str]) -> str:
    """The articles take their copies with them; a copy that leaves its original is one no more."""
    old = db.stories.get(story)
    originals = db.articles.originals_in(old.number)
    leaving = _with_copies(articles, originals, story_id_of(old.number))
    new = db.state.take_story_number()
    db.articles.move(leaving, new)
    db.articles.make_originals(name for name in leaving if originals[name] not in leaving)
    summarise(db, [old.number, new])
    db.stories.pin(old.number)
    db.stories.pin(new)
    db.stories.set_hidden(new, old.hidden)
    return story_id_of(new)


def apply_edit(db: LockedTransaction, story: str, edit: StoryEdit) -> None:
    """Hide, show or retitle a story."""
    number = db.stories.get(story).number
    db.stories.pin(number)
    if edit.hidden is not None:
        db.stories.set_hidden(number, edit.hidden)
    if edit.title is not None:
        db.stories.set_title(number, single_spaced(storable(edit.title)) or None)
    summarise(db, [number])


def delete_article(db: LockedTransaction, article_id: str, now: float) -> None:
    """Of its copies, the earliest becomes the original of those that match it."""
    article = db.articles.get(article_id).stored
    name = article.name
    copies = db.articles.copies_of(name)
    stories = {each.story_number for each in (article, *copies) if each.story_number}
    placements = {}
    if len(copies) > 1:
        from storyfold.newsroom.grouping.live_engine import LiveEngine

        live = LiveEngine(db.state)
        live.load(db, stories)
        placements = live.engine.remove([name]).placed
    db.articles.delete(article)
    db.articles.place(placements)
    name_in_feeds = name_of_link(article.url) if article.url else name
    db.deletions.add({name, name_in_feeds}, now)
    summarise(db, stories)


def _with_copies(
    articles: Iterable[str], originals: Mapping[str, str | None], story: str
) -> set[str]:
    """The articles that leave in a split. `originals` has all of the story's."""
    named = {articles} if isinstance(articles, str) else set(articles)
    if strangers := named - originals.keys():
        raise InputError(
            f"Story {story} has no article {min(strangers, key=str)!r:.40}. Name some of its own."
        )
    leaving = named | {name for name, original in originals.items() if original in named}
    if not 0 < len(leaving) < len(originals):
        raise InputError(
            "A split needs articles on both sides, and copies go with their original. Name some, "
            "but not all."
        )
    return leaving
