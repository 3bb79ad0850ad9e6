"""How a story unfolded: when it began and spread, who reported, and who reprinted whom."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from storyfold.newsroom import StoryDetails
from storyfold.stories.summary.origins import first_outlet, reprints_in
from storyfold.stories.summary.precedence import Precedence, possibly_earliest, precedence_among

_FEWEST_TO_SPREAD = 5  # outlets; with fewer, the time by which half had it says nothing


class OutletPart(NamedTuple):
    """One outlet's part in a story."""

    name: str
    since: datetime | None  # its first article's time, unless that is a guess
    own: int  # articles that are no copies
    reprinted: dict[str, int]  # by the outlet that had the original
    same_as: list[str]  # outlets with the same text, where it cannot be told who had it first


class Unfolding(NamedTuple):
    outlets: list[OutletPart]  # in the order in which they joined
    first: Precedence
    earliest_outlets: list[str]  # those that may have been first
    half: int  # of the outlets; 0 if that is not worth telling
    half_by: datetime | None


def unfolding_of(details: StoryDetails) -> Unfolding:
    known = {name: time for name, time in details.as_written.items() if name not in details.guessed}
    members = [replace(member, published=known.get(member.id)) for member in details.members]
    by_outlet = defaultdict(list)
    for member in members:
        if member.outlet:
            by_outlet[member.outlet].append(member)
    reprinted: dict[str, Counter[str]] = defaultdict(Counter)
    same_as: dict[str, set[str]] = defaultdict(set)
    for copy, original in reprints_in(members):
        if first_outlet([original, copy]) == original.outlet:
            reprinted[copy.outlet][original.outlet] += 1
        elif copy.outlet and original.outlet:
            same_as[copy.outlet].add(original.outlet)
            same_as[original.outlet].add(copy.outlet)
    outlets = [
        OutletPart(
            name=name,
            since=own[0].published,
            own=sum(member.duplicate_of is None for member in own),
            reprinted=dict(reprinted[name]),
            same_as=sorted(same_as[name]),
        )
        for name, own in by_outlet.items()
    ]
    joined = [outlet.since for outlet in outlets]
    earliest = list(
        dict.fromkeys(each.outlet for each in possibly_earliest(members) if each.outlet)
    )
    first = precedence_among(members)
    half = (len(outlets) + 1) // 2
    has_spread = len(outlets) >= _FEWEST_TO_SPREAD and len(earliest) < half and all(joined)
    if not has_spread:
        return Unfolding(outlets, first, earliest, 0, None)
    return Unfolding(outlets, first, earliest, half, joined[half - 1])
