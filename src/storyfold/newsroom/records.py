"""What the newsroom takes from its callers and gives back to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.model import Member
from storyfold.query.passages import Passage, Run
from storyfold.rank.scores.explanation import Explanation
from storyfold.stories.summary.cards import Card, Headline
from storyfold.text.languages.detection import NOT_OTHER, UNKNOWN

_LONGEST_TITLE = 400  # characters
_MOST_LANGUAGES = 12  # in one filter; each is a list of its own to read


@dataclass(frozen=True, slots=True, kw_only=True)
class Added:
    """What became of the rows given to `Newsroom.add`.

    Attributes:
        ids: The id under which each row is stored.
        story_ids: Each row's story. None for a row that still waits, or that an editor has
            deleted or removed from view.
        new: How many rows were not there before.
        updated: How many were there, and have been edited since.
        unchanged: How many were there just as they are.
        deleted: How many were left out, since an editor deleted them before.
    """

    ids: list[str]
    story_ids: list[str | None]
    new: int
    updated: int
    unchanged: int
    deleted: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """An editor's change, as `Newsroom.edits` lists it.

    Attributes:
        id: For `Newsroom.undo`. A later edit has a higher one.
        time: When it was made.
        kind: "merge", "split", "move", "remove", "correct", "retitle", "hide", "unhide",
            "move_story", "rename_storyline", "link" or "unlink".
        description: Such as "Merged s12 into s7".
        stories: The ids of the stories that it touched. Those that gave articles come first.
        articles: The ids of the articles that it moved or removed.
        storylines: The ids of the storylines that it touched. One that a story left comes first.
    """

    id: int
    time: datetime
    kind: str
    description: str
    stories: tuple[str, ...]
    articles: tuple[str, ...]
    storylines: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StoryFilter:
    """Which stories a list has."""

    section: str | None = None
    language: str | None = None  # or several, with commas between them
    languages: tuple[str, ...] = ()  # any of these, unless there is a `language`
    min_size: int = 1
    since: datetime | None = None  # has an article from this time on
    hidden: bool = False  # the hidden stories instead of the others

    def by_language(self) -> list["StoryFilter"]:
        """The same stories, as filters that each have at most one language and share no story."""
        named = (self.language or "").lower().replace(",", " ").split()
        codes = list(dict.fromkeys(named or self.languages))
        if named and len(codes) > _MOST_LANGUAGES:
            raise InputError(f"language has {len(codes):,} codes. Give up to {_MOST_LANGUAGES}.")
        if UNKNOWN in codes:
            codes = [code for code in codes if code == UNKNOWN or code in NOT_OTHER]
        return [replace(self, language=code) for code in codes] or [replace(self, language=None)]


ANY_STORY = StoryFilter()


@dataclass(frozen=True, kw_only=True)
class StoryEdit:
    """An editor's marks on a story, checked when made. None leaves one as it is."""

    hidden: bool | None = None
    title: str | None = None  # an empty one gives the automatic title back

    def __post_init__(self) -> None:
        if not isinstance(self.title, str | None) or len(self.title or "") > _LONGEST_TITLE:
            raise InputError(
                f"A title is text of up to {_LONGEST_TITLE} characters. Shorten it, or give none "
                "for the automatic one."
            )


class StoryDetails(NamedTuple):
    card: Card
    members: list[Member]  # earliest first
    why: Explanation | None  # None until the board has the story
    as_written: dict[str, datetime]  # by id, each article's time in the zone it was written in
    guessed: set[str]  # the ids of those whose time is not their own


class StoryStatus(NamedTuple):
    id: str  # of the story that it was merged into, if it was
    hidden: bool


class StorylineCard(NamedTuple):
    """What a list shows of a storyline. Its hidden stories count for nothing."""

    id: str
    title: str
    stories: int
    articles: int
    first: datetime
    last: datetime
    language: str
    is_renamed: bool  # by an editor; otherwise its title is automatic

    @property
    def joins_stories(self) -> bool:
        """If not, only a follow leads to its page."""
        return self.stories > 1


class Neighbours(NamedTuple):
    """A story's storyline, and the stories in it that began just before and just after."""

    storyline: StorylineCard
    before: list[Card]  # both earliest first
    after: list[Card]


class Place(NamedTuple):
    """What takes one place in a list: a story, with the others of its storyline under it."""

    card: Card
    storyline: StorylineCard | None = None
    folded: Sequence[Card] = ()  # in the list's order


class ArticleInStory(NamedTuple):
    member: Member
    story_id: str | None  # None until it is grouped, and while it is removed
    removed: bool  # from view


class RankingTime(NamedTuple):
    """The time as of which lists are drawn up."""

    time: datetime
    is_past: bool  # well before the clock's time, as an archive's is


class Trend(NamedTuple):
    term: str
    rise: int | None  # places gained in the last hour; None if it is new


class Bookmark(NamedTuple):
    """A story on a reader's reading list, or among their saved ones."""

    story_id: str
    action: str  # "list" or "collect", as the vote that goes with it


class Mute(NamedTuple):
    """Something that a reader does not want to see."""

    kind: str  # "story", "storyline", "outlet" or "word"
    value: str  # the story's or storyline's id, the outlet's name, or the word or phrase


class NewReports(NamedTuple):
    """What a story has gained since some moment."""

    numbers: list[int]  # of the articles, less those of muted outlets
    is_whole_story: bool  # it had none before


