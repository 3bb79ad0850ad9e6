"""Storylines with their ids, titles and stories, short of the keywords and heat that a table can do without."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime
from statistics import mode
from typing import NamedTuple

from storyfold.model import Article, Story, Storyline
from storyfold.storylines.titles import TitledStory, title_of
from storyfold.tables.result_columns import storyline_id_at
from storyfold.text.languages.detection import UNKNOWN


class StoryOutline(NamedTuple):
    """As much of a story as its storyline needs."""

    id: str
    title: str
    size: int
    language: str
    first: datetime | None
    last: datetime | None


class StorylineOutline(NamedTuple):
    """A `Storyline` whose stories are outlines."""

    id: str
    title: str
    stories: list[StoryOutline]  # earliest first, and undated last

    @property
    def size(self) -> int:
        return sum(story.size for story in self.stories)

    @property
    def first(self) -> datetime | None:
        return self.stories[0].first

    @property
    def last(self) -> datetime | None:
        return max((story.last for story in self.stories if story.last), default=None)

    def filled(self, stories: Mapping[str, Story]) -> Storyline:
        """Given the whole stories by id."""
        own = tuple(stories[story.id] for story in self.stories)
        return Storyline(id=self.id, title=self.title, stories=own)


class LabelledRows(NamedTuple):
    """Each has an entry for every article, in the articles' order."""

    articles: Sequence[Article]
    languages: Sequence[str]
    story_ids: Sequence[str]
    storylines: Sequence[int]  # numbers that only tell storylines apart


def outlined(rows: LabelledRows, headlines: Mapping[str, str]) -> list[StorylineOutline]:
    """Name the storylines, the largest first, and of equals the one with the earliest row."""
    rows_of_story = defaultdict(list)
    for row, story_id in enumerate(rows.story_ids):
        rows_of_story[story_id].append(row)
    stories_of = defaultdict(list)
    for story_id, own in rows_of_story.items():
        story = _story_outline(story_id, headlines[story_id], own, rows)
        stories_of[rows.storylines[own[0]]].append(story)

    outlines = []
    for rank, (storyline, _size) in enumerate(Counter(rows.storylines).most_common(), 1):
        stories = sorted(stories_of[storyline], key=_by_start)
        outlines.append(StorylineOutline(storyline_id_at(rank), _title(stories), stories))
    return outlines


def narrowed(
    outlines: Iterable[StorylineOutline], story_ids: Container[str]
) -> list[StorylineOutline]:
    """The storylines that have any of these stories, each with only those."""
    kept = []
    for outline in outlines:
        if stories := [story for story in outline.stories if story.id in story_ids]:
            kept.append(outline._replace(stories=stories))
    return kept


def _story_outline(
    story_id: str, title: str, own: Sequence[int], rows: LabelledRows
) -> StoryOutline:
    if len(own) == 1:  # as most are
        published = rows.articles[own[0]].published
        return StoryOutline(story_id, title, 1, rows.languages[own[0]], published, published)
    times = sorted(time for row in own if (time := rows.articles[row].published))
    known = [language for row in own if (language := rows.languages[row]) != UNKNOWN]
    return StoryOutline(
        id=story_id,
        title=title,
        size=len(own),
        language=mode(known) if known else UNKNOWN,
        first=times[0] if times else None,
        last=times[-1] if times else None,
    )


def _by_start(story: StoryOutline) -> float:
    return story.first.timestamp() if story.first else math.inf


def _title(stories: Sequence[StoryOutline]) -> str:
    if len(stories) == 1:
        return stories[0].title
    return title_of([TitledStory(story.title, story.size, story.language) for story in stories])
