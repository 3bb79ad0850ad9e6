"""A storyline's stories in the order in which they began, and their articles' times.

Hidden stories are left out.
"""

from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles
from storyfold.newsroom.storage.schema import storyline_stories as memberships
from storyfold.newsroom.storage.storylines.memberships import Membership

_BEGAN = memberships.c.first_at
_STORY = memberships.c.story_id


class DatedArticle(NamedTuple):
    story_number: int
    time: float
    utc_offset: int
    given_outlet: str
    url: str


class TimelineRows(Rows):
    def stories(
        self, storyline: int, count: int, offset: int = 0, *, latest_first: bool
    ) -> list[int]:
        query = _in_order(storyline, latest_first=latest_first).limit(count).offset(offset)
        return list(self._connection.scalars(query))

    def before(self, storyline: int, story: Membership, count: int) -> list[int]:
        """The nearest first."""
        query = _in_order(storyline, latest_first=True).where(
            story.first_at >= _BEGAN, sa.or_(story.first_at > _BEGAN, story.story_number > _STORY)
        )
        return list(self._connection.scalars(query.limit(count)))

    def after(self, storyline: int, story: Membership, count: int) -> list[int]:
        """The nearest first."""
        query = _in_order(storyline, latest_first=False).where(
            story.first_at <= _BEGAN, sa.or_(story.first_at < _BEGAN, story.story_number < _STORY)
        )
        return list(self._connection.scalars(query.limit(count)))

    def articles(self, storyline: int, most: int) -> list[DatedArticle]:
        """Those of the stories that began last come first."""
        query = (
            sa.select(*articles.c["story_id", "time", "utc_offset", "outlet", "url"])
            .select_from(memberships.join(articles, articles.c.story_id == _STORY))
            .where(memberships.c.storyline_id == storyline, memberships.c.size > 0)
            .order_by(_BEGAN.desc())
        )
        return [DatedArticle._make(row) for row in self._connection.execute(query.limit(most))]


def _in_order(storyline: int, *, latest_first: bool) -> sa.Select[Any]:
    shown = sa.select(_STORY).where(memberships.c.storyline_id == storyline, memberships.c.size > 0)
    if latest_first:
        return shown.order_by(_BEGAN.desc(), _STORY.desc())
    return shown.order_by(_BEGAN, _STORY)
