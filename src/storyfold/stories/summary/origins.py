"""Who in a story was first, and who reprinted whom."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from storyfold.model import Member
from storyfold.text.outlets.credits import Account, first_among
from storyfold.text.outlets.links import site_of


def first_outlet(members: Sequence[Member]) -> str | None:
    """The outlet of the earliest article. A tie names none, unless the articles settle it."""
    earliest = min((member.published for member in members if member.published), default=None)
    tied = [member for member in members if _may_be_as_early(member.published, earliest)]
    outlets = {member.outlet for member in tied}
    if len(outlets) == 1 and (earliest or len(members) == 1):
        return outlets.pop() or None
    return first_among([Account(member.outlet, member.title, member.body) for member in tied])


def _may_be_as_early(moment: datetime | None, earliest: datetime | None) -> bool:
    """Midnight is how a date without a time is kept, and stands for its whole day."""
    if moment and earliest and earliest.time() == time.min:
        return moment - earliest < timedelta(days=1)
    return moment == earliest


def _is_one_publisher(one: Member, two: Member) -> bool:
    """Such as "BBC" and "BBC.com". The site alone does not tell: it may be a portal."""
    names = sorted((one.outlet.casefold()[:100], two.outlet.casefold()[:100]), key=len)
    return bool(names[0]) and names[0] in names[1] and site_of(one.url) == site_of(two.url) != ""


def reprints_in(members: Sequence[Member]) -> list[tuple[Member, Member]]:
    """Each reprint with its original. An outlet that repeats itself is no reprint.

    So an outlet reprints an original at most once. A copy of no known outlet counts.
    """
    by_id = {member.id: member for member in members}
    seen = {(member.outlet, member.id) for member in members if member.outlet}
    pairs = []
    for member in members:
        original = by_id.get(member.duplicate_of or "")
        if not original or not member.duplicate_of or (member.outlet, original.id) in seen:
            continue
        if not _is_one_publisher(member, original):
            pairs.append((member, original))
            if member.outlet:
                seen.add((member.outlet, original.id))
    return pairs
