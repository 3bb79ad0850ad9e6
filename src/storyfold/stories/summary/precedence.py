"""Which outlet was first, how that is known, or why it cannot be."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from storyfold.model import Member, is_date_only
from storyfold.text.outlets.credits import ArticleText, first_among
from storyfold.text.outlets.portals import is_portal

_REST_OF_THE_DAY = timedelta(days=1) - timedelta.resolution
_REST_OF_THE_MINUTE = timedelta(minutes=1) - timedelta.resolution


class Reason(StrEnum):
    """How the first outlet is known, or why it is not."""

    TIME = "time"
    CREDIT = "credit"  # or an exclusive tag
    SAME_DAY = "same_day"
    SAME_TIME = "same_time"
    NO_DATE = "no_date"
    NO_OUTLET = "no_outlet"


KNOWN = (Reason.TIME, Reason.CREDIT)


class Precedence(NamedTuple):
    outlet: str | None  # the first; None if that cannot be known
    reason: Reason


def precedence_among(members: Sequence[Member]) -> Precedence:
    """Name an outlet only if no other can have been as early, or the articles say who was."""
    contenders = possibly_earliest(members)
    outlets = {member.outlet for member in contenders}
    if len(outlets) == 1:
        return _naming(outlets.pop(), Reason.TIME)

    texts = [ArticleText(member.outlet, member.title, member.body) for member in contenders]
    if credited := first_among(texts):
        return _naming(credited, Reason.CREDIT)

    times = [member.published for member in contenders if member.published]
    if len(times) < len(contenders):
        return Precedence(None, Reason.NO_DATE)
    if any(map(is_date_only, times)):
        return Precedence(None, Reason.SAME_DAY)
    return Precedence(None, Reason.SAME_TIME)


def _naming(outlet: str, reason: Reason) -> Precedence:
    """A portal's article is some unknown outlet's, so neither the portal nor the next was first."""
    if not outlet or is_portal(outlet):
        return Precedence(None, Reason.NO_OUTLET)
    return Precedence(outlet, reason)


def possibly_earliest(members: Sequence[Member]) -> list[Member]:
    """An undated article may be the earliest, and so may any within the same day or minute."""
    deadlines = [at_the_latest(member.published) for member in members if member.published]
    if not deadlines:
        return list(members)
    deadline = min(deadlines)
    return [member for member in members if not member.published or member.published <= deadline]


def at_the_latest(published: datetime) -> datetime:
    """A date stands for its whole day, and a time with no seconds for its whole minute."""
    if is_date_only(published):
        return published + _REST_OF_THE_DAY
    has_seconds = published.second or published.microsecond
    return published if has_seconds else published + _REST_OF_THE_MINUTE
