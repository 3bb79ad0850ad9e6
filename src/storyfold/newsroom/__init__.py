"""The stored, running system: articles in, a ranked list of stories out.

Other packages import only these names: the door, what it takes and gives, and the checks that
refuse input before a newsroom is made for it.
"""

from storyfold.newsroom.editing.corrections import CORRECTION_COLUMNS
from storyfold.newsroom.editing.undoing import BuiltOnError
from storyfold.newsroom.ingest.accepting import section_named
from storyfold.newsroom.ingest.arrivals import arrivals_of
from storyfold.newsroom.internal import InternalNewsroom
from storyfold.newsroom.newsroom import Newsroom
from storyfold.newsroom.ranking.search_board import MOST_TRENDS
from storyfold.newsroom.readers.lists import ReaderList
from storyfold.newsroom.readers.muting import LONGEST_MUTE, MOST_MUTES, Mutes
from storyfold.newsroom.records import (
    Added,
    Bookmark,
    Edit,
    EditWithTitles,
    Feed,
    FeedEdit,
    Mute,
    NewReports,
    RankingTime,
    StoryDetails,
    StoryEdit,
    StoryFilter,
    Token,
)
from storyfold.newsroom.settings import SettingChanges
from storyfold.stories.summary.cards import Card

__all__ = [
    "CORRECTION_COLUMNS",
    "LONGEST_MUTE",
    "MOST_MUTES",
    "MOST_TRENDS",
    "Added",
    "Bookmark",
    "BuiltOnError",
    "Card",
    "Edit",
    "EditWithTitles",
    "Feed",
    "FeedEdit",
    "InternalNewsroom",
    "Mute",
    "Mutes",
    "NewReports",
    "Newsroom",
    "RankingTime",
    "ReaderList",
    "SettingChanges",
    "StoryDetails",
    "StoryEdit",
    "StoryFilter",
    "Token",
    "arrivals_of",
    "section_named",
]
