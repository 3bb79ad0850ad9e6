"""The newsroom's own time. Articles' own dates set it; a guessed time never takes it far from them."""

from collections.abc import Iterable

import sqlalchemy as sa

from storyfold.newsroom import revising
from storyfold.newsroom.record import ARCHIVE, Turn
from storyfold.newsroom.tables import articles, stories
from storyfold.rank.inputs import EARLIEST

_MANY = 100  # undated articles


def update_present(turn: Turn, own_dates: Iterable[float]) -> None:
    """Call it once a turn, after storing articles, with the dates that they brought."""
    connection, before = turn.connection, turn.row.latest
    dated = max([turn.row.latest_dated, *(max(date, EARLIEST) for date in own_dates)])
    newest = sa.select(sa.func.max(articles.c.time))
    latest = max(before, connection.scalar(newest) or 0, EARLIEST)
    if dated and latest > dated + ARCHIVE and not _lives_on_undated(connection):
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


def _lives_on_undated(connection: sa.Connection) -> bool:
    """Whether most articles have no date and have kept coming for days, as from an undated feed."""
    guessed_at = articles.c.guessed_at
    everything, undated, first, last = connection.execute(
        sa.select(
            sa.func.count(),
            sa.func.count(guessed_at),
            sa.func.min(guessed_at),
            sa.func.max(guessed_at),
        )
    ).one()
    return bool(undated > max(everything - undated, _MANY) and last - first > ARCHIVE)
