import pytest

from storyfold.newsroom.storage import schema
from storyfold.newsroom.storage.articles.articles import StoredArticle, StoredText
from storyfold.newsroom.storage.counterparts.counterparts import StoredCounterparts
from storyfold.newsroom.storage.counterparts.gists import StoredGist
from storyfold.newsroom.storage.counterparts.model import StoredModel
from storyfold.newsroom.storage.counterparts.to_link import StoryToLink
from storyfold.newsroom.storage.feeds.feeds import StoredFeed
from storyfold.newsroom.storage.feeds.sightings import Sighting
from storyfold.newsroom.storage.readers.bookmarks import StoredBookmark
from storyfold.newsroom.storage.stories.edits import (
    EditedArticle,
    EditedLink,
    EditedStory,
    EditedStoryline,
    StoredEdit,
)
from storyfold.newsroom.storage.stories.given_votes import GivenVote
from storyfold.newsroom.storage.stories.outbox import OutboxEntry
from storyfold.newsroom.storage.stories.stories import StoredStory
from storyfold.newsroom.storage.storylines.memberships import Membership
from storyfold.newsroom.storage.storylines.profiles import StoredProfile
from storyfold.newsroom.storage.storylines.storylines import StoredStoryline
from storyfold.newsroom.storage.watches.addresses import StoredAddress, WaitingAlert
from storyfold.newsroom.storage.watches.told import BriefingMark
from storyfold.newsroom.storage.watches.watches import StoredWatch

RECORDS = {
    StoredArticle: schema.articles,
    StoredText: schema.texts,
    StoredBookmark: schema.bookmarks,
    StoredEdit: schema.edits,
    EditedStory: schema.edited_stories,
    EditedArticle: schema.edited_articles,
    EditedStoryline: schema.edited_storylines,
    EditedLink: schema.edited_links,
    StoredCounterparts: schema.counterparts,
    StoredGist: schema.story_gists,
    StoredModel: schema.model,
    StoryToLink: schema.stories_to_link,
    GivenVote: schema.given_votes,
    StoredFeed: schema.feeds,
    OutboxEntry: schema.outbox,
    Sighting: schema.sightings,
    StoredStory: schema.stories,
    StoredStoryline: schema.storylines,
    Membership: schema.storyline_stories,
    StoredProfile: schema.story_profiles,
    StoredWatch: schema.watches,
    StoredAddress: schema.addresses,
    WaitingAlert: schema.alerts,
    BriefingMark: schema.briefing_marks,
}


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_has_its_tables_columns_in_order(record):
    """Rows are read and written by position."""
    names = [name.replace("number", "id") for name in record._fields]
    assert names == RECORDS[record].columns.keys()
