"""A story as a list shows it, small enough to store beside the story and to send for thirty at once."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from storyfold.model import Member, Story
from storyfold.stories.summary.origins import first_outlet, reprints_in
from storyfold.text.languages.detection import is_east_asian
from storyfold.text.news import clean_body, clean_title
from storyfold.text.unicode import single_spaced

BINS = 16
LEAD = 800  # characters of a body that a card needs
_CAPTION = re.compile(
    r"^\[|[ⓒ©▲]|사진|고 있다\.|\d\.\d\d?\.? ?/|图片|资料图|[图摄]/| 摄|(?i:photo|getty|advertisement)"
)
_SNIPPET, _OTHERS = 220, 4


class Headline(NamedTuple):
    article: str
    outlet: str
    title: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    id: str
    title: str
    keywords: list[str]
    outlets: list[str]  # in the order in which they published
    size: int
    copies: int
    reprints: int  # the copies that are not an outlet repeating itself
    first_outlet: str | None  # None if that cannot be told
    first: float | None  # seconds since the epoch
    last: float | None
    language: str
    snippet: str
    lead: Headline  # the article whose title the story has
    others: list[Headline]  # other outlets' own headlines
    spread: list[int]  # articles in each of BINS equal parts of the time from first to last
    heat: float = 0.0
    hidden: bool = False


def card_of(story: Story) -> Card:
    members = story.members
    titles = [clean_title(member.title[:400], member.outlet) for member in members]
    lead = members[titles.index(story.title)] if story.title in titles else members[0]
    times = [member.published.timestamp() for member in members if member.published]
    spread = [0] * BINS
    for time in times:
        spread[min(int(BINS * (time - times[0]) / (times[-1] - times[0] or 1)), BINS - 1)] += 1
    others: list[Headline] = []
    # Reports before reprints, and full articles before photo captions.
    ranked = sorted(
        zip(members, titles, strict=True),
        key=lambda p: (p[0].duplicate_of is not None, len(p[0].body) < 300),
    )
    for member, title in ranked:
        known = (Headline(lead.id, lead.outlet, story.title, ""), *others)
        if title and all(
            title != h.title and (member.outlet != h.outlet or len(story.outlets) < 2)
            for h in known
        ):
            others.append(Headline(member.id, member.outlet, title, member.url))
            if len(others) == _OTHERS:
                break
    return Card(
        id=story.id,
        title=story.title,
        keywords=list(story.keywords),
        outlets=list(story.outlets),
        size=len(members),
        copies=sum(member.duplicate_of is not None for member in members),
        reprints=len(reprints_in(members)),
        first_outlet=first_outlet(members),
        first=times[0] if times else None,
        last=times[-1] if times else None,
        language=story.language,
        snippet=_snippet([lead, *(member for member, _ in ranked[:6])], story.title),
        lead=Headline(lead.id, lead.outlet, story.title, lead.url),
        others=others,
        spread=spread if len(times) > 2 else [],
        heat=story.heat,
    )


def _snippet(members: list[Member], title: str) -> str:
    """The opening of the first article that opens on its report, not on a photo's caption."""
    openings = (
        single_spaced(clean_body(member.body[:LEAD], title)) for member in members if member.body
    )
    first = next(openings, "")
    text = next(
        (each for each in chain([first], openings) if each and not _CAPTION.search(each, 0, 160)),
        first,
    )
    # Korean and Chinese characters are twice as wide, and say more.
    most = _SNIPPET // 2 if is_east_asian(text) else _SNIPPET
    if len(text) <= most:
        return text
    return text[: max(text.rfind(" ", 0, most), most - 20)].rstrip(" ,，、") + "…"
