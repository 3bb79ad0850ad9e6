"""Where articles came from: which feeds brought them, and to which sections."""

from collections import Counter
from collections.abc import Collection, Mapping

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, feeds, sources

NO_FEED = 0
_NEXT_SECTION = sa.select(sa.func.min(sources.c.section)).where(
    sources.c.feed_id == NO_FEED, sources.c.section > sa.bindparam("after")
)


class SourceRows(Rows):
    """It keeps each feed's count of articles."""

    def add(self, numbers: Collection[int], feed: int, section: str) -> set[int]:
        """Gives the stories whose sections may have changed."""
        of_feed = sources.select().filter_by(feed_id=feed)
        known = rows_where(self._connection, of_feed, sources.c.article_id, numbers)
        changed = set(numbers) - {row.article_id for row in known if row.section == section}
        rows = [(article, feed, section) for article in changed]
        insert_rows(self._connection, sources, rows, replace=True)
        self._count({feed: len(numbers) - len(known)})
        grouped = sa.select(articles.c.story_id).where(articles.c.story_id.is_not(None))
        found = rows_where(self._connection, grouped, articles.c.id, changed)
        return {row.story_id for row in found}

    def move_feed(self, feed: int, section: str) -> set[int]:
        """Gives the stories whose sections may have changed."""
        moving = sa.and_(sources.c.feed_id == feed, sources.c.section != section)
        query = sa.select(articles.c.story_id).join(sources, sources.c.article_id == articles.c.id)
        stories = set(self._connection.scalars(query.where(moving, articles.c.story_id > 0)))
        self._connection.execute(sources.update().where(moving).values(section=section))
        return stories

    def delete(self, numbers: Collection[int]) -> None:
        """Those of these articles."""
        rows = rows_where(self._connection, sources.select(), sources.c.article_id, numbers)
        counts = Counter(row.feed_id for row in rows)
        self._count({feed: -count for feed, count in counts.items()})
        change_where(self._connection, sources.delete(), sources.c.article_id, numbers)

    def sections(self) -> list[str]:
        """All that any article is in."""
        return list(self._connection.scalars(sa.select(sources.c.section).distinct()))

    def sections_of_files(self) -> list[str]:
        """One step along the index for each, where DISTINCT would read a row for every article."""
        found = [""]
        while section := self._connection.scalar(_NEXT_SECTION, {"after": found[-1]}):
            found.append(section)
        return sorted(found[1:])

    def _count(self, changes: Mapping[int, int]) -> None:
        for feed, change in changes.items():
            if change and feed != NO_FEED:
                counting = feeds.update().values(articles=feeds.c.articles + change)
                self._connection.execute(counting.filter_by(id=feed))
