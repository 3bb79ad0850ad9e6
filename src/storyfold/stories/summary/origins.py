"""Who in a story was first, and who reprinted whom."""

from collections.abc import Sequence

from storyfold.model import Member
from storyfold.text.credits import Report, first_among


def first_outlet(members: Sequence[Member]) -> str | None:
    """The outlet of the earliest article. A tie names none, unless the articles settle it."""
    earliest = min((member.published for member in members if member.published), default=None)
    tied = [member for member in members if member.published == earliest]
    outlets = {member.outlet for member in tied}
    if len(outlets) == 1 and (earliest or len(members) == 1):
        return outlets.pop() or None
    return first_among([Report(member.outlet, member.title, member.body) for member in tied])


def reprints_in(members: Sequence[Member]) -> list[tuple[Member, Member]]:
    """Each reprint with its original. An outlet that repeats itself is no reprint.

    So an outlet reprints an original at most once. A copy of no known outlet counts.
    """
    by_id = {member.id: member for member in members}
    seen = {(member.outlet, member.id) for member in members if member.outlet}
    pairs = []
    for member in members:
        original = by_id.get(member.duplicate_of or "")
        if original and member.duplicate_of and (member.outlet, original.id) not in seen:
            pairs.append((member, original))
            if member.outlet:
                seen.add((member.outlet, original.id))
    return pairs
