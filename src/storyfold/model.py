"""The few types that packages share."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, timezone


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    """One news item. Any field may be left out.

    Attributes:
        id: What tells it from all others.
        title: Its headline.
        body: Its text, or a summary. It may be HTML.
        outlet: Who published it. Without one, the link's site stands in.
        url: Its link.
        published: When it was published.
    """

    id: str = ""
    title: str = ""
    body: str = ""
    outlet: str = ""
    url: str = ""
    published: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Member(Article):
    """An article in its story. It has the fields of `Article` too.

    Attributes:
        row: Its number in the input, or in the newsroom, from 1.
        duplicate_of: The id of its original, if it is a copy.
        similarity: To that original, from 0 to 1.
        language: An ISO 639 code such as "fr", or "other". Empty while it is not known.
    """

    row: int
    duplicate_of: str | None = None
    similarity: float | None = None
    language: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """One event, and the articles that tell it.

    Attributes:
        id: Such as "s12". In a newsroom it lasts; `group` numbers stories by size.
        title: The headline that stands for the story, or an editor's.
        keywords: The few words that name the event.
        outlets: In the order in which they published.
        first: The time of its earliest article; None if none is dated.
        last: That of its latest.
        members: Its articles, earliest first.
        heat: Its score from coverage and votes, which fades with time.
        language: That of most of its articles.
        counterparts: The ids of the stories about the same event in other languages. Empty unless
            a model or an editor has linked them.
    """

    id: str
    title: str
    keywords: tuple[str, ...]
    outlets: tuple[str, ...]
    first: datetime | None
    last: datetime | None
    members: tuple[Member, ...] = field(repr=False)
    heat: float = 0.0
    language: str = ""
    counterparts: list[str] = field(default_factory=list, hash=False)

    @property
    def size(self) -> int:
        """The number of its articles, copies included."""
        return len(self.members)


@dataclass(frozen=True, slots=True, kw_only=True)
class Storyline:
    """The stories about one running matter, over days or weeks.

    Attributes:
        id: Such as "t3". In a newsroom it lasts; `group` numbers storylines by size.
        title: What its stories' headlines have in common, or an editor's.
        stories: Earliest first, and undated last.
    """

    id: str
    title: str
    stories: tuple[Story, ...] = field(repr=False)

    @property
    def size(self) -> int:
        """The number of its stories' articles, copies included."""
        return sum(story.size for story in self.stories)

    @property
    def first(self) -> datetime | None:
        """The time of its earliest article; None if none is dated."""
        return min((story.first for story in self.stories if story.first), default=None)

    @property
    def last(self) -> datetime | None:
        """That of its latest."""
        return max((story.last for story in self.stories if story.last), default=None)


def published_seconds(article: Article) -> float:
    """Since the epoch; NaN if it is undated."""
    return article.published.timestamp() if article.published else math.nan


def utc_time(seconds: float) -> datetime:
    """From seconds since the epoch."""
    return datetime.fromtimestamp(seconds, UTC)


def offset_of(moment: datetime | None) -> int:
    """The seconds by which its zone is ahead of UTC."""
    offset = moment.utcoffset() if moment else None
    return int(offset.total_seconds()) if offset else 0


def time_at_offset(seconds: float, offset: int) -> datetime:
    """From seconds since the epoch, and what `offset_of` gave."""
    return datetime.fromtimestamp(seconds, timezone(timedelta(seconds=offset)) if offset else UTC)


def is_date_only(moment: datetime) -> bool:
    """Midnight, in the zone that it was written in, is how a date without a time is kept."""
    return moment.time() == time.min


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA or NaT, told without importing pandas."""
    if isinstance(value, str):
        return False
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float) and value != value
