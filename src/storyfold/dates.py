"""Dates as people, feeds and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from numbers import Real
from zoneinfo import ZoneInfo

from storyfold.errors import InputError
from storyfold.model import is_missing

ORDERS = ("dmy", "mdy", "ymd")

# Hours ahead of UTC.
_ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "MEZ": 1,
    "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "IST": 5.5, "ICT": 7, "WIB": 7, "HKT": 8,
    "SGT": 8, "AWST": 8, "北京时间": 8, "KST": 9, "JST": 9, "한국시간": 9, "ACST": 9.5, "AEST": 10,
    "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7,
    "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4, "AST": -4, "ADT": -3,
    "BRT": -3, "ART": -3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "MYT": 8, "PHT": 8,
}  # fmt: skip
_REGIONS = {
    **dict.fromkeys(("ET", "EASTERN"), "America/New_York"),
    **dict.fromkeys(("PT", "PACIFIC"), "America/Los_Angeles"),
    "CT": "America/Chicago",
    "MT": "America/Denver",
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    r"(?<![a-z])(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"(?<!\d)(\d{1,2})(?:st|nd|rd|th)?(?!\d)"

_CLOCK = re.compile(
    r"(?<![\d:+])(\d{1,2})(?:[:h](?=\d)|(?=\s?[AaPp]\.?[Mm]\b)|\s?[시时時点點]\s?)(\d{1,2})?"
    r"(?:(?::|\s?[분分]\s?)(\d{1,2})(?:[.,](\d{1,9}))?)?"
)
_OFFSET = re.compile(r"([+-])(\d{1,2}):?(\d\d)?(?![\d/.-])")
# Directly after the clock: further on, "-2021" is part of a date.
_CLOCK_OFFSET = re.compile(
    rf"\A\s*(?:[AaPp]\.?[Mm]\.?\s*)?\(?(?:[A-Z]{{1,3}}\s?)?{_OFFSET.pattern}"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d(?!\.)|$)")
_DOTTED_CLOCK = re.compile(r"(?<=\d\d[ T])(\d\d?)\.(\d\d)(?![\d.])")
_DAY_OFFSET = re.compile(r"(?<=^\d{4}-\d\d-\d\d)(?=[+-]\d\d:|Z)")
_ZONE_NAME = re.compile(r"[A-Z][a-z]+/[\w/]+|北京时间|한국시간|[A-Za-z]+")
_AFTERNOON = re.compile(
    r"오후|저녁|밤|下午|晚上|傍晚|午後|中午(?!\s?1[01])|(?<![a-z])p\.?m(?![a-z])", re.I
)
_MIDNIGHT = re.compile(r"(?:밤|晚上|深夜)\s?12")
_MORNING = re.compile(r"오전|새벽|上午|凌晨|早上|午前|(?<![a-z])a\.?m(?![a-z])", re.I)
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})\s?[-./년年 ]\s*(\d{1,2})\s?[-./월月 ]\s*(\d{1,2})(?!\d)")
_PACKED = re.compile(r"(?<!\d)(\d{4})(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_SHORT = re.compile(r"(?<!\d)(\d{1,2})([-./])\s?(\d{1,2})[-./]\s?(\d{4}|\d\d?)(?!\d)")
_YEAR_MONTH = re.compile(rf"(?<!\d)(\d{{4}})[ -]{_MONTH}[ -]{_DAY}", re.I)
_DAY_MONTH = re.compile(rf"{_DAY}\.?[ -]?(?:of )?{_MONTH}[ ,-]*(\d{{4}}|\d\d)(?!\d)", re.I)
_MONTH_DAY = re.compile(rf"{_MONTH}[ -]?{_DAY}.*?(?<![\d+])(\d{{4}}|\d\d$)(?!\d)", re.I)
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE]\+?\d+)?")
_NOTHING = frozenset(["", "-", "nan", "nat", "null", "none", "na", "n/a", "#n/a"])
# What programs write for "no date".
_PLACEHOLDERS = set(
    map(date.fromisoformat, "1969-12-31 1970-01-01 1899-12-30 1899-12-31 1900-01-01".split())
)
_SPREADSHEET_ZERO = datetime.fromisoformat("1899-12-30")
_LONGEST_DATE = 100  # characters that are looked at
_BELIEVED_YEARS = range(1601, 2200)
_LARGEST_OFFSET = timedelta(hours=14)
_CHINA_OFFSET = timedelta(hours=8)


@dataclass(frozen=True)
class Dialect:
    """What a date does not say about itself."""

    zone: tzinfo = UTC  # of times that name none
    order: str | None = None  # of a date such as 03/04/05
    languages: tuple[str, ...] = ()  # ISO 639 codes of the text around it, the likeliest first


def zone_named(name: str | tzinfo) -> tzinfo:
    """A zone from "Asia/Seoul", "KST" or "+09:00".

    Raises:
        InputError: It is none of these.
    """
    if isinstance(name, tzinfo):
        return name
    text = str(name).strip()
    if offset := _OFFSET.fullmatch(re.sub("^(UTC|GMT)", "", text.upper())):
        zone = _offset_zone(offset)
    else:
        zone = _first_named_zone([text, text.upper(), text.title()], chinese=False)
    if zone is None:
        raise InputError(
            f"{name!r} is not a time zone. Give a name such as Asia/Seoul or an offset such as +09:00."
        )
    return zone


def is_blank(value: object) -> bool:
    """Whether a cell is missing, or holds a way of writing "nothing" such as "-" or "N/A"."""
    return is_missing(value) or (isinstance(value, str) and value.strip().lower() in _NOTHING)


def parse_column(values: Sequence[object], dialect: Dialect) -> list[datetime | None]:
    """Read a whole column, settling the order of day and month once for all of it.

    Raises:
        InputError: The dialect names no order, and the dates can be read in more than one.
    """
    texts = list(dict.fromkeys(value for value in values if isinstance(value, str)))
    dialect = replace(dialect, order=dialect.order or _order_of(texts))
    times = {text: parse(text, dialect) for text in texts}
    return [times[value] if isinstance(value, str) else parse(value, dialect) for value in values]


def parse(value: object, dialect: Dialect) -> datetime | None:
    """An aware time, or None for what is missing, unreadable or absurd."""
    try:
        moment = None if is_missing(value) else _read(value, dialect)
        if moment is None or moment.year not in _BELIEVED_YEARS:
            return None
        if moment.date() in _PLACEHOLDERS:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=dialect.zone)
    except (ValueError, OverflowError, OSError):
        return None


def _read(value: object, dialect: Dialect) -> datetime | None:
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())  # a plain one, not pandas'
    if isinstance(value, date):
        return datetime.combine(value, datetime.min.time())
    if isinstance(value, Real) and not isinstance(value, bool):
        return _from_number(float(value))
    text = unicodedata.normalize("NFKC", str(value)[:_LONGEST_DATE]).strip()
    if _NUMBER.fullmatch(text):
        return _from_number(float(text))
    try:
        return datetime.fromisoformat(text) if _ISO.match(text) else _from_words(text, dialect)
    except ValueError:
        return _from_words(text, dialect)


def _from_number(number: float) -> datetime | None:
    """Read digits such as 20260302, a spreadsheet's count of days, or Unix time in any unit."""
    digits = f"{number:.0f}"
    if len(digits) in (8, 12, 14) and digits[:2] in ("19", "20"):
        return _from_words(digits, Dialect())
    if 10_000 <= number < 80_000:
        return _SPREADSHEET_ZERO + timedelta(seconds=round(number * 86400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None


def _from_words(text: str, dialect: Dialect) -> datetime | None:
    hour = minute = second = micro = 0
    text = _DAY_OFFSET.sub(" 00:00", text)
    text = _DOTTED_CLOCK.sub(r"\1:\2", text)
    after = ""  # the text that follows the time of day
    if clock := _CLOCK.search(text):
        hour, minute, second = (int(part or 0) for part in clock.group(1, 2, 3))
        micro = int((clock[4] or "").ljust(6, "0")[:6])
        hour = _hour_of_day(hour, text)
        after = text[clock.end() :]
        text = f"{text[: clock.start()]} {_CLOCK_OFFSET.sub('', after)}".strip()
    if packed := _PACKED.search(text):
        day: date | None = date(*map(int, packed.group(1, 2, 3)))
        if packed[4]:
            hour, minute, second = (int(part or 0) for part in packed.group(4, 5, 6))
            after = text[packed.end() :]
    else:
        day = _day_in(text, dialect.order)
    if day is None or hour > 24 or minute > 59 or second > 60:
        return None
    midnight = datetime(day.year, day.month, day.day, tzinfo=_zone_in(text, after, dialect))
    return midnight + timedelta(hours=hour, minutes=minute, seconds=second, microseconds=micro)


def _hour_of_day(hour: int, text: str) -> int:
    """The hour from 0 to 24, if words in the text say which half of the day it is in."""
    if hour > 12:
        return hour
    is_afternoon = _AFTERNOON.search(text)
    if not is_afternoon and not _MORNING.search(text):
        return hour
    hour %= 12
    if is_afternoon:
        hour += 12
    if _MIDNIGHT.search(text):  # twelve at night ends the day
        hour += 12
    return hour


def _day_in(text: str, order: str | None) -> date | None:
    if found := _YEAR_FIRST.search(text):
        return date(*map(int, found.groups()))
    if found := _YEAR_MONTH.search(text):
        return date(int(found[1]), _month(found[2]), int(found[3]))
    if found := _DAY_MONTH.search(text):
        return date(_year(found[3]), _month(found[2]), int(found[1]))
    if found := _MONTH_DAY.search(text):
        return date(_year(found[3]), _month(found[1]), int(found[2]))
    if found := _SHORT.search(text):
        readings = {_short_day(found, each) for each in ([order] if order else ORDERS)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return None


def _short_day(found: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, found.group(1, 3, 4), strict=True))
    try:
        valid = len(parts["y"]) > 1
        return date(_year(parts["y"]), int(parts["m"]), int(parts["d"])) if valid else None
    except ValueError:
        return None


def _month(name: str) -> int:
    return _MONTHS.index(name[:3].lower()) + 1


def _year(digits: str) -> int:
    year = int(digits)
    if year > 99:
        return year
    return year + (2000 if year < 69 else 1900)


def _order_of(texts: Sequence[str]) -> str | None:
    """The one order in which the most dates can be read. Raises if several do equally well."""
    matches = (_SHORT.search(text) for text in texts if not _YEAR_FIRST.search(text))
    short = [found for found in matches if found]
    if not short:
        return None
    readings = {order: [_short_day(found, order) for found in short] for order in ORDERS}
    if all(found[2] == "." for found in short):  # no country writes the month first with points
        del readings["mdy"]
    # Of two-digit years, one yet to come is a misreading.
    if all(len(found[4]) < 4 for found in short):
        ahead = datetime.now(UTC).date() + timedelta(days=2)
        readings = {
            order: [d if d and d < ahead else None for d in days]
            for order, days in readings.items()
        }
    fewest = min(days.count(None) for days in readings.values())
    best = {order: days for order, days in readings.items() if days.count(None) == fewest}
    if len({tuple(days) for days in best.values()}) > 1:
        unclear = next(m for at, m in enumerate(short) if len({d[at] for d in best.values()}) > 1)
        raise InputError(
            f'dates such as "{unclear[0]}" can be read in more than one order. '
            f"Say which with --date-order {' or '.join(best)}."
        )
    return next(iter(best))


def _zone_in(text: str, after_clock: str, dialect: Dialect) -> tzinfo | None:
    if offset := _CLOCK_OFFSET.match(after_clock):
        return _offset_zone(offset)
    own_offset = dialect.zone.utcoffset(_SPREADSHEET_ZERO.replace(year=2020))
    chinese = "zh" in dialect.languages[:1] or own_offset == _CHINA_OFFSET or "年" in text
    names = (name if "/" in name else name.upper() for name in _ZONE_NAME.findall(text))
    return _first_named_zone(names, chinese=chinese)


def _offset_zone(offset: re.Match[str]) -> tzinfo | None:
    span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    if span > _LARGEST_OFFSET:
        return None
    return timezone(span if offset[1] == "+" else -span)


def _first_named_zone(names: Iterable[str], *, chinese: bool) -> tzinfo | None:
    zones = (_named_zone(name, chinese=chinese) for name in names)
    return next(filter(None, zones), None)


def _named_zone(name: str, *, chinese: bool) -> tzinfo | None:
    if name == "CST" and chinese:
        return timezone(_CHINA_OFFSET)
    if name in _ZONES:
        return timezone(timedelta(hours=_ZONES[name]))
    try:
        return ZoneInfo(_REGIONS.get(name, name)) if "/" in name or name in _REGIONS else None
    except (KeyError, ValueError, OSError):
        return None
