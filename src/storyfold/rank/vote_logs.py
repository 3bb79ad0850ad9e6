"""Vote logs: tables with a row for each vote, or for each reading of an item's running total."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from storyfold.errors import InputError, warn
from storyfold.rank.board import Board
from storyfold.rank.inputs import Vote
from storyfold.tables.columns import VOTE, listed
from storyfold.tables.numbers import counts_of
from storyfold.tables.roles import Layout, Roles
from storyfold.tables.table import Row, Table

_COLUMNS = ["item", "voter", "action", "at", "key", "count", "created"]


class Log(NamedTuple):
    votes: list[Vote]  # earliest first
    rows: list[int]  # where each vote stands in the table, from 1
    births: dict[str, datetime]
    mapping: dict[str, list[Any]]  # role -> columns


def log_of(table: Table, layout: Layout, action: str) -> Log:
    """`action` is that of rows that name none."""
    roles = Roles(table, VOTE, layout)
    for part, found in roles.parts:
        if "item" not in found:
            raise InputError(
                f"{part.name}: no item column among {listed(part.columns)}. Name one with "
                "--item-column."
            )
    mapping, size = roles.mapping, len(table.rows)
    if "total" not in layout.columns and {"voter", "count"} & mapping.keys():
        mapping.pop("total", None)
    items, voters, actions, keys = map(roles.texts, ("item", "voter", "action", "key"))
    times, births = roles.times("at"), roles.times("created")
    # An undated row takes the time of the row above: "now" could be years after the rest.
    above = next(filter(None, times), None)
    times = [(above := time or above) for time in times]
    if nameless := [row + 1 for row, item in enumerate(items) if not item.strip()]:
        warn(
            f"{table.name}: {len(nameless):,} rows name no item and are left out, the first being "
            f"row {nameless[0]}."
        )
    order = sorted(
        (row for row in range(size) if items[row].strip()), key=lambda row: times[row] or 0
    )
    counts = _counts(roles, items, order)
    order = [row for row in order if counts[row]]
    # Rows without a key get one from the whole log, so that importing it twice counts it once.
    mark = hashlib.sha256(ascii((items, actions, times, counts)).encode()).hexdigest()[:12]
    votes = [
        Vote(
            item=items[row],
            voter=voters[row] or None,
            action=actions[row].strip() or action,
            at=times[row],
            key=keys[row] or f"{mark}-{row}",
            count=counts[row],
        )
        for row in order
    ]
    born = {
        item: birth for item, birth in zip(items, births, strict=True) if birth and item.strip()
    }
    return Log(votes, [row + 1 for row in order], born, mapping)


def import_log(board: Board, log: Log, place: str) -> int:
    """Gives how many votes counted."""
    try:
        counted = board.vote_many(log.votes)
    except InputError as error:
        message = re.sub(r"^votes\[(\d+)\]", lambda at: f"row {log.rows[int(at[1])]}", str(error))
        raise InputError(f"{place}, {message}") from None
    board.add_many({"item": item, "created": birth} for item, birth in log.births.items())
    return counted


def log_table(votes: Iterable[Vote], births: dict[str, datetime]) -> Table:
    rows: list[Row] = [
        {**{name: getattr(vote, name) for name in _COLUMNS[:-1]}, "created": births.get(vote.item)}
        for vote in sorted(
            votes, key=lambda v: (v.at, v.item, v.action, v.voter or "", v.key or "")
        )
    ]
    return Table("votes", _COLUMNS, rows)


def _counts(roles: Roles, items: list[str], order: list[int]) -> list[int]:
    if "total" not in roles.mapping:
        return roles.read("count", partial(counts_of, blank=1), 1)
    counts = roles.read("total", partial(counts_of, blank=0), 0)
    highest: dict[str, int] = {}
    for row in order:
        before = highest.get(items[row], 0)
        highest[items[row]] = max(before, counts[row])
        counts[row] = highest[items[row]] - before
    return counts
