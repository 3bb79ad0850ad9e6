"""Who has been told of which stories, and whether a story has really grown since."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import ceil

from storyfold.model import Member
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction

# An article that is dated so long before the last briefing is a back catalogue's, however late it came.
LATEST_STRAGGLER = 7 * DAY  # seconds
_GROWTH = 0.25  # share of the originals that a story had
_LEAST_GAIN = 2  # originals, unless it had only one
_LEAST_NEW_OUTLETS = 5


# These names are part of the stored format.
def of_files(watch_id: int | None) -> str:
    """Whoever reads what `storyfold brief` writes of a watch, or of the top stories."""
    return f"file {watch_id or 'top'}"


def of_daily(watch_id: int, address_id: int) -> str:
    return f"daily {watch_id} {address_id}"


def of_alerts(occasion: str, address_id: int) -> str:
    """It is the same for all watches, so that an address hears of a story once."""
    return f"{occasion} {address_id}"


def already_told(db: Transaction, audience: str, stories: Collection[int]) -> dict[int, set[int]]:
    """Those of these stories that it knows of, each with the articles that it knows."""
    story_of = {place.number: place.story_number or 0 for place in db.articles.places_in(stories)}
    known: dict[int, set[int]] = defaultdict(set)
    for article in db.told.articles_among(audience, story_of):
        known[story_of[article]].add(article)
    # The articles of then may have been removed or deleted since.
    stands_for = db.stories.merged_into(stories) | {story: story for story in stories}
    for story in db.told.stories_among(audience, stands_for):
        known.setdefault(stands_for[story], set())
    return dict(known)


def has_really_grown(members: Sequence[Member], known: Collection[int]) -> bool:
    """A straggler or a few reprints are no news; new reports are, and so are twice the outlets."""
    old = [member for member in members if member.row in known]
    new = [member for member in members if member.row not in known]
    had = max(_count_originals(old), 1)
    if _count_originals(new) >= min(had, max(_LEAST_GAIN, ceil(_GROWTH * had))):
        return True
    old_outlets = {member.outlet for member in old}
    new_outlets = {member.outlet for member in new} - old_outlets
    return len(new_outlets) >= max(_LEAST_NEW_OUTLETS, len(old_outlets))


def _count_originals(members: Sequence[Member]) -> int:
    return sum(member.duplicate_of is None for member in members)
