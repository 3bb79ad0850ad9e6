"""The newsroom's tables. Times are seconds since the epoch."""

from pathlib import Path

import sqlalchemy as sa

from storyfold.db.migrations import MigrationChain
from storyfold.db.types import TABLE_OPTIONS, LongBytes, LongText, Serial, exact

CHAIN = MigrationChain(Path(__file__).parent, "storyfold_newsroom_version", 8)
metadata = sa.MetaData()


def _key(name: str, kind: sa.types.TypeEngine[int] | sa.String) -> sa.Column:  # type: ignore[type-arg]
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(**kinds: sa.types.TypeEngine | type) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


# One row, which every writer of articles or stories locks. state.py says what each column holds.
newsroom = sa.Table(
    "storyfold_newsroom",
    metadata,
    _key("id", sa.Integer()),
    *_required(settings=LongText, secret=exact(100), token=exact(100)),
    *_required(latest=sa.Double, ticket=sa.BigInteger, version=sa.BigInteger),
    *_required(next_article=sa.BigInteger, next_story=sa.BigInteger),
    *_required(holder=exact(100), lease_until=sa.Double),
    *_required(latest_dated=sa.Double, next_edit=sa.BigInteger),
    *_required(index_basis=exact(100), unindexed=sa.BigInteger),
    *_required(search_version=sa.Integer, unsearchable=sa.BigInteger),
    *_required(sender=exact(100), sender_until=sa.Double),
    *_required(next_storyline=sa.BigInteger),
    *_required(link_version=sa.BigInteger, has_model=sa.Boolean),
    *_required(linker=exact(100), linker_until=sa.Double),
    **TABLE_OPTIONS,
)

articles = sa.Table(
    "storyfold_articles",
    metadata,
    _key("id", sa.BigInteger()),
    sa.Column("name", exact(1100), nullable=False, unique=True),  # the id that users see
    *_required(title=LongText, outlet=LongText, url=LongText, time=sa.Double),
    *_required(digest=exact(20)),  # of the article as it came, to tell an edit from a repeat
    sa.Column("waiting", sa.BigInteger),  # its ticket, until it is grouped
    sa.Column("story_id", sa.BigInteger),
    sa.Column("original", exact(1100)),  # the name of the article that it is a copy of
    sa.Column("similarity", sa.Double),
    sa.Column("guessed_at", sa.Double),  # when it came, if `time` is not a date of its own
    *_required(is_plain=sa.Boolean),  # whether the markup of its title and body has been read
    *_required(language=exact(8)),  # empty until it is grouped
    *_required(removed=sa.Boolean),  # from view, by an editor. It is then in no story.
    sa.Column("left_stories", LongText),  # those that lived on without it, with spaces between
    sa.Column("merged_from", sa.BigInteger),  # the last story to end by itself while it was in it
    *_required(utc_offset=sa.Integer),  # seconds; of the zone that its date was written in
    sa.Index("storyfold_articles_waiting", "waiting", "time"),
    sa.Index("storyfold_articles_time", "time", "story_id"),
    sa.Index("storyfold_articles_story", "story_id"),
    sa.Index("storyfold_articles_original", "original"),
    **TABLE_OPTIONS,
)

# Apart from the articles, so that placing one does not rewrite its text.
texts = sa.Table(
    "storyfold_texts",
    metadata,
    _key("article_id", Serial),
    sa.Column("cells", LongText),  # JSON: [the row as it came, the column whose cell is `body`]
    *_required(body=LongText),
    **TABLE_OPTIONS,
)

