"""Accepting articles: one committed insert, after which they wait to be grouped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from storyfold import progress
from storyfold.db.bulk import RowTooLargeError, insert_rows, rows_where
from storyfold.db.database import slices
from storyfold.errors import InputError
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.ingest.present import update_present
from storyfold.newsroom.storage.database import Turn, storable
from storyfold.newsroom.storage.schema import articles, credits, deleted, texts
from storyfold.text.markup.plain import Plain

_STEP = 5000  # rows
_STRANGERS = 5  # fewer may be articles that were rewritten
NEW, UPDATED, UNCHANGED, DELETED = "new", "updated", "unchanged", "deleted"


@dataclass(frozen=True, slots=True, kw_only=True)
class Added:
    """What became of the rows given to `Newsroom.add`. The lists have one entry for each row."""

    ids: list[str]
    story_ids: list[str | None]  # None for a row that still waits, or that an editor has deleted
    new: int
    updated: int
    unchanged: int
    deleted: int  # left out, since an editor deleted them before


def recognised(connection: sa.Connection, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Each under the name that it was stored or deleted by, if it came in other company then."""
    aliases = [arrival.alias for arrival in arrivals]
    titles = {
        row.name: row.title
        for row in rows_where(
            connection, sa.select(articles.c.name, articles.c.title), articles.c.name, aliases
        )
    }
    barred = {row.name for row in rows_where(connection, deleted.select(), deleted.c.name, aliases)}

    def is_known(each: Arrival) -> bool:
        if len(each.alias) > len(each.name):  # then the alias is of this very title
            return each.alias in titles or each.alias in barred
        return bool(each.article.title) and titles.get(each.alias) == storable(each.article.title)

    return [each._replace(name=each.alias) if is_known(each) else each for each in arrivals]


def accept(
    turn: Turn, arrivals: Sequence[Arrival], *, feed: int = 0, section: str = ""
) -> list[str]:
    """Store what is new or edited, and give each arrival's outcome. Call it once a turn."""
    connection, names = turn.connection, [arrival.name for arrival in arrivals]
    known = {
        row.name: row for row in rows_where(connection, articles.select(), articles.c.name, names)
    }
    barred = {row.name for row in rows_where(connection, deleted.select(), deleted.c.name, names)}
    for some in slices(arrivals, _STEP):  # or the known rows of a large call would hide them
        _refuse_strangers(some, known)
    ticket, outcomes = turn.take("ticket"), []
    ids = {name: row.id for name, row in known.items()}
    changed: dict[str, Arrival] = {}
    for arrival in arrivals:
        name, old = arrival.name, known.get(arrival.name)
        if name in barred or name in changed or (old and old.digest == arrival.digest):
            outcomes.append(DELETED if name in barred else UNCHANGED)
            continue
        outcomes.append(UPDATED if old else NEW)
        ids[name] = old.id if old else turn.take("next_article")
        changed[name] = arrival
    for step, some in enumerate(slices(list(changed.values()), _STEP)):
        progress.report("Storing", step * _STEP, len(changed))
        rows = [_row(each, ids[each.name], ticket, known.get(each.name)) for each in some]
        bodies = [(ids[each.name], each.cells, storable(each.article.body)) for each in some]
        try:
            insert_rows(connection, articles, rows, replace=True)
            insert_rows(connection, texts, bodies, replace=True)
        except RowTooLargeError as error:
            large = some[error.position]
            raise InputError(
                f"Row {arrivals.index(large) + 1:,}, {large.article.title[:40]!r}, {error.reason}"
            ) from None
    if changed:
        update_present(turn, (each.time for each in changed.values() if each.guessed_at is None))
    if feed or section:
        insert_rows(
            connection, credits, [(id_, feed, section) for id_ in ids.values()], replace=True
        )
    return outcomes


def _row(arrival: Arrival, id_: int, ticket: int, old: sa.Row[Any] | None) -> tuple[Any, ...]:
    """An edit keeps the article's place, and its time too unless it brings a date."""
    article = arrival.article
    timed = old if old and arrival.guessed_at is not None else arrival
    place = (old.story_id, old.original, old.similarity) if old else (None, None, None)
    fields = map(storable, (article.title, article.outlet, article.url))
    is_plain = isinstance(article.title, Plain)
    return (
        id_,
        arrival.name,
        *fields,
        timed.time,
        arrival.digest,
        ticket,
        *place,
        timed.guessed_at,
        is_plain,
        old.language if old else "",
    )


def _refuse_strangers(arrivals: Sequence[Arrival], known: dict[str, sa.Row[Any]]) -> None:
    """Two crawls that each number their rows from 1 must not overwrite one another."""
    pairs = [
        (arrival.article, known[arrival.name])
        for arrival in arrivals
        if arrival.article.id and arrival.name in known
    ]
    strangers = [
        new.id
        for new, old in pairs
        if set(new.title.split()).isdisjoint(old.title.split())
        or (new.url, new.outlet) != (old.url, old.outlet)
        if new.title != old.title and not (new.url and new.url == old.url)
    ]
    if len(strangers) >= max(_STRANGERS, len(pairs) / 2):
        raise InputError(
            f'{len(strangers):,} ids, such as "{strangers[0]:.40}", already belong to quite '
            "other articles, so nothing was stored. Give ids that differ between files, or none "
            "(on the command line, --no-ids)."
        )
