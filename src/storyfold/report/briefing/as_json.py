"""A briefing for programs. Its names are the same in every language."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, tzinfo

from storyfold.model import is_date_only
from storyfold.report.briefing.contents import BriefedStory, BriefedStoryline, Briefing, Occasion
from storyfold.report.briefing.links import Link, links_of, web_url
from storyfold.report.briefing.one_line import one_line
from storyfold.report.briefing.outline import own_passage
from storyfold.stories.summary.cards import Card
from storyfold.tables.cells import to_json


@dataclass(frozen=True, slots=True, kw_only=True)
class StorylineRecord:
    id: str
    title: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StoryRecord:
    id: str
    title: str
    lead: str
    passage: str
    outlets: list[str]
    size: int
    first: datetime | date | None
    first_guessed: bool
    first_outlet: str | None
    language: str
    links: list[Link]
    watches: list[str]
    update: bool
    gained: int
    storyline: StorylineRecord | None


@dataclass(frozen=True, slots=True, kw_only=True)
class _PartRecord:
    watch: str | None
    story_ids: list[str]
    left_out: int


@dataclass(frozen=True, slots=True, kw_only=True)
class _BriefingRecord:
    occasion: Occasion
    since: datetime | None
    made: datetime
    stories: list[StoryRecord]
    left_out: int
    parts: list[_PartRecord]


def as_json(briefing: Briefing) -> str:
    parts = [
        _PartRecord(
            watch=part.watch and one_line(part.watch),
            story_ids=[story.card.id for story in part.by_storyline],
            left_out=part.left_out,
        )
        for part in briefing.parts
    ]
    record = _BriefingRecord(
        occasion=briefing.occasion,
        since=briefing.since and briefing.since.astimezone(briefing.zone),
        made=briefing.made.astimezone(briefing.zone),
        stories=[story_record(story, briefing.zone) for story in briefing.stories],
        left_out=sum(part.left_out for part in parts),
        parts=parts,
    )
    return to_json(asdict(record), indent=2) + "\n"


def story_record(story: BriefedStory, zone: tzinfo) -> StoryRecord:
    card = story.card
    return StoryRecord(
        id=card.id,
        title=one_line(card.title),
        lead=one_line(card.snippet),
        passage=own_passage(story),
        outlets=[one_line(outlet) for outlet in card.outlets],
        size=card.size,
        first=_first(card, zone),
        first_guessed=card.is_first_guessed,
        first_outlet=card.first_outlet and one_line(card.first_outlet),
        language=card.language,
        links=links_of(story),
        watches=[one_line(watch) for watch in story.watches],
        update=story.is_update,
        gained=story.gained,
        storyline=_storyline_record(story.storyline) if story.storyline else None,
    )


def _storyline_record(storyline: BriefedStoryline) -> StorylineRecord:
    return StorylineRecord(
        id=storyline.id, title=one_line(storyline.title), url=web_url(storyline.url)
    )


def _first(card: Card, zone: tzinfo) -> datetime | date | None:
    if (time := card.first_time) is None:
        return None
    return time.date() if is_date_only(time) else time.astimezone(zone)
