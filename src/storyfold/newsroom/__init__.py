"""The stored, running system: articles in, a ranked list of stories out.

Other packages import only these names: the door, what it takes and gives, and the checks that
refuse input before a newsroom is made for it.
"""

from storyfold.newsroom.editing.corrections.correcting import CORRECTION_COLUMNS
from storyfold.newsroom.editing.undoing.undoing import BuiltOnError
from storyfold.newsroom.ingest.accepting import section_named
from storyfold.newsroom.ingest.arrivals import arrivals_of
from storyfold.newsroom.internal import InternalNewsroom
from storyfold.newsroom.newsroom import Newsroom
from storyfold.newsroom.ranking.search_board import MOST_TRENDS
from storyfold.newsroom.readers.following import MOST_FOLLOWS
from storyfold.newsroom.readers.lists import ReaderList
from storyfold.newsroom.readers.muting import LONGEST_MUTE, MOST_MUTES, Mutes
from storyfold.newsroom.records import (
    Added,
    Bookmark,
    Coverage,
    DayCoverage,
    Edit,
    EditWithTitles,
    Feed,
    FeedEdit,
    FoundStory,
    LinkingStatus,
    Mute,
    NewReports,
    Place,
    RankingTime,
    SearchResults,
    StoryDetails,
    StoryEdit,
    StoryFilter,
    StorylineCard,
    Token,
    Watch,
    WatchAddress,
    WatchEdit,
)
from storyfold.newsroom.search.searching import SearchOrder
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storylines.coverage import day_of
from storyfold.newsroom.watches.checking import (
    LONGEST_WATCH_NAME,
    MOST_ADDRESSES,
    WatchError,
    checked_watch_edit,
)
from storyfold.newsroom.watches.coverage import MOST_COVERAGE_DAYS
from storyfold.newsroom.watches.keeping import MOST_WATCHES
from storyfold.newsroom.watches.sending import Sent
from storyfold.stories.summary.cards import Card

__all__ = [
    "CORRECTION_COLUMNS",
    "LONGEST_MUTE",
    "LONGEST_WATCH_NAME",
    "MOST_ADDRESSES",
    "MOST_COVERAGE_DAYS",
    "MOST_FOLLOWS",
    "MOST_MUTES",
    "MOST_TRENDS",
    "MOST_WATCHES",
    "Added",
    "Bookmark",
    "BuiltOnError",
    "Card",
    "Coverage",
    "DayCoverage",
    "Edit",
    "EditWithTitles",
    "Feed",
    "FeedEdit",
    "FoundStory",
    "InternalNewsroom",
    "LinkingStatus",
    "Mute",
    "Mutes",
    "NewReports",
    "Newsroom",
    "Place",
    "RankingTime",
    "ReaderList",
    "SearchOrder",
    "SearchResults",
    "Sent",
    "SettingChanges",
    "StoryDetails",
    "StoryEdit",
    "StoryFilter",
    "StorylineCard",
    "Token",
    "Watch",
    "WatchAddress",
    "WatchEdit",
    "WatchError",
    "arrivals_of",
    "checked_watch_edit",
    "day_of",
    "section_named",
]
