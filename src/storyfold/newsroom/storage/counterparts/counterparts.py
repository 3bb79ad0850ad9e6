"""The counterparts that readers see. They follow from the model's links, the editors' and the stories."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import counterparts


class LinkedStory(NamedTuple):
    """One story of an event, as the others' rows have it."""

    number: int
    language: str
    size: int


class StoredCounterparts(NamedTuple):
    """Of a story that has any. The last three count the articles of all languages."""

    story_number: int
    others: list[LinkedStory]  # the largest first
    outlets: int
    born: float
    coverage: float


class CounterpartRows(Rows):
    def of_stories(self, numbers: Iterable[int]) -> dict[int, StoredCounterparts]:
        rows = rows_where(self._connection, counterparts.select(), counterparts.c.story_id, numbers)
        return {
            row.story_id: StoredCounterparts._make(row)._replace(others=others_in(row.others))
            for row in rows
        }

    def born_after(self, time: float) -> list[int]:
        query = sa.select(counterparts.c.story_id).where(counterparts.c.born > time)
        return list(self._connection.scalars(query))

    def exist(self) -> bool:
        return self._connection.scalar(sa.select(counterparts.c.story_id).limit(1)) is not None

    def count(self) -> int:
        """Of stories."""
        query = sa.select(sa.func.count()).select_from(counterparts)
        return self._connection.execute(query).scalar_one()

    def put(self, rows: Sequence[StoredCounterparts]) -> None:
        stored = [(story, json.dumps(others), *rest) for story, others, *rest in rows]
        insert_rows(self._connection, counterparts, stored, replace=True)

    def delete(self, numbers: Iterable[int]) -> None:
        change_where(self._connection, counterparts.delete(), counterparts.c.story_id, numbers)


def others_in(column: str) -> list[LinkedStory]:
    return [LinkedStory(*other) for other in json.loads(column)]
