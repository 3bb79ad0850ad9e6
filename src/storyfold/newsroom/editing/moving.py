"""Edits that move articles: merging, splitting, moving, and removing from view."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from storyfold.errors import InputError
from storyfold.newsroom.editing.families import with_families_mended
from storyfold.newsroom.editing.log import enter, new_edit
from storyfold.newsroom.grouping.merging import end_merged
from storyfold.newsroom.grouping.summaries import summarise
from storyfold.newsroom.storage.articles.articles import ArticlePlace, StoredArticle
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.edits import EditedArticle, EditedStory, LoggedEdit
from storyfold.newsroom.storage.stories.stories import StoredStory, story_id_of


def merge(db: LockedTransaction, story: str, into: str, now: float) -> None:
    ended = db.stories.get(story).number
    survivor = db.stories.get(into).number
    names = [place.name for place in db.articles.places_in([ended])]
    move_articles(db, "merge", dict.fromkeys(names, survivor), now)


def split(db: LockedTransaction, story: str, articles: Iterable[str], now: float) -> str:
    old = db.stories.get(story).number
    own = {place.name for place in db.articles.places_in([old])}
    named = _names(articles)
    if strangers := named - own:
        raise InputError(
            f"Story {story_id_of(old)} has no article {min(strangers)!r:.40}. Name some of its own."
        )
    leaving = named | db.articles.copies_of(named)
    if not 0 < len(leaving) < len(own):
        raise InputError(
            "A split needs articles on both sides, and copies go with their original. Name some, "
            "but not all."
        )
    new = db.state.take_story_number()
    move_articles(db, "split", dict.fromkeys(leaving, new), now)
    return story_id_of(new)


def move(db: LockedTransaction, articles: Iterable[str], into: str, now: float) -> None:
    target = db.stories.get(into).number
    named = {_grouped_article(db, name).name for name in sorted(_names(articles))}
    if not named:
        raise InputError("No article is named. Give the ids of those that are to move.")
    move_articles(db, "move", dict.fromkeys(named | db.articles.copies_of(named), target), now)


def remove(db: LockedTransaction, article: str, now: float) -> None:
    if not db.articles.get(article).stored.removed:
        move_articles(db, "remove", {_grouped_article(db, article).name: None}, now)


def move_articles(
    db: LockedTransaction, kind: str, targets: Mapping[str, int | None], now: float
) -> LoggedEdit | None:
    """Make one edit of these moves. None if each article is already where it is to be.

    Args:
        db: The transaction.
        kind: Of the edit.
        targets: For each grouped article's name, its story, which is made if need be, or else None
            to remove it from view. A story that all its articles leave is merged into the one that
            takes most of them.
        now: The clock's time.
    """
    articles = db.articles.named(targets).values()
    givers = {
        each.story_number or 0 for each in articles if each.story_number != targets[each.name]
    }
    if not givers:
        return None
    before = {place.name: place for place in db.articles.places_in(givers)}
    moved = {
        name: place._replace(story_number=targets.get(name, place.story_number))
        for name, place in before.items()
    }
    after = with_families_mended(db, moved)
    edit = new_edit(db, kind, now)
    logged = LoggedEdit(edit, [], _changes(edit.number, before, after))

    takers = {move.new_story for move in logged.moves if move.new_story}
    main_takers = main_partners((move.old_story, move.new_story) for move in logged.moves)
    emptied = givers - {place.story_number for place in after.values()}
    survivors = {story: taker for story, taker in main_takers.items() if story in emptied}
    made = _make_missing(db, takers, logged.moves)
    followers = defaultdict(list)
    for follower, story in db.stories.merged_into(survivors).items():
        followers[story].append(follower)
    logged.stories.extend(
        EditedStory(
            edit.number,
            story,
            is_new=story in made,
            ended_in=survivors.get(story),
            followers=json.dumps(followers[story]),
        )
        for story in sorted(givers | takers)
    )
    enter(db, logged)
    store_places(db, before, after, ended=survivors)
    end_merged(db, survivors)
    summarise(db, givers | takers)
    db.profiles.renew_later(givers | takers)
    return logged


def store_places(
    db: LockedTransaction,
    before: Mapping[str, ArticlePlace],
    after: Mapping[str, ArticlePlace],
    ended: Mapping[int, int],
) -> None:
    """Write the places that differ. `ended` has the survivor of each story that ends."""
    changed = [place for name, place in after.items() if place != before[name]]
    db.articles.put_places(changed)
    left = {}
    for place in changed:
        old_story = before[place.name].story_number
        if old_story and place.story_number != ended.get(old_story, old_story):
            left[place.name] = old_story
    db.articles.note_leaving(left)


def main_partners(pairs: Iterable[tuple[int | None, int | None]]) -> dict[int, int]:
    """For each first story of some pairs, the second that it is most often paired with."""
    counts: dict[int, Counter[int]] = defaultdict(Counter)
    for story, partner in pairs:
        if story and partner:
            counts[story][partner] += 1
    return {story: own.most_common(1)[0][0] for story, own in counts.items()}


def _changes(
    edit: int, before: Mapping[str, ArticlePlace], after: Mapping[str, ArticlePlace]
) -> list[EditedArticle]:
    numbers = {name: place.number for name, place in before.items()}
    return [
        EditedArticle(
            edit_number=edit,
            article_number=old.number,
            old_story=old.story_number or 0,
            new_story=after[old.name].story_number,
            original_number=numbers.get(old.original or ""),
            similarity=old.similarity,
        )
        for old in sorted(before.values())
        if after[old.name] != old
    ]


def _make_missing(db: LockedTransaction, takers: set[int], moves: list[EditedArticle]) -> set[int]:
    """Store those that are not yet. Each is hidden if the story that gives it most is."""
    missing = takers - db.stories.numbered(takers).keys()
    main_givers = main_partners((move.new_story, move.old_story) for move in moves)
    givers = db.stories.numbered(main_givers[story] for story in missing)
    db.stories.put([StoredStory(each, hidden=givers[main_givers[each]].hidden) for each in missing])
    return missing


def _names(articles: Iterable[str]) -> set[str]:
    if isinstance(articles, str | int):
        return {str(articles)}
    if not isinstance(articles, Iterable):
        raise InputError(f"articles is {articles!r:.40}. Give a list of articles' ids.")
    return set(map(str, articles))


def _grouped_article(db: LockedTransaction, name: str) -> StoredArticle:
    article = db.articles.get(name).stored
    if article.removed:
        edit = max(db.edits.that_touched([article.number]))
        raise InputError(f"Article {name!r:.40} was removed from view. Undo edit {edit} first.")
    if not article.story_number:
        raise InputError(f"Article {name!r:.40} still waits to be grouped. Try again once it is.")
    return article
