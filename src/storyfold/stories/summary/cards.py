"""A story as a list shows it, small enough to store beside the story and to send for thirty at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from storyfold.model import Member, Story, offset_of, time_at_offset
from storyfold.stories.summary.origins import first_outlet, reprints_in
from storyfold.stories.summary.titles import LONGEST_TITLE, excerpt_of
from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.bylines import opens_on_caption
from storyfold.text.furniture.titles import clean_title
from storyfold.text.languages.detection import is_east_asian
from storyfold.text.unicode import single_spaced

BINS = 16  # of a story's spread over time
OPENING_CHARACTERS = 800  # characters of a body that a card needs
_MOST_OTHERS = 4  # headlines besides the story's own
_MOST_OPENINGS = 6  # articles tried for the snippet, after the lead
# These are in characters.
_SNIPPET = 220
_LONGEST_WORD = 20  # a snippet is cut within a longer one
_SHORTEST_REPORT = 300  # a shorter body may be a photo's caption


class Headline(NamedTuple):
    """One article of a story, as a card links to it."""

    article: str  # its id
    outlet: str
    title: str
    url: str


class Counterpart(NamedTuple):
    """The story about the same event in another language, as a card names it."""

    id: str
    language: str
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """What a list of stories shows of one."""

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
    first_offset: int = 0  # of the zone that `first` was written in, which tells a bare date
    last_offset: int = 0
    is_first_guessed: bool = False  # as only a newsroom does
    is_last_guessed: bool = False
    heat: float = 0.0
    hidden: bool = False
    counterparts: tuple[Counterpart, ...] = ()  # the largest first
    event_outlets: int = 0  # in all its languages; 0 unless it has counterparts

    @property
    def event_size(self) -> int:
        """Its articles in all its languages."""
        return self.size + sum(each.size for each in self.counterparts)

    @property
    def first_time(self) -> datetime | None:
        return None if self.first is None else time_at_offset(self.first, self.first_offset)

    @property
    def last_time(self) -> datetime | None:
        return None if self.last is None else time_at_offset(self.last, self.last_offset)


class _Titled(NamedTuple):
    """An article with its title as it would be shown."""

    member: Member
    title: str


def card_of(story: Story) -> Card:
    """Sum up a story. Its members need only the first OPENING_CHARACTERS of their bodies."""
    members = story.members
    titled = [_Titled(member, _shown_title(member)) for member in members]
    lead = next((member for member, title in titled if title == story.title), members[0])
    lead_headline = Headline(lead.id, lead.outlet, story.title, lead.url)
    ranked = sorted(titled, key=_full_reports_first)
    snippet_sources = _snippet_sources(lead, ranked, story.title)
    times = [member.published.timestamp() for member in members if member.published]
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
        snippet=_shortened(_best_opening(snippet_sources, story.title)),
        lead=lead_headline,
        others=_other_headlines(ranked, lead_headline, one_an_outlet=len(story.outlets) > 1),
        spread=_spread(times),
        first_offset=offset_of(story.first),
        last_offset=offset_of(story.last),
        heat=story.heat,
    )


def led_by(card: Card, member: Member) -> Card:
    """The card with one article's title and opening in place of the story's."""
    lead = headline_of(member)._replace(title=_shown_title(member) or excerpt_of([member]))
    return replace(
        card,
        title=lead.title,
        snippet=_shortened(_best_opening([member], lead.title)),
        lead=lead,
        others=[other for other in card.others if other.article != member.id],
    )


def headline_of(member: Member) -> Headline:
    return Headline(member.id, member.outlet, _shown_title(member), member.url)


def _shown_title(member: Member) -> str:
    return clean_title(member.title[:LONGEST_TITLE], member.outlet)


def _full_reports_first(titled: _Titled) -> tuple[bool, bool]:
    """The key that sorts originals before copies, and then full articles before photo captions."""
    return titled.member.duplicate_of is not None, len(titled.member.body) < _SHORTEST_REPORT


def _other_headlines(
    ranked: list[_Titled], lead: Headline, *, one_an_outlet: bool
) -> list[Headline]:
    """The first few headlines that differ from the lead's and from each other."""
    others: list[Headline] = []
    titles = {lead.title}
    outlets = {lead.outlet}
    for member, title in ranked:
        if not title or title in titles or (one_an_outlet and member.outlet in outlets):
            continue
        others.append(Headline(member.id, member.outlet, title, member.url))
        if len(others) == _MOST_OTHERS:
            break
        titles.add(title)
        outlets.add(member.outlet)
    return others


def _spread(times: list[float]) -> list[int]:
    """Count rising times into BINS equal parts. Two times or fewer show no shape, and give none."""
    if len(times) <= 2:
        return []
    duration = times[-1] - times[0] or 1
    counts = [0] * BINS
    for time in times:
        part = int(BINS * (time - times[0]) / duration)
        counts[min(part, BINS - 1)] += 1
    return counts


def _snippet_sources(lead: Member, ranked: list[_Titled], headline: str) -> Iterator[Member]:
    """The lead, and then the articles with text whose titles are most like the headline.

    The snippet is shown with no source, so it must be about what the headline says.
    """
    yield lead
    length = 2 if is_east_asian(headline) else 3
    wanted = _character_runs(headline, length)

    def likeness(titled: _Titled) -> float:
        runs = _character_runs(titled.title, length)
        return len(runs & wanted) / (len(runs | wanted) or 1)

    with_text = [each for each in ranked if each.member.body and each.member is not lead]
    for each in sorted(with_text, key=likeness, reverse=True)[:_MOST_OPENINGS]:
        yield each.member


def _character_runs(title: str, length: int) -> set[str]:
    folded = title.casefold()
    return {folded[start : start + length] for start in range(len(folded) - length + 1)}


def _best_opening(members: Iterable[Member], title: str) -> str:
    """The first opening that is a report, not a photo's caption; failing that, the first of all."""
    openings = []
    for member in members:
        if member.body:
            opening = single_spaced(clean_body(member.body[:OPENING_CHARACTERS], title))
            if opening and not opens_on_caption(opening):
                return opening
            openings.append(opening)
    return openings[0] if openings else ""


def _shortened(text: str) -> str:
    # Korean and Chinese characters are twice as wide, and say more.
    most = _SNIPPET // 2 if is_east_asian(text) else _SNIPPET
    if len(text) <= most:
        return text
    stop = max(text.rfind(" ", 0, most), most - _LONGEST_WORD)
    return text[:stop].rstrip(" ,，、") + "…"
