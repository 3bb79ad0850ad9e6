"""Knowing an item again under a new link and id: by its wording, its origin and its date.

Every sighting has a digest of its item's wording. Each article has one sighting more, with an
`Appearance` in the place of that digest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from storyfold.feeds.identity import digest
from storyfold.files.formats.feed import FeedDocument
from storyfold.model import Article
from storyfold.newsroom.storage.feeds.sightings import Sighting
from storyfold.text.outlets.links import site_of

# In seconds.
_NEXT_ISSUE = 20 * 3600  # after which a column may come again with the same wording
_ONE_MOMENT = 30  # from a request to its answer
_LONGEST_POLL = 180  # from reading an answer to storing it, with its pages' texts

_FEWEST_ROTATING = 3  # wordings with new links in one answer, to show that all its links rotate
_ORIGIN_LENGTH = 6  # hexadecimal digits; with a time, it must fit in the place of a digest
_UNKNOWN_ORIGIN = ""  # of what an earlier release saw


class Appearance(NamedTuple):
    """How an item was when its present link was first seen."""

    origin: str  # a digest of its site and outlet
    time: int  # its date, or else that of the poll

    @classmethod
    def of(cls, item: Article, document: FeedDocument, now: float) -> Self:
        outlet = "" if item.outlet == document.title else item.outlet
        origin = digest(site_of(item.url), outlet)[:_ORIGIN_LENGTH]
        return cls(origin, int(item.published.timestamp() if item.published else now))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(text[:_ORIGIN_LENGTH], int(text[_ORIGIN_LENGTH:]))

    def to_text(self) -> str:
        return f"{self.origin}{self.time}"


class PollTimes(NamedTuple):
    last: float  # of the feed's last poll that succeeded
    now: float


class _UnknownItem(NamedTuple):
    """One in the present answer, whose link and id the feed has not shown."""

    place: int
    wording: str
    appearance: Appearance
    published: datetime | None


class _MissingItem(NamedTuple):
    """One that the feed has shown, and whose link and id are not in the present answer."""

    name: str
    wording: str
    appearance: Appearance
    link_seen: float  # first, or when that sighting was last renewed

    def lasted_one_poll(self, polls: PollTimes) -> bool:
        return self.link_seen >= polls.last - _LONGEST_POLL


class _Signs(NamedTuple):
    """What an answer as a whole shows of its feed."""

    links_rotate: bool
    dates_stay: bool


def appearance_mark(name: str) -> str:
    """The mark of the sighting that holds this article's appearance."""
    return digest("appearance", name)


def wording_of(item: Article) -> str:
    """A digest of its title and body. Its own link is no part of that."""
    return digest(item.title, item.body.replace(item.url, ""))


def relinked_names(
    unknown: Mapping[int, Article],
    missing: Mapping[str, Sighting],
    document: FeedDocument,
    polls: PollTimes,
) -> dict[int, str]:
    """Find which articles some items are, though their links and ids are new.

    Args:
        unknown: The items, by their places in the answer.
        missing: By mark, the sightings of the articles that no link or id in the answer names.
        document: The answer.
        polls: When it and the one before it came.

    Returns:
        The names of those that are found, by the same places. No name is given twice.
    """
    items = [
        _UnknownItem(
            place, wording_of(item), Appearance.of(item, document, polls.now), item.published
        )
        for place, item in unknown.items()
        if item.title or item.body not in ("", item.url)
    ]
    candidates = list(_missing_items(missing))
    names = _paired_by_date(items, candidates)
    taken = set(names.values())
    short_lived = {each.wording for each in candidates if each.lasted_one_poll(polls)}
    rotated = short_lived.intersection(each.wording for each in items)
    signs = _Signs(
        links_rotate=bool(names) or len(rotated) >= _FEWEST_ROTATING, dates_stay=bool(names)
    )
    return names | _paired_whatever_the_date(
        [each for each in items if each.place not in names],
        [each for each in candidates if each.name not in taken],
        polls,
        signs,
    )


def _paired_by_date(
    items: Sequence[_UnknownItem], candidates: Sequence[_MissingItem]
) -> dict[int, str]:
    """Pair the items that have kept their dates."""
    stacks = defaultdict(list)
    of_earlier_release = defaultdict(list)
    for earlier in sorted(candidates, key=lambda each: each.link_seen):
        if earlier.appearance.origin == _UNKNOWN_ORIGIN:
            of_earlier_release[earlier.wording].append(earlier)
        else:
            stacks[earlier.wording, earlier.appearance].append(earlier)
    names = {}
    for item in sorted(items, key=lambda each: -each.appearance.time):
        if not item.published:
            continue
        alike, older = stacks[item.wording, item.appearance], of_earlier_release[item.wording]
        if alike:
            names[item.place] = alike.pop().name
        elif older and item.appearance.time <= older[-1].link_seen:
            names[item.place] = older.pop().name
    return names


def _paired_whatever_the_date(
    items: Sequence[_UnknownItem],
    candidates: Sequence[_MissingItem],
    polls: PollTimes,
    signs: _Signs,
) -> dict[int, str]:
    """Pair the items that have no date, or one that moves with the clock."""
    stacks = defaultdict(list)
    for earlier in sorted(candidates, key=lambda each: each.link_seen):
        stacks[earlier.wording, earlier.appearance.origin].append(earlier)
    names = {}
    for item in items:
        origin = item.appearance.origin
        alike = stacks[item.wording, origin] or stacks[item.wording, _UNKNOWN_ORIGIN]
        if alike and _is_same_issue(item, alike[-1], polls, signs):
            names[item.place] = alike.pop().name
    return names


def _is_same_issue(
    item: _UnknownItem, earlier: _MissingItem, polls: PollTimes, signs: _Signs
) -> bool:
    """A bulletin's next issue has the same wording too. In doubt it is new, so that none is lost."""
    is_recent = polls.now - earlier.link_seen < _NEXT_ISSUE
    if not item.published:
        return is_recent or (signs.links_rotate and earlier.lasted_one_poll(polls))
    ages = (polls.now - item.appearance.time, earlier.link_seen - earlier.appearance.time)
    is_dated_by_request = all(abs(age) <= _ONE_MOMENT for age in ages)
    date_moves = is_dated_by_request or (signs.links_rotate and not signs.dates_stay)
    return is_recent and date_moves and earlier.lasted_one_poll(polls)


def _missing_items(missing: Mapping[str, Sighting]) -> Iterator[_MissingItem]:
    by_name = defaultdict(list)
    for sighting in missing.values():
        by_name[sighting.name].append(sighting)
    for name, sightings in by_name.items():
        mark = appearance_mark(name)
        of_wording = [each for each in sightings if each.mark != mark]
        if not of_wording:
            continue
        latest = max(of_wording, key=lambda each: each.time)
        if mark in missing:
            appearance = Appearance.from_text(missing[mark].digest)
        else:
            appearance = Appearance(_UNKNOWN_ORIGIN, int(latest.time))
        yield _MissingItem(name, latest.digest, appearance, latest.time)
