"""The few texts that stand for a story, since encoding is slow."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, TypeVar

from storyfold.meaning.names import Names, TitleAndLead, names_of
from storyfold.model import Member
from storyfold.text.furniture.bodies import clean_body, only_repeats
from storyfold.text.furniture.titles import clean_title
from storyfold.text.unicode import single_spaced

Item = TypeVar("Item")

BODY_CHARACTERS = 800  # that are needed of each
_MOST_ARTICLES = 12
_MOST_LEADS = 2  # a lead takes three times as long as a title
_LEAD_WEIGHT = 1.5
# In bytes, which say about as much in any language.
_TITLE = 400
_LEAD = 200


class WeighedText(NamedTuple):
    text: str
    weight: float


class StorySample(NamedTuple):
    """What is read of a story. Times are seconds since the epoch, or NaN if it is undated."""

    language: str
    size: int
    first: float
    middle: float
    names: Names
    headline: str  # is encoded first; empty if the story has no text
    more: list[WeighedText]  # only if the headline has a likely counterpart


def sample_of(members: Sequence[Member], headline: str, language: str) -> StorySample:
    """Given a story's members, earliest first."""
    originals = [each for each in members if each.duplicate_of is None] or members
    differing = list({each.title or each.body[:_LEAD]: each for each in originals}.values())
    articles = list(map(_title_and_lead, _spread(differing, _MOST_ARTICLES)))
    headline = _as_sent(headline, _TITLE)
    times = [each.published.timestamp() for each in members if each.published] or [math.nan]
    return StorySample(
        language=language,
        size=len(members),
        first=min(times),
        middle=median(times),
        names=names_of(articles, language),
        headline=headline,
        more=_further_texts(articles, headline),
    )


def shortest_text(member: Member) -> str:
    """Its title, or else its lead."""
    title, lead = _title_and_lead(member)
    return title or lead


def _further_texts(articles: Sequence[TitleAndLead], headline: str) -> list[WeighedText]:
    others = [each for each in articles if each.title != headline]
    with_leads = _spread([each for each in others if each.lead], _MOST_LEADS)
    with_leads += [each for each in articles if each.lead and each.title == headline]
    del with_leads[_MOST_LEADS:]
    leads = (". ".join(filter(None, each)) for each in with_leads)
    titles = (each.title for each in others if each.title and each not in with_leads)
    return [
        *(WeighedText(lead, _LEAD_WEIGHT) for lead in leads),
        *(WeighedText(title, 1) for title in titles),
    ]


def _title_and_lead(member: Member) -> TitleAndLead:
    title = clean_title(member.title[:BODY_CHARACTERS], member.outlet)
    body = clean_body(member.body[:BODY_CHARACTERS], title)
    if only_repeats(body, member.title, member.outlet):
        body = ""
    return TitleAndLead(_as_sent(title, _TITLE), _as_sent(body, _LEAD))


def _as_sent(text: str, most_bytes: int) -> str:
    """Half a surrogate pair, which tokenisers and JSON refuse, is left out too."""
    return single_spaced(text).encode(errors="ignore")[:most_bytes].decode(errors="ignore").strip()


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    """So many, at even steps."""
    if len(items) <= count:
        return list(items)
    return [items[(2 * step + 1) * len(items) // (2 * count)] for step in range(count)]
