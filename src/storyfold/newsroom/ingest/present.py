"""The newsroom's own time. Articles' own dates set it; a guessed time never takes it far from them."""

from collections.abc import Iterable

from storyfold.newsroom.settings import ARCHIVE_AFTER, DAY
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.rank.inputs import EARLIEST

_MANY_UNDATED = 100  # articles


def update_present(db: LockedTransaction, own_dates: Iterable[float] = ()) -> None:
    """Call it after storing articles, with the dates that they brought."""
    before = db.state.latest
    latest_dated = max([db.state.latest_dated, *(max(date, EARLIEST) for date in own_dates)])
    latest = max(before, db.articles.latest_time(), EARLIEST)
    if _is_too_late(db, latest, latest_dated):
        latest = max(latest_dated, db.articles.latest_time(until=latest_dated + ARCHIVE_AFTER))
    db.state.latest = latest
    db.state.latest_dated = latest_dated
    if latest != before:
        # The board has the stories that lie ahead of the present as born at the present.
        ahead = db.stories.born_after(min(before, latest))
        if db.state.has_had_links:
            ahead = sorted({*ahead, *db.counterparts.born_after(min(before, latest))})
        if ahead:
            db.outbox.add(ahead, db.state.take_version())


def was_ended_by_guess(db: Transaction) -> bool:
    """Whether this is an archive whose time a guess moved, as one could in format 1."""
    state = db.state_row.read()
    return _is_too_late(db, state.latest, state.latest_dated)


def _is_too_late(db: Transaction, latest: float, latest_dated: float) -> bool:
    edge = latest_dated + ARCHIVE_AFTER
    return bool(latest_dated) and latest > edge and not _lives_on_undated(db, edge)


def _lives_on_undated(db: Transaction, edge: float) -> bool:
    """Whether most articles came undated after the edge, day after day, as from an undated feed."""
    late = db.articles.count(after=edge)
    if late <= _MANY_UNDATED or late <= db.articles.count(until=edge):
        return False
    for _ in range(ARCHIVE_AFTER // DAY + 1):
        first_of_day = db.articles.earliest_time(since=edge)
        if first_of_day is None:
            return False
        edge = first_of_day + DAY
    return True
