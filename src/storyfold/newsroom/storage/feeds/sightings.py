"""What each feed has shown, so that an item is not taken twice, even after its article is gone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storyfold.db.bulk import change_where, insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import sightings


class Sighting(NamedTuple):
    feed_id: int
    mark: str  # a digest of one thing that an item is known by: its title, its link or its id
    name: str  # of the article that the item became
    digest: str  # of the item's title and body, to tell an edit from a repeat; or see relinking.py
    time: float


class SightingRows(Rows):
    def of_feed(self, feed: int) -> dict[str, Sighting]:
        """By mark."""
        rows = self._connection.execute(sightings.select().filter_by(feed_id=feed))
        return {row.mark: Sighting._make(row) for row in rows}

    def put(self, rows: Sequence[Sighting]) -> None:
        insert_rows(self._connection, sightings, rows, replace=True)

    def forget(self, feed: int, marks: Iterable[str]) -> None:
        of_feed = sightings.delete().filter_by(feed_id=feed)
        change_where(self._connection, of_feed, sightings.c.mark, marks)

    def forget_all(self, feed: int) -> None:
        self._connection.execute(sightings.delete().filter_by(feed_id=feed))
