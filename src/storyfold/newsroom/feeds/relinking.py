"""Knowing an item again under a new link and id: by its wording, its origin and its date.

Every sighting has a digest of its item's wording. Each article has one sighting more, with an
`Appearance` in the place of that digest.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from storyfold.feeds.identity import digest
from storyfold.files.formats.feed import FeedDocument
from storyfold.model import Article
from storyfold.newsroom.storage.sightings import Sighting
from storyfold.text.outlets.links import site_of

# In seconds.
_NEXT_ISSUE = 20 * 3600  # after which a column may come again with the same wording
_ONE_MOMENT = 60  # in which a server makes an answer
_CLOCK_ERROR = 10 * 60  # of a server, with the time for which it reuses an answer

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
    names = _paired(items, candidates, polls, drift=0)
    taken = set(names.values())
    return names | _paired(
        [each for each in items if each.place not in names],
        [each for each in candidates if each.name not in taken],
        polls,
        drift=_possible_drift(document.articles, polls),
    )


def _paired(
    items: Sequence[_UnknownItem],
    candidates: Sequence[_MissingItem],
    polls: PollTimes,
    drift: float,
) -> dict[int, str]:
    """Issues of a column have one wording, so both sides are gone through from the latest back."""
    stacks = defaultdict(list)
    for earlier in sorted(candidates, key=lambda each: each.appearance.time):
        stacks[earlier.wording, earlier.appearance.origin].append(earlier)
    names = {}
    for item in sorted(items, key=lambda each: -each.appearance.time):
        origin, time = item.appearance
        alike = stacks[item.wording, origin] or stacks[item.wording, _UNKNOWN_ORIGIN]
        while alike and _is_later_issue(alike[-1].appearance, time + drift):
            alike.pop()
        earliest = time - drift if item.published else polls.last - _NEXT_ISSUE
        if alike and alike[-1].appearance.time >= earliest:
            names[item.place] = alike.pop().name
    return names


def _is_later_issue(appearance: Appearance, time: float) -> bool:
    # Of what an earlier release saw, only the latest time that it can have is known.
    return appearance.origin != _UNKNOWN_ORIGIN and appearance.time > time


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
        yield _MissingItem(name, latest.digest, appearance)


def _possible_drift(items: Sequence[Article], polls: PollTimes) -> float:
    """How far a date may have moved, with the item still the same. Some are the request's time."""
    dates = [item.published.timestamp() for item in items if item.published]
    if len(dates) > 1 and max(dates) - min(dates) <= _ONE_MOMENT:
        are_all_now = abs(dates[0] - polls.now) <= _CLOCK_ERROR
        return math.inf if are_all_now else _NEXT_ISSUE
    return min(polls.now - polls.last + _CLOCK_ERROR, _NEXT_ISSUE)
