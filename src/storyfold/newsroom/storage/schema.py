"""The newsroom's tables. Times are seconds since the epoch."""

from pathlib import Path

import sqlalchemy as sa

from storyfold.db.migrations import MigrationChain
from storyfold.db.types import TABLE_OPTIONS, LongText, Serial, exact

CHAIN = MigrationChain(Path(__file__).parent, "storyfold_newsroom_version", 3)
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
    *_required(latest_dated=sa.Double),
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

# Where articles came from. Feed 0 is none.
sources = sa.Table(
    "storyfold_credits",
    metadata,
    _key("article_id", sa.BigInteger()),
    _key("feed_id", sa.BigInteger()),
    *_required(section=exact(400)),
    sa.Index("storyfold_credits_section", "section"),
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
    *_required(pinned=sa.Boolean),  # edited, and so never merged with another that is
    sa.Column("retitled", LongText),  # an editor's title
    # The rest follows from the articles. A story that has ended has size 0.
    *_required(size=sa.Integer, outlets=sa.Integer, first_at=sa.Double, last_at=sa.Double),
    *_required(born=sa.Double, coverage=sa.Double),  # its birth and base points on the board
    *_required(language=exact(8)),
    *_required(words=LongText),  # what search looks in
    *_required(card=LongText),  # JSON: the story as a list shows it
    sa.Index("storyfold_stories_first", "first_at", "id"),
    sa.Index("storyfold_stories_last", "last_at"),
    sa.Index("storyfold_stories_size", "size", "id"),
    sa.Index("storyfold_stories_outlets", "outlets", "size", "id"),
    sa.Index("storyfold_stories_merged", "merged_into"),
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
    sa.Index("storyfold_kept_story", "story_id"),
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