# Articles whose text has changed. They keep their numbers, so this tells when: see articles/arrivals.py.
rewritten = sa.Table(
    "storyfold_rewritten",
    metadata,
    _key("article_id", sa.BigInteger()),
    *_required(next_article=sa.BigInteger),
    *_required(ticket=sa.BigInteger),  # 0 if it was only brought back by an undo
    sa.Index("storyfold_rewritten_when", "next_article"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# The full-text index. Each database has its own form of it: see search/index.py and format 6.
search_tokens = sa.Table(
    "storyfold_search",
    sa.MetaData(),
    _key("article_id", sa.BigInteger()),
    *_required(tokens=LongText),
)

# Where articles came from. Feed 0 is none.
sources = sa.Table(
    "storyfold_credits",
    metadata,
    _key("article_id", sa.BigInteger()),
    _key("feed_id", sa.BigInteger()),
    *_required(section=exact(400)),
    sa.Index("storyfold_credits_feed", "feed_id", "section"),
    **TABLE_OPTIONS,
)

# Articles that an editor deleted, so that they stay out.
deletions = sa.Table(
    "storyfold_deleted",
    metadata,
    _key("name", exact(1100)),
    *_required(time=sa.Double),
    **TABLE_OPTIONS,
)

stories = sa.Table(
    "storyfold_stories",
    metadata,
    _key("id", sa.BigInteger()),
    sa.Column("merged_into", sa.BigInteger),  # always a story that has not itself been merged
    *_required(hidden=sa.Boolean),
    *_required(pinned=sa.Boolean),  # an edit of it stands; see `PriorPlaces`
    sa.Column("retitled", LongText),  # an editor's title
    # The rest follows from the articles. A story that has ended has size 0.
    *_required(size=sa.Integer, outlets=sa.Integer, first_at=sa.Double, last_at=sa.Double),
    *_required(born=sa.Double, coverage=sa.Double),  # its birth and base points on the board
    *_required(language=exact(8)),
    *_required(card=LongText),  # JSON: the story as a list shows it
    *_required(edited=sa.Boolean),  # ever, even if that was undone
    *_required(revived=sa.Boolean),  # ever, after it had been merged
    sa.Index("storyfold_stories_last", "last_at"),
    sa.Index("storyfold_stories_merged", "merged_into"),
    sa.Index("storyfold_stories_edited", "edited"),
    **TABLE_OPTIONS,
)

storylines = sa.Table(
    "storyfold_storylines",
    metadata,
    _key("id", sa.BigInteger()),
    sa.Column("merged_into", sa.BigInteger),  # always one that has not itself been merged
    *_required(pinned=sa.Boolean),  # an edit of it stands, so it does not end in another
    sa.Column("retitled", LongText),  # an editor's title
    # The rest follows from its stories, less the hidden ones.
    *_required(title=LongText, stories=sa.Integer, articles=sa.Integer),
    *_required(first_at=sa.Double, last_at=sa.Double, language=exact(8)),
    sa.Index("storyfold_storylines_last", "last_at"),
    sa.Index("storyfold_storylines_merged", "merged_into"),
    **TABLE_OPTIONS,
)

# The storyline of each story that has one, or that an editor has taken out of one.
storyline_stories = sa.Table(
    "storyfold_storyline_stories",
    metadata,
    _key("story_id", sa.BigInteger()),
    sa.Column("storyline_id", sa.BigInteger),  # never one that has been merged
    *_required(pinned=sa.Boolean),  # an editor put it there
    # These repeat the story's. The size of one that is hidden, or has ended, is 0.
    *_required(size=sa.Integer, first_at=sa.Double, last_at=sa.Double),
    sa.Index("storyfold_storyline_stories_order", "storyline_id", "first_at", "last_at", "size"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# What each story is compared by. It is a cache: see storylines/profiles.py beside this file.
story_profiles = sa.Table(
    "storyfold_story_profiles",
    metadata,
    _key("story_id", Serial),
    *_required(terms=sa.LargeBinary, size=sa.Integer, time=sa.Double, language=exact(8)),
    *_required(outlet=sa.BigInteger, is_sure=sa.Boolean, fullness=sa.Double, formulaic=sa.Double),
    *_required(subject=sa.Integer),
    **TABLE_OPTIONS,
)

# Stories that wait for a profile, and then for a storyline.
waiting_stories = sa.Table(
    "storyfold_waiting_stories", metadata, _key("story_id", Serial), **TABLE_OPTIONS
)

# The next five have their meanings in counterparts/, beside this file.
model = sa.Table(
    "storyfold_model",
    metadata,
    _key("id", sa.Integer()),
    *_required(name=LongText, sample=LongBytes, adoption=sa.BigInteger, failure=LongText),
    **TABLE_OPTIONS,
)

story_gists = sa.Table(
    "storyfold_story_gists",
    metadata,
    _key("story_id", Serial),
    *_required(stamp=sa.BigInteger, language=exact(8), size=sa.Integer),
    *_required(first_at=sa.Double, middle_at=sa.Double, names=LongBytes, vector=LongBytes),
    *_required(is_thorough=sa.Boolean),
    **TABLE_OPTIONS,
)

stories_to_link = sa.Table(
    "storyfold_stories_to_link",
    metadata,
    _key("story_id", Serial),
    *_required(stamp=sa.BigInteger, last_at=sa.Double),
    sa.Index("storyfold_stories_to_link_last", "last_at"),
    **TABLE_OPTIONS,
)

model_links = sa.Table(
    "storyfold_model_links",
    metadata,
    _key("story_id", Serial),
    *_required(event=sa.BigInteger),
    sa.Index("storyfold_model_links_event", "event"),
    **TABLE_OPTIONS,
)

counterparts = sa.Table(
    "storyfold_counterparts",
    metadata,
    _key("story_id", Serial),
    *_required(others=LongText, outlets=sa.Integer, born=sa.Double, coverage=sa.Double),
    sa.Index("storyfold_counterparts_born", "born"),
    **TABLE_OPTIONS,
)

# A row for each list that a story is in, with what lists are ordered by. See stories/lists.py.
lists = sa.Table(
    "storyfold_lists",
    metadata,
    _key("story_id", sa.BigInteger()),
    _key("list_id", sa.BigInteger()),
    *_required(first_at=sa.Double, last_at=sa.Double, size=sa.Integer, outlets=sa.Integer),
    sa.Index("storyfold_lists_first", "list_id", "first_at", "story_id"),
    sa.Index("storyfold_lists_last", "list_id", "last_at", "outlets", "size", "first_at"),
    sa.Index("storyfold_lists_size", "list_id", "size", "story_id"),
    sa.Index("storyfold_lists_outlets", "list_id", "outlets", "size", "story_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# The index by which an arrival finds its like. See articles/terms.py.
terms = sa.Table(
    "storyfold_terms",
    metadata,
    _key("term", sa.BigInteger()),  # and its period of time
    _key("place", sa.SmallInteger()),
    *_required(article_id=sa.BigInteger),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# The edits that stand. The next tables have what each changed: see stories/edits.py.
edits = sa.Table(
    "storyfold_edits",
    metadata,
    _key("id", sa.BigInteger()),
    *_required(kind=exact(16), time=sa.Double, next_article=sa.BigInteger),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

edited_stories = sa.Table(
    "storyfold_edited_stories",
    metadata,
    _key("edit_id", sa.BigInteger()),
    _key("story_id", sa.BigInteger()),
    *_required(was_pinned=sa.Boolean, is_new=sa.Boolean),
    sa.Column("ended_in", sa.BigInteger),
    *_required(followers=LongText),
    sa.Column("was_hidden", sa.Boolean),
    sa.Column("old_title", LongText),
    sa.Column("new_title", LongText),
    sa.Index("storyfold_edited_stories_story", "story_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

edited_articles = sa.Table(
    "storyfold_edited_articles",
    metadata,
    _key("edit_id", sa.BigInteger()),
    _key("article_id", sa.BigInteger()),
    *_required(old_story=sa.BigInteger),
    sa.Column("new_story", sa.BigInteger),
    sa.Column("original_id", sa.BigInteger),
    sa.Column("similarity", sa.Double),
    sa.Index("storyfold_edited_articles_article", "article_id"),
    sa.Index("storyfold_edited_articles_original", "original_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

edited_storylines = sa.Table(
    "storyfold_edited_storylines",
    metadata,
    _key("edit_id", sa.BigInteger()),
    _key("story_id", sa.BigInteger()),  # that was moved; 0 if the storyline was renamed
    sa.Column("old_storyline", sa.BigInteger),
    sa.Column("new_storyline", sa.BigInteger),
    *_required(was_pinned=sa.Boolean, is_partner=sa.Boolean),
    sa.Column("old_title", LongText),
    sa.Column("new_title", LongText),
    sa.Index("storyfold_edited_storylines_story", "story_id"),
    sa.Index("storyfold_edited_storylines_old", "old_storyline"),
    sa.Index("storyfold_edited_storylines_new", "new_storyline"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

edited_links = sa.Table(
    "storyfold_edited_links",
    metadata,
    _key("edit_id", sa.BigInteger()),
    _key("place", sa.Integer()),
    *_required(story_id=sa.BigInteger, other_id=sa.BigInteger, is_link=sa.Boolean),
    sa.Index("storyfold_edited_links_story", "story_id"),
    sa.Index("storyfold_edited_links_other", "other_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

given_votes = sa.Table(
    "storyfold_given_votes",
    metadata,
    _key("story_id", sa.BigInteger()),
    _key("action", exact(64)),
    _key("voter", exact(255)),
    _key("vote_key", exact(255)),
    sa.Column("time", sa.Double, primary_key=True),
    *_required(times=sa.Integer),
    sa.Column("leaving", exact(1100)),
    sa.Index("storyfold_given_votes_time", "time"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# Stories whose latest change the board may not have yet.
outbox = sa.Table(
    "storyfold_outbox",
    metadata,
    _key("story_id", sa.BigInteger()),
    *_required(version=sa.BigInteger),
    **TABLE_OPTIONS,
)

# Readers' reading lists and saved stories.
bookmarks = sa.Table(
    "storyfold_kept",
    metadata,
    _key("reader", exact(64)),
    _key("action", exact(16)),
    _key("story_id", sa.BigInteger()),
    *_required(time=sa.Double),
    sa.Column("given_to", LongText),  # see readers/bookmarks.py
    sa.Index("storyfold_kept_story", "story_id"),
    **TABLE_OPTIONS,
)

# What readers do not want to see: stories, storylines, outlets and words.
mutes = sa.Table(
    "storyfold_mutes",
    metadata,
    _key("reader", exact(64)),
    _key("kind", exact(16)),
    _key("value", exact(400)),
    *_required(time=sa.Double),
    **TABLE_OPTIONS,
)

# The storylines that readers follow. One may since have been merged, or have expired.
follows = sa.Table(
    "storyfold_follows",
    metadata,
    _key("reader", exact(64)),
    _key("storyline_id", sa.BigInteger()),
    *_required(time=sa.Double),
    sa.Index("storyfold_follows_storyline", "storyline_id"),
    **TABLE_OPTIONS,
)

# The owner's sessions that were ended before their time.
sign_outs = sa.Table(
    "storyfold_sign_outs",
    metadata,
    _key("session", exact(64)),
    *_required(until=sa.Double),
    **TABLE_OPTIONS,
)

feeds = sa.Table(
    "storyfold_feeds",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("name", exact(20), nullable=False, unique=True),  # a digest of the first address
    *_required(given_url=LongText),  # as the owner gave it, and so trusted even if it is private
    *_required(url=LongText, title=LongText, site=LongText),
    *_required(section=exact(400)),  # a path of folders, as in feeds/opml.py
    *_required(timezone=exact(64), full_text=sa.Boolean),
    *_required(validators=LongText),  # JSON: the headers of a conditional request, and the ttl
    *_required(shared=LongText),  # JSON: the links and ids that do not tell its items apart
    *_required(next_poll=sa.Double, failures=sa.Integer, error=LongText),
    sa.Column("polled", sa.Double),
    sa.Column("succeeded", sa.Double),
    *_required(articles=sa.BigInteger),  # how many stored ones it has brought
    *_required(error_kind=exact(16)),  # a `Trouble`; empty if it is well, or that is not known
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)

# What each feed has shown, so that an item is not taken twice, even after its article is gone.
sightings = sa.Table(
    "storyfold_sightings",
    metadata,
    _key("feed_id", sa.BigInteger()),
    _key("mark", exact(20)),
    *_required(name=exact(20), digest=exact(20), time=sa.Double),
    **TABLE_OPTIONS,
)

watches = sa.Table(
    "storyfold_watches",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    *_required(name=LongText, query=LongText),
    *_required(addresses=LongText),  # JSON: see `StoredWatch.starts`
    *_required(alert_new=sa.Boolean, alert_outlets=sa.Integer),  # 0 for no such alert
    *_required(daily=exact(8), timezone=exact(64)),  # such as "07:30"; empty for no daily briefing
    *_required(checked_article=sa.BigInteger, checked_version=sa.BigInteger),  # for alerts, so far
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)

# Where watches send. Several may share one.
addresses = sa.Table(
    "storyfold_addresses",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    *_required(url=LongText),  # with its secrets
    *_required(label=LongText),  # without them
    *_required(failures=sa.Integer, error=LongText, next_try=sa.Double),  # in a row; the last one's
    sa.Column("sent_at", sa.Double),
    *_required(rested_at=sa.Double),  # from then it may get a whole burst of alerts again
    sqlite_autoincrement=True,
    **TABLE_OPTIONS,
)

# The alerts that wait to be sent. They hold no text, which is read when they go.
alerts = sa.Table(
    "storyfold_alerts",
    metadata,
    _key("address_id", sa.BigInteger()),
    _key("story_id", sa.BigInteger()),
    _key("occasion", exact(16)),
    _key("watch_id", sa.BigInteger()),
    *_required(time=sa.Double),
    *_required(article_id=sa.BigInteger),  # that matches; the alert follows it to another story
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

# The articles of the stories that have been in a briefing or an alert. See watches/told.py.
told = sa.Table(
    "storyfold_told",
    metadata,
    _key("article_id", sa.BigInteger()),
    _key("audience", exact(64)),
    *_required(story_id=sa.BigInteger),  # at that time
    sa.Index("storyfold_told_story", "audience", "story_id"),
    sqlite_with_rowid=False,
    **TABLE_OPTIONS,
)

briefing_marks = sa.Table(
    "storyfold_briefing_marks",
    metadata,
    _key("audience", exact(64)),
    *_required(time=sa.Double, article_id=sa.BigInteger, earliest=sa.Double),
    **TABLE_OPTIONS,
)
