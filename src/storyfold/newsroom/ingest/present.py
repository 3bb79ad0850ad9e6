"""The newsroom's own time. Articles' own dates set it; a guessed time never takes it far from them."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from storyfold.newsroom.grouping import summaries as revising
from storyfold.newsroom.storage.database import ARCHIVE, Turn
from storyfold.newsroom.storage.schema import articles, stories
from storyfold.rank.inputs import EARLIEST

_MANY = 100  # undated articles
_DAY = 86_400


def update_present(turn: Turn, own_dates: Iterable[float] = ()) -> None:
    """Call it once a turn, after storing articles, with the dates that they brought."""
    connection, before = turn.connection, turn.row.latest
    dated = max([turn.row.latest_dated, *(max(date, EARLIEST) for date in own_dates)])
    newest = sa.select(sa.func.max(articles.c.time))
    latest = max(before, connection.scalar(newest) or 0, EARLIEST)
    if _is_too_late(connection, latest, dated):
        latest = max(
            dated, connection.scalar(newest.where(articles.c.time <= dated + ARCHIVE)) or 0
        )
    turn.values.update(latest=latest, latest_dated=dated)
    if latest != before:
        # The board has the stories that lie ahead of the present as born at the present.
        edge = min(before, latest)
        ahead = sa.select(stories.c.id).where(stories.c.last_at > edge, stories.c.born > edge)
        if numbers := connection.scalars(ahead).all():
            revising.announce(turn, numbers)


def was_ended_by_guess(connection: sa.Connection, row: sa.Row[Any]) -> bool:
    """Whether this is an archive whose time a guess moved, as one could in format 1."""
    return _is_too_late(connection, row.latest, row.latest_dated)


def _is_too_late(connection: sa.Connection, latest: float, dated: float) -> bool:
    edge = dated + ARCHIVE
    return bool(dated) and latest > edge and not _lives_on_undated(connection, edge)


def _lives_on_undated(connection: sa.Connection, edge: float) -> bool:
    """Whether most articles came undated after the edge, day after day, as from an undated feed."""
    time, count = articles.c.time, sa.select(sa.func.count()).select_from(articles)
    late = connection.scalar(count.where(time > edge)) or 0
    if late <= _MANY or late <= (connection.scalar(count.where(time <= edge)) or 0):
        return False
    for _ in range(round(ARCHIVE / _DAY) + 1):
        if (first := connection.scalar(sa.select(sa.func.min(time)).where(time >= edge))) is None:
            return False
        edge = first + _DAY
    return True
