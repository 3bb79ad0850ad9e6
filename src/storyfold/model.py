"""The few types that packages share."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Article:
    """One news item. Any field may be left out."""

    id: str = ""
    title: str = ""
    body: str = ""
    outlet: str = ""
    url: str = ""
    published: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Member(Article):
    """An article in its story."""

    row: int  # its number in the input, from 1
    duplicate_of: str | None = None  # the id of its original, if it is a copy
    similarity: float | None = None  # to that original
    language: str = ""  # an ISO 639 code such as "fr", or "other"; empty while it is not known


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    """One event, and the articles that tell it, earliest first."""

    id: str
    title: str
    keywords: tuple[str, ...]
    outlets: tuple[str, ...]  # in the order in which they published
    first: datetime | None
    last: datetime | None
    members: tuple[Member, ...] = field(repr=False)
    heat: float = 0.0
    language: str = ""  # that of most of its articles

    @property
    def size(self) -> int:
        """The number of its articles, copies included."""
        return len(self.members)


def utc_time(seconds: float) -> datetime:
    """From seconds since the epoch."""
    return datetime.fromtimestamp(seconds, UTC)


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA or NaT, told without importing pandas."""
    if isinstance(value, str):
        return False
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float) and value != value
