"""Who in a story was first, and who copied whom."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storyfold.model import Member
from storyfold.stories.summary.precedence import precedence_among
from storyfold.text.outlets.links import site_of
from storyfold.text.outlets.portals import is_portal

_LONGEST_NAME = 100  # characters of an outlet's name that are compared


class Family(NamedTuple):
    """An original and its copies."""

    original: Member
    copies: list[Member]


class Reprint(NamedTuple):
    """A copy at one outlet of another outlet's article."""

    copy: Member
    original: Member


def first_outlet(members: Sequence[Member]) -> str | None:
    """The outlet of the earliest article. A tie names none, unless the articles settle it."""
    return precedence_among(members).outlet


def families_in(members: Sequence[Member]) -> list[Family]:
    """Each original with its copies. A copy whose original is elsewhere stands as one."""
    originals = {member.id for member in members if member.duplicate_of is None}
    copies: dict[str, list[Member]] = {
        member.id: [] for member in members if member.duplicate_of not in originals
    }
    for member in members:
        if member.duplicate_of in originals:
            copies[member.duplicate_of].append(member)
    return [Family(member, copies[member.id]) for member in members if member.id in copies]


def _is_one_publisher(one: Member, two: Member) -> bool:
    """Whether two names are one publisher's, as "BBC" and "BBC.com" are.

    The site alone does not tell: it may be a portal.
    """
    names = [member.outlet.casefold()[:_LONGEST_NAME] for member in (one, two)]
    shorter, longer = sorted(names, key=len)
    if not shorter or shorter not in longer:
        return False
    if longer.partition(".")[0] == shorter:
        return True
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


def outlets_hiding_reprints(outlets: Iterable[str]) -> list[str]:
    """The outlets, if they are a single one or all portals; else none.

    A reprint then looks like an outlet repeating itself.
    """
    names = set(outlets) - {""}
    return sorted(names) if len(names) == 1 or all(map(is_portal, names)) else []
