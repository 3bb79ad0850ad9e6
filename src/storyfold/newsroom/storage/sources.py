"""Where articles came from: which feeds brought them, and to which sections."""

from collections.abc import Iterable

import sqlalchemy as sa

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import sources

NO_FEED = 0


class SourceRows(Rows):
    def add(self, articles: Iterable[int], feed: int, section: str) -> None:
        rows = [(article, feed, section) for article in articles]
        insert_rows(self._connection, sources, rows, replace=True)

    def move_feed(self, feed: int, section: str) -> None:
        self._connection.execute(sources.update().filter_by(feed_id=feed).values(section=section))

    def sections(self) -> list[str]:
        query = sa.select(sources.c.section).where(sources.c.section > "").distinct()
        return sorted(self._connection.scalars(query))

    def count_by_feed(self) -> dict[int, int]:
        query = sa.select(sources.c.feed_id, sa.func.count().label("articles"))
        rows = self._connection.execute(query.group_by(sources.c.feed_id))
        return {row.feed_id: row.articles for row in rows}
