"""The storylines that a reader follows, and what has come in them."""

from collections import defaultdict
from collections.abc import Mapping

from storyfold.errors import InputError
from storyfold.newsroom.readers.muting import Mutes
from storyfold.newsroom.records import StorylineCard
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.stories.stories import story_id_of
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of, storyline_number_of
from storyfold.newsroom.storylines.reading import present_ids, storyline_card

MOST_FOLLOWS = 500  # of one reader
_SEARCHED_FOR_NEWS = 100  # of a storyline's latest stories


def followed_by(db: Transaction, reader: str) -> list[StorylineCard]:
    """The one with the latest article first. A follow goes on through merges."""
    stored = db.storylines.numbered(set(db.follows.of_reader(reader).values())).values()
    latest_first = sorted(stored, key=lambda each: (each.last_at, each.number), reverse=True)
    return [storyline_card(each) for each in latest_first]


def follow(db: LockedTransaction, reader: str, storyline: str, now: float) -> None:
    """Raises NotFoundError, or InputError if the reader follows too many."""
    number = db.storylines.get(storyline).number
    unfollow(db, reader, storyline)
    if len(set(db.follows.of_reader(reader).values())) >= MOST_FOLLOWS:
        raise InputError(f"A reader may follow {MOST_FOLLOWS} storylines. Unfollow some first.")
    db.follows.put(reader, number, now)


def unfollow(db: LockedTransaction, reader: str, storyline: str) -> None:
    """With those that have been merged into it."""
    present = present_ids(db, [storyline]).get(storyline)
    followed = db.follows.of_reader(reader)
    db.follows.remove(
        reader, [old for old, new in followed.items() if storyline_id_of(new) == present]
    )


def grown_stories(
    db: Transaction, moments: Mapping[str, int], mutes: Mutes
) -> dict[str, dict[str, int]]:
    """For each storyline, its stories that have gained an article since its own moment.

    Each story comes with the number of its last article, leaving out those of muted outlets.
    """
    grown: dict[str, dict[str, int]] = defaultdict(dict)
    for storyline, moment in moments.items():
        number = storyline_number_of(storyline)
        latest = db.timelines.stories(number, _SEARCHED_FOR_NEWS, latest_first=True)
        for article in sorted(mutes.unmuted_among(db.arrivals.in_stories(latest, moment))):
            grown[storyline][story_id_of(article.story_number)] = article.number
    return dict(grown)
