"""Which day a date names, and in which order a column writes day and month."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from storyfold.dates.words import DateWords
from storyfold.errors import InputError

ORDERS = ("dmy", "mdy", "ymd")

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s?[-./년年 ]\s*(\d{1,2})\s?[-./월月 ]\s*(\d{1,2})(?!\d)")
_SHORT = re.compile(
    r"(?<!\d)(?P<first>\d{1,2})(?P<separator>[-./])\s?(?P<second>\d{1,2})[-./]\s?"
    r"(?P<third>\d{4}|\d\d?)(?!\d)"
)
# RFC 822 in a locale whose months' short names are numbers: "月, 02 3 2026".
_AFTER_WEEKDAY = re.compile(r"\w{1,9}, (\d\d?) (\d\d?) (\d{4})(?!\d)")
_DAY = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|o\b|°)?+"
_IN_WORD = r"[A-Za-z.\u00c0-\u1fff]"  # in a script with spaces
_MONTH_BEFORE_DAY = (
    rf"(?<!\d)\d\d?[월月]|[一二三四五六七八九十]{{1,2}}月|(?<!{_IN_WORD}){_IN_WORD}{{2,15}}"
    r"|(?<=\w{3}\.)[A-Za-z]{3,9}\.?"
)
_LETTER = re.compile(r"[^\W\d_]")
# Where a date with its month in words may stand among other text. Matches may overlap.
_WORDED = [
    re.compile(f"(?={layout})", re.I)
    for layout in (
        rf"(?<!\d)(?P<year>\d{{4}})\.?[ -](?P<month>[^\d ,-]{{2,15}})[ -]{_DAY}(?![ ,]*\d{{4}})",
        rf"{_DAY}(?P<month>\D{{1,25}})(?P<year>\d{{4}}|\d\d)(?!\d)",
        rf"(?P<month>{_MONTH_BEFORE_DAY})[ -]?{_DAY}"
        r".*?(?<![\d+])(?P<year>\d{4}|\d\d$)(?!\d)",
        rf"{_DAY}(?P<month>\D{{1,8}}\d\d?\D{{1,6}})(?P<year>\d{{4}})(?!\d)",  # 02 3월 2026
    )
]
_ERAS = {"民國": 1911, "民国": 1911, "平成": 1988, "令和": 2018}  # the year before their first
_IN_ERA = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}) ?年 ?(\d\d?) ?月 ?(\d\d?)")
_BUDDHIST_YEARS = range(2500, 2700)  # as Thai papers count
_BUDDHIST_LEAD = 543


def day_in(text: str, order: str | None, words: DateWords) -> date | None:
    """The day in a text without a time of day. `order` is that of a date such as 03/04/05.

    Raises:
        ValueError: There is no such day, as for 30 February.
    """
    if found := _IN_ERA.search(text):
        return date(_ERAS[found[1]] + int(found[2]), int(found[3]), int(found[4]))
    if found := _YEAR_FIRST.search(text):
        return date(_year(found[1]), int(found[2]), int(found[3]))
    if found := _SHORT.search(text):
        readings = {_short_day(found, each) for each in ([order] if order else ORDERS)} - {None}
        return readings.pop() if len(readings) == 1 else None
    if found := _AFTER_WEEKDAY.match(text):
        return date(int(found[3]), int(found[2]), int(found[1]))
    for layout in _WORDED:
        for found in layout.finditer(text):
            if _LETTER.search(found["month"]) and (month := words.month(found["month"])):
                return date(_year(found["year"]), month, int(found["day"]))
    return None


def order_of(texts: Sequence[str]) -> str | None:
    """The one order in which the most dates can be read. Raises if several do equally well."""
    matches = (_SHORT.search(text) for text in texts if not _YEAR_FIRST.search(text))
    short = [found for found in matches if found]
    if not short:
        return None
    readings = {order: [_short_day(found, order) for found in short] for order in ORDERS}
    # No country writes the month first with points.
    if all(found["separator"] == "." for found in short):
        del readings["mdy"]
    # Of two-digit years, one yet to come is a misreading.
    if all(len(found["third"]) < 4 for found in short):
        ahead = datetime.now(UTC).date() + timedelta(days=2)
        readings = {
            order: [day if day and day < ahead else None for day in days]
            for order, days in readings.items()
        }
    fewest = min(days.count(None) for days in readings.values())
    best = {order: days for order, days in readings.items() if days.count(None) == fewest}
    for found, *days in zip(short, *best.values(), strict=True):
        if len(set(days)) > 1:
            raise InputError(
                f'dates such as "{found[0]}" can be read in more than one order. '
                f"Say which with --date-order {' or '.join(best)}."
            )
    return next(iter(best))


def _short_day(found: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, found.group("first", "second", "third"), strict=True))
    if len(parts["y"]) < 2:
        return None
    try:
        return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    except ValueError:
        return None


def _year(digits: str) -> int:
    year = int(digits)
    if year in _BUDDHIST_YEARS:
        return year - _BUDDHIST_LEAD
    if year > 99:
        return year
    return year + (2000 if year < 69 else 1900)  # as POSIX takes two digits
