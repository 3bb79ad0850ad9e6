"""The events that a model has found. A story keeps its row when it ends, for the one that it ends in."""

from collections import defaultdict
from collections.abc import Iterable

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import model_links

_STORY, _EVENT = model_links.c


class ModelLinkRows(Rows):
    """An event's number is the newsroom's `stamp` when it was found."""

    def events_with(self, numbers: Iterable[int]) -> dict[int, set[int]]:
        """By number, all the stories of the events that have any of these."""
        own = rows_where(self._connection, sa.select(_EVENT), _STORY, numbers)
        events = defaultdict(set)
        for row in rows_where(
            self._connection, model_links.select(), _EVENT, {row.event for row in own}
        ):
            events[row.event].add(row.story_id)
        return dict(events)

    def some_stories(self, most: int) -> list[int]:
        return list(self._connection.scalars(sa.select(_STORY).order_by(_EVENT).limit(most)))

    def put(self, event: int, numbers: Iterable[int]) -> None:
        insert_rows(
            self._connection, model_links, [(each, event) for each in numbers], replace=True
        )

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, model_links.delete(), _STORY, numbers)

    def delete_events(self, events: Iterable[int]) -> None:
        change_where(self._connection, model_links.delete(), _EVENT, events)
