"""What a briefing says, whatever its format. An alert is a briefing too, often of one story."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Literal

from storyfold.report.briefing.together import together
from storyfold.stories.summary.cards import Card, Headline

# "new" and "spread" are alerts: stories have begun to match, or have reached so many outlets.
Occasion = Literal["briefing", "new", "spread"]


@dataclass(frozen=True, slots=True, kw_only=True)
class BriefedStoryline:
    id: str
    title: str
    stories: int  # in all, not only in the briefing
    url: str = ""  # its page, if the site's address is known


@dataclass(frozen=True, slots=True, kw_only=True)
class BriefedStory:
    """One entry.

    Attributes:
        card: The story as it is now.
        watches: The names of those in this briefing that it matches.
        gained: If it was in an earlier briefing, the articles that it has gained since; else 0.
        match: An article that matches, if the story is there for a watch.
        matching_outlets: Those with a matching article, if the story's lead does not match; else 0.
        passage: Of that article's body, around what matched. Empty if its headline did.
        matched: The pieces of the passage that matched.
        url: The story's page, if the site's address is known.
        storyline: The one that it shares with another story, which need not be in the briefing.
    """

    card: Card
    watches: tuple[str, ...] = ()
    gained: int = 0
    match: Headline | None = None
    matching_outlets: int = 0
    passage: str = ""
    matched: tuple[str, ...] = ()
    url: str = ""
    storyline: BriefedStoryline | None = None

    @property
    def is_update(self) -> bool:
        return self.gained > 0


@dataclass(frozen=True, slots=True, kw_only=True)
class BriefingPart:
    """The stories of one watch, less those in an earlier part; or the top stories."""

    watch: str | None
    stories: list[BriefedStory]  # the weightiest first
    left_out: int = 0  # further ones, for which there was no room

    @property
    def by_storyline(self) -> list[BriefedStory]:
        """Its stories as they are listed: each storyline's at the place of the first of them."""
        groups = together(self.stories, lambda story: story.storyline)
        return [story for group in groups for story in group]


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    occasion: Occasion = "briefing"
    parts: list[BriefingPart]
    since: datetime | None = None  # None for an alert
    made: datetime
    zone: tzinfo = UTC  # in which times are shown
    language: str | None = None  # of its own words: en, ko or zh. Else see `language_of`.
    is_test: bool = False  # sent only to see that an address works

    @property
    def stories(self) -> list[BriefedStory]:
        return [story for part in self.parts for story in part.by_storyline]
