"""Vote logs: tables with a row for each vote, or for each reading of an item's running total."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from storyfold.errors import InputError, warn
from storyfold.plurals import counted
from storyfold.rank.inputs import Vote, normalized
from storyfold.rank.internal import InternalBoard
from storyfold.rank.settings import BoardSettings
from storyfold.rank.total_rows import LogRow, total_rows
from storyfold.tables.columns.by_name import quoted_names
from storyfold.tables.columns.contents import SAMPLE_ROWS, are_counts
from storyfold.tables.columns.counts import counts_of
from storyfold.tables.columns.roles import RoleReader, TableOptions
from storyfold.tables.columns.usual_names import VOTE_COLUMNS
from storyfold.tables.table import Row, Table

_VOTE_FIELDS = ["item", "voter", "action", "at", "key", "count"]


class VoteLog(NamedTuple):
    votes: list[Vote]  # earliest first
    rows: list[int]  # where each vote stands in the table, from 1
    births: dict[str, datetime]
    mapping: dict[str, list[Any]]  # role -> columns


def read_vote_log(table: Table, table_options: TableOptions, default_action: str) -> VoteLog:
    """The votes in a table. `default_action` is that of rows that name none."""
    roles = _vote_roles(table, table_options)
    items = roles.texts("item")
    voters = roles.texts("voter")
    actions = roles.texts("action")
    keys = roles.texts("key")
    own_times = roles.times("at")
    times = _without_gaps(own_times)
    births = roles.times("created")

    named_rows = _rows_with_items(table, items)
    in_order = sorted(named_rows, key=lambda row: times[row] or 0)
    counts = _vote_counts(roles, items, in_order)
    lines = zip(items, voters, own_times, counts, strict=True)
    totals = total_rows(table.name, [LogRow(*line) for line in lines])
    voting_rows = [row for row in in_order if counts[row] and row not in totals]
    # Rows without a key get one from the whole log, so that importing it twice counts it once.
    log_digest = hashlib.sha256(ascii((items, actions, times, counts)).encode()).hexdigest()[:12]
    votes = [
        Vote(
            item=items[row],
            voter=voters[row] or None,
            action=actions[row].strip() or default_action,
            at=times[row],
            key=keys[row] or f"{log_digest}-{row}",
            count=counts[row],
        )
        for row in voting_rows
    ]
    births_by_item = {
        item: birth for item, birth in zip(items, births, strict=True) if birth and item.strip()
    }
    return VoteLog(votes, [row + 1 for row in voting_rows], births_by_item, roles.mapping)


def import_vote_log(board: InternalBoard, log: VoteLog, source: str) -> int:
    """Gives how many votes counted. An error names `source` and the row."""

    def row_of_vote(position: re.Match[str]) -> str:
        return f"row {log.rows[int(position[1])]}"

    try:
        counted = board.vote_many(with_known_actions(log.votes, board.stored_settings().weights))
    except InputError as error:
        message = re.sub(r"^votes\[(\d+)\]", row_of_vote, str(error))
        raise InputError(f"{source}, {message}") from None
    board.add_many({"item": item, "created": birth} for item, birth in log.births.items())
    return counted


def with_known_actions(votes: Iterable[Vote], actions: Collection[str]) -> list[Vote]:
    """The votes with each action spelt as a known one is, or else as it first was: CLICK is click."""
    spellings = {action.casefold(): action for action in actions}
    respelt = []
    for vote in votes:
        if vote.action not in actions:
            vote = replace(vote, action=spellings.setdefault(vote.action.casefold(), vote.action))
        respelt.append(vote)
    return respelt


def folded_name(item: str, settings: BoardSettings) -> str:
    """The name that a board with these settings counts a log's item under."""
    if not settings.normalize:
        return item
    return normalized(item, ignore_spaces=settings.ignore_spaces).name


def vote_log_table(board: InternalBoard) -> Table:
    """The board's votes as a log that `read_vote_log` reads back, in order of time."""
    settings = board.stored_settings()
    births = board.births()
    rows: list[Row] = []
    for vote in sorted(board.votes(), key=_order_in_log):
        fields = {name: getattr(vote, name) for name in _VOTE_FIELDS}
        # A vote has its own spelling of a term, and a birth the term's name.
        rows.append({**fields, "created": births.get(folded_name(vote.item, settings))})
    return Table("votes", [*_VOTE_FIELDS, "created"], rows)


def _order_in_log(vote: Vote) -> tuple[datetime | None, str, str, str, str]:
    return vote.at, vote.item, vote.action, vote.voter or "", vote.key or ""


def _vote_roles(table: Table, table_options: TableOptions) -> RoleReader:
    roles = RoleReader(table, VOTE_COLUMNS, table_options)
    for part in roles.parts:
        if "item" not in part.columns:
            raise InputError(
                f"{part.table.name}: no item column among {quoted_names(part.table.columns)}. "
                "Name one with --item-column."
            )
    roles.warn_of_guesses()
    # Beside voters or counts, a column is of running totals only if the user says so.
    if "total" not in table_options.columns and {"voter", "count"} & roles.mapping.keys():
        roles.mapping.pop("total", None)
    _warn_of_unused_numbers(roles)
    return roles


def _without_gaps(times: Sequence[datetime | None]) -> list[datetime | None]:
    """An undated row takes the time of the row above: "now" could be years after the rest."""
    above = next(filter(None, times), None)
    filled = []
    for time in times:
        above = time or above
        filled.append(above)
    return filled


def _rows_with_items(table: Table, items: Sequence[str]) -> list[int]:
    """The rows that name an item, from 0. Warns of the others."""
    nameless = [row for row, item in enumerate(items) if not item.strip()]
    if nameless:
        warn(
            f"{table.name}: {counted(len(nameless), 'row names', 'rows name')} no item and will be "
            f"left out, the first being row {nameless[0] + 1}."
        )
    return [row for row, item in enumerate(items) if item.strip()]


def _warn_of_unused_numbers(roles: RoleReader) -> None:
    """In a log that names no voters, a column such as "clicks" may say how many votes a row is."""
    if {"voter", "count", "total", "key"} & roles.mapping.keys():
        return
    if not roles.parts or "count" in roles.table_options.unguessed:
        return
    first_file = roles.parts[0]
    table = first_file.table
    for column in table.columns:
        is_free = column not in first_file.columns.values()
        if is_free and are_counts(column, table.cells(column)[:SAMPLE_ROWS]):
            warn(
                f'{table.name}: each row counts as one vote. If "{column}" says how many it '
                'stands for, give it as --count-column; else --count-column "".'
            )
            return


def _vote_counts(roles: RoleReader, items: Sequence[str], rows_in_order: list[int]) -> list[int]:
    """How many votes each row stands for: its count, or the rise in its item's running total."""
    if "total" not in roles.mapping:
        return roles.read("count", partial(counts_of, blank=1), 1)
    totals = roles.read("total", partial(counts_of, blank=0), 0)
    counts = list(totals)
    highest: dict[str, int] = {}
    for row in rows_in_order:
        before = highest.get(items[row], 0)
        counts[row] = max(totals[row] - before, 0)
        highest[items[row]] = before + counts[row]
    return counts
