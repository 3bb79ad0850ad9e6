"""Who in a story was first, and who reprinted whom."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from storyfold.model import Member, is_date_only
from storyfold.text.outlets.credits import ArticleText, first_among
from storyfold.text.outlets.links import site_of

_LONGEST_NAME = 100  # characters of an outlet's name that are compared


class Reprint(NamedTuple):
    """A copy at one outlet of another outlet's article."""

    copy: Member
    original: Member


def first_outlet(members: Sequence[Member]) -> str | None:
    """The outlet of the earliest article. A tie names none, unless the articles settle it."""
    times = [member.published for member in members]
    tied = [members[place] for place in earliest_of(times)]
    outlets = {member.outlet for member in tied}
    if len(outlets) == 1 and (any(times) or len(members) == 1):
        return outlets.pop() or None
    return first_among([ArticleText(member.outlet, member.title, member.body) for member in tied])


def earliest_of(times: Sequence[datetime | None]) -> list[int]:
    """The places of those that may be the earliest. If none is known, that is all of them."""
    earliest = min(filter(None, times), default=None)
    return [place for place, moment in enumerate(times) if _may_be_as_early(moment, earliest)]


def _may_be_as_early(moment: datetime | None, earliest: datetime | None) -> bool:
    """A date stands for its whole day, and a time with no seconds for its whole minute."""
    if not moment or not earliest:
        return moment == earliest
    if is_date_only(earliest):
        return moment - earliest < timedelta(days=1)
    if not earliest.second and not earliest.microsecond:
        return moment - earliest < timedelta(minutes=1)
    return moment == earliest


def _is_one_publisher(one: Member, two: Member) -> bool:
    """Whether two names are one publisher's, as "BBC" and "BBC.com" are.

    The site alone does not tell: it may be a portal.
    """
    names = [member.outlet.casefold()[:_LONGEST_NAME] for member in (one, two)]
    shorter, longer = sorted(names, key=len)
    if not shorter or shorter not in longer:
        return False
    site = site_of(one.url)
    return bool(site) and site == site_of(two.url)


def reprints_in(members: Sequence[Member]) -> list[Reprint]:
    """Each reprint with its original. An outlet that repeats itself is no reprint.

    So an outlet reprints an original at most once. A copy of no known outlet counts.
    """
    by_id = {member.id: member for member in members}
    published = {(member.outlet, member.id) for member in members if member.outlet}
    reprints = []
    for member in members:
        original = by_id.get(member.duplicate_of) if member.duplicate_of else None
        if original is None or (member.outlet, original.id) in published:
            continue
        if not _is_one_publisher(member, original):
            reprints.append(Reprint(member, original))
            if member.outlet:
                published.add((member.outlet, original.id))
    return reprints
