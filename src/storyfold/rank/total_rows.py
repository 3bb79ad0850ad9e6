"""The rows of a vote log in which a spreadsheet adds up the others."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from storyfold.errors import warn
from storyfold.plurals import counted

_TOTAL = re.compile(
    r"(?:\b(?:grand |sub-?)?(?:totale?s?|sum|summe|gesamt\w*|somme|suma|totaal|итого|всего)"
    r"|합계|총계|소계|요약|[总總合小][计計]|汇总|集計)\W*$",
    re.I,
)
_STATISTIC = re.compile(
    r"\b(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|moyenne|promedio|mittelwert"
    r"|durchschnitt|среднее)\b|평균|최[대소]값?|개수|平均值?|最[大小]值?",
    re.I,
)
_LONGEST_TOTAL = 30  # characters at the end of an item, in which that word is looked for
_MOSTLY_DATED = 0.9  # of the rows; some logs date only the first of each day


class LogRow(NamedTuple):
    item: str
    voter: str
    time: datetime | None
    votes: int


def total_rows(name: str, rows: Sequence[LogRow]) -> set[int]:
    """Their positions, with a warning. `name` is the log's.

    "Total" may be an item, so a row needs two signs of three: the word, no date in a dated log,
    and the sum of other rows. A row such as "Average" right below a total goes too.
    """
    named = {at: row for at, row in enumerate(rows) if row.item.strip()}
    last_dated = max((at for at, row in named.items() if row.time), default=None)
    last_row = max(named, default=None)
    all_votes = sum(row.votes for row in named.values())
    totals: list[int] = []
    rows_above = dated_above = sum_above = sum_since_total = 0  # of the rows that are no totals
    for at, row in named.items():
        is_log_dated = dated_above >= _MOSTLY_DATED * rows_above
        is_below_dates = last_dated is not None and at > last_dated
        is_whole_sum = row.votes == sum_above and rows_above > 1
        is_subtotal = row.votes == sum_since_total > 1 and (bool(totals) or last_dated is not None)
        is_sum_of_rest = not rows_above and 2 * row.votes == all_votes and len(named) > 2
        word = _TOTAL.search(row.item[-_LONGEST_TOTAL:].strip())
        is_only_word = word is not None and word.start() == 0
        # Among items, "Mad Max" is one of them.
        find_statistic = _STATISTIC.search if is_below_dates else _STATISTIC.fullmatch
        follows_total = bool(totals) and totals[-1] == at - 1
        is_total = (
            (word and (is_whole_sum or is_subtotal or is_sum_of_rest))
            or (is_below_dates and is_only_word)
            or (is_below_dates and is_whole_sum and (is_log_dated or at == last_row))
            or (follows_total and find_statistic(row.item.strip(" .:")))
        )
        if is_total and not row.time and not row.voter.strip():
            totals.append(at)
            sum_since_total = 0
        else:
            rows_above += 1
            dated_above += row.time is not None
            sum_above += row.votes
            sum_since_total += row.votes
    if totals:
        warn(
            f"{name}: {counted(len(totals), 'row looks', 'rows look')} like a spreadsheet's totals "
            f"and will be left out, the first being row {totals[0] + 1}, "
            f'"{rows[totals[0]].item:.30}". Give a row a date to have it count.'
        )
    return set(totals)