class EditWithTitles(NamedTuple):
    edit: Edit
    story_id: str  # that it marked, moved, linked or gave articles to, if any
    story: Card | None  # that one; None if it has lost all its articles
    article_title: str  # of the first article that it moved
    own_title: str  # that it gave the story or the storyline
    storyline_id: str | None = None  # that it renamed, or moved a story to or else out of
    storyline_title: str = ""  # with that id, if that still has a story to show
    is_taking_out: bool = False  # it moved a story to no storyline
    counterpart: Card | None = None  # that it linked the story with


@dataclass(frozen=True, kw_only=True)
class FeedEdit:
    """Changes to a feed. None leaves a setting as it is, and an empty text clears it."""

    url: str | None = None
    title: str | None = None
    section: str | None = None
    timezone: str | None = None
    full_text: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Feed:
    """A feed and its health.

    Attributes:
        id: Its number in this newsroom.
        url: The address that is polled.
        title: The outlet's name for its new articles.
        site: The address of its home page.
        section: The section of the front page that its articles are in.
        timezone: Of times that name none. If empty, it follows the feed's language.
        full_text: Whether the pages of short items are fetched for their text.
        status: "new", "ok", "failing" or "gone".
        failures: How many polls in a row have failed.
        error: Why the last one did, and what to do.
        error_kind: That in a word, such as "missing" or "timeout".
        articles: How many stored articles it has brought.
        polled: When it was last polled.
        succeeded: When it was last read.
        next_poll: When it is due; None if that is now, or never.
    """

    id: int
    url: str
    title: str
    site: str
    section: str
    timezone: str
    full_text: bool
    status: str
    failures: int
    error: str
    error_kind: str
    articles: int
    polled: datetime | None
    succeeded: datetime | None
    next_poll: datetime | None


class Subscribed(NamedTuple):
    feed_ids: set[int]
    new: int  # how many of them were not there before


class FoundStory(NamedTuple):
    card: Card
    title: list[Run]  # the card's, with the query's words marked
    match: Headline  # an article for which the story was found
    passage: Passage | None  # of that article; None if the query has no word to show


class SearchResults(NamedTuple):
    found: list[FoundStory]
    # If a stranger's query took too much reading: articles from this time back were not all checked.
    stopped_at: datetime | None

    @property
    def cards(self) -> list[Card]:
        return [each.card for each in self.found]


@dataclass(frozen=True, slots=True, kw_only=True)
class WatchAddress:
    """Somewhere that a watch sends to, and how that goes. It holds none of the address's secrets.

    Attributes:
        id: Its number in this newsroom. Watches that send to one address share it.
        label: Enough of the address to tell it from others.
        waiting: How many stories it has yet to be alerted to.
        failures: How many tries in a row have failed.
        error: Why the last one did, and what to do.
        sent: When a message last went.
        next_try: If it is failing, the time before which no message is tried.
    """

    id: int
    label: str
    waiting: int
    failures: int
    error: str
    sent: datetime | None
    next_try: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch:
    """A named query that is kept in a newsroom, and what it sends.

    Attributes:
        id: Its number in this newsroom.
        name: No other watch has it, in any letter case.
        query: As it was typed.
        alert_new: Whether a story that newly matches sets off an alert.
        alert_outlets: A matching story that reaches so many outlets does; 0 for never.
        daily: The time of its daily briefing, such as "07:30"; empty for none.
        timezone: Of that time, and of those in its messages.
        addresses: Where it sends: each has `id`, `label`, `waiting`, `failures`, `error`, `sent`
            and `next_try`.
    """

    id: int
    name: str
    query: str
    alert_new: bool
    alert_outlets: int
    daily: str
    timezone: str
    addresses: tuple[WatchAddress, ...]


@dataclass(frozen=True, kw_only=True)
class WatchEdit:
    """Changes to a watch. None leaves a setting as it is."""

    name: str | None = None
    query: str | None = None
    # Addresses with their secrets. They replace all that it has, but for `keep_addresses`.
    notify: Sequence[str] | None = field(default=None, repr=False)
    keep_addresses: Sequence[int] | None = None  # by id
    alert_new: bool | None = None  # True, if it gets addresses and nothing else would be sent
    alert_outlets: int | None = None
    daily: str | None = None
    timezone: str | None = None


class DayCoverage(NamedTuple):
    day: date
    stories: int
    articles: int


class Coverage(NamedTuple):
    """A watch's or a storyline's articles of some days, with their stories and their outlets."""

    stories: int
    articles: int
    outlets: int
    days: list[DayCoverage]  # every one, the earliest first
    stopped_at: datetime | None  # as in SearchResults


class LinkingStatus(NamedTuple):
    """How the finding of counterparts goes."""

    model: str  # this process's, or else the newsroom's; empty if neither has one
    is_running: bool  # in this process
    linked: int  # stories that have counterparts
    waiting: int  # stories that have changed since the model saw them
    failure: str  # why the last try failed, and what to do


class Token(NamedTuple):
    """What the owner signs in with, and a program writes with."""

    text: str
    is_new: bool  # made just now, so that nobody has seen it yet


class Counters(NamedTuple):
    """Figures that cost no search of the articles."""

    accepted_articles: int  # ever
    live_articles: int  # in this process's memory
    latest: float  # the newsroom's own time, in seconds since the epoch; 0 while it is empty
