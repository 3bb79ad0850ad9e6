"""A briefing as a workbook: a sheet of stories, and one that says what each part covers."""

import io
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from storyfold.files.output import Output
from storyfold.files.writing import write_to
from storyfold.rendering.templating import Words
from storyfold.report.briefing.as_json import StoryRecord, story_record
from storyfold.report.briefing.contents import Briefing, BriefingPart
from storyfold.report.briefing.one_line import one_line
from storyfold.report.briefing.outline import language_of, note_on
from storyfold.tables.table import Table


class _StoryRow(NamedTuple):
    title: str
    update: bool
    gained: int
    watches: str
    lead: str
    passage: str
    size: int
    outlet_count: int
    outlets: str
    first: datetime | str | None
    first_guessed: bool
    first_outlet: str | None
    link: str
    matching_link: str
    other_links: str
    story_page: str
    id: str
    storyline_id: str | None
    storyline_title: str | None
    storyline_page: str | None


class _PartRow(NamedTuple):
    watch: str
    stories: int
    left_out: int
    note: str
    since: datetime | str | None
    made: datetime | str | None
    zone: str | None


def as_workbook(briefing: Briefing) -> bytes:
    stories = [_story_row(story_record(story, briefing.zone)) for story in briefing.stories]
    words = Words(language_of(briefing))
    parts = [_part_row(part, briefing, words) for part in briefing.parts]
    output = Output(
        _table(_StoryRow._fields, stories),
        title="stories",
        sheets=lambda: {"parts": _table(_PartRow._fields, parts)},
    )
    stream = io.BytesIO()
    write_to(stream, Path("briefing.xlsx"), output)
    return stream.getvalue()


def _table(columns: Sequence[str], rows: Sequence[_StoryRow | _PartRow]) -> Table:
    return Table("briefing", list(columns), [row._asdict() for row in rows])


def _story_row(story: StoryRecord) -> _StoryRow:
    def urls(kind: str) -> str:
        return " ".join(link.url for link in story.links if link.kind == kind)

    storyline = story.storyline
    return _StoryRow(
        title=story.title,
        update=story.update,
        gained=story.gained,
        watches=", ".join(story.watches),
        lead=story.lead,
        passage=story.passage,
        size=story.size,
        outlet_count=len(story.outlets),
        outlets=", ".join(story.outlets),
        first=_time_cell(story.first),
        first_guessed=story.first_guessed,
        first_outlet=story.first_outlet,
        link=urls("lead"),
        matching_link=urls("match"),
        other_links=urls("other"),
        story_page=urls("page"),
        id=story.id,
        storyline_id=storyline.id if storyline else None,
        storyline_title=storyline.title if storyline else None,
        storyline_page=storyline.url if storyline else None,
    )


def _part_row(part: BriefingPart, briefing: Briefing, words: Words) -> _PartRow:
    made = briefing.made.astimezone(briefing.zone)
    return _PartRow(
        watch=one_line(part.watch or words("briefing_top")),
        stories=len(part.stories),
        left_out=part.left_out,
        note=note_on(part, briefing, words),
        since=_time_cell(briefing.since and briefing.since.astimezone(briefing.zone)),
        made=_time_cell(made),
        zone=made.tzname(),
    )


def _time_cell(time: datetime | date | None) -> datetime | str | None:
    """Excel's times have no zone. A bare date is text, or it would be shown as midnight."""
    if isinstance(time, datetime):
        return time.replace(tzinfo=None)
    return time.isoformat() if time else None
