"""From a cell, or a column of them, to times."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from numbers import Real

from storyfold.dates.clock import clock_in
from storyfold.dates.days import day_in, order_of
from storyfold.dates.words import DateWords
from storyfold.dates.zones import CHINA_OFFSET, CLOCK_OFFSET, zone_in
from storyfold.model import is_missing

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d(?!\.)|$)")
_DAY_OFFSET = re.compile(r"(?<=^\d{4}-\d\d-\d\d)(?=[+-]\d\d:|Z)")
_PACKED = re.compile(r"(?<!\d)(\d{4})(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"-?(?!0\d)\d+(\.\d+)?([eE]\+?\d+)?")
_NOTHING = frozenset(["", "-", "nan", "nat", "null", "none", "na", "n/a", "#n/a"])
# What programs write for "no date".
_PLACEHOLDERS = set(
    map(date.fromisoformat, "1969-12-31 1970-01-01 1899-12-30 1899-12-31 1900-01-01".split())
)
_SPREADSHEET_ZERO = datetime.fromisoformat("1899-12-30")
_SOME_RECENT_DAY = datetime.fromisoformat("2020-12-30")  # a zone's offset depends on the day
_LONGEST_DATE = 100  # characters that are looked at
_BELIEVED_YEARS = range(1601, 2200)


@dataclass(frozen=True)
class Dialect:
    """What a date does not say about itself."""

    zone: tzinfo = UTC  # of times that name none
    order: str | None = None  # of a date such as 03/04/05
    languages: tuple[str, ...] = ()  # ISO 639 codes of the text around it, the likeliest first


def is_blank(value: object) -> bool:
    """Whether a cell is missing, or holds a way of writing "nothing" such as "-" or "N/A"."""
    return is_missing(value) or (isinstance(value, str) and value.strip().lower() in _NOTHING)


def parse_column(values: Sequence[object], dialect: Dialect) -> list[datetime | None]:
    """Read a whole column, settling the order of day and month, and each word, once for all of it.

    Raises:
        InputError: The dialect names no order, and the dates can be read in more than one.
    """
    texts = dict.fromkeys(value for value in values if isinstance(value, str))
    undecided = [_plain(text) for text in texts if not _ISO.match(text)]
    dialect = replace(dialect, order=dialect.order or order_of(undecided))
    reader = _DateReader(dialect)
    times = {text: reader.time_of(text) for text in texts}
    return [times[value] if isinstance(value, str) else reader.time_of(value) for value in values]


def parse(value: object, dialect: Dialect) -> datetime | None:
    """An aware time, or None for what is missing, unreadable or absurd."""
    return _DateReader(dialect).time_of(value)


def _plain(value: object) -> str:
    text = str(value)[:_LONGEST_DATE]
    if not text.isascii():
        text = _DIRECTION_MARKS.sub("", unicodedata.normalize("NFKC", text))
    return " ".join(text.split())


class _DateReader:
    """Reads the dates of one column."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._words = DateWords(dialect.languages)
        self._days: dict[str, date | None] = {}  # by text; a crawl has many times on few days
        own_offset = dialect.zone.utcoffset(_SOME_RECENT_DAY)
        self._is_chinese = "zh" in dialect.languages[:1] or own_offset == CHINA_OFFSET

    def time_of(self, value: object) -> datetime | None:
        try:
            moment = None if is_missing(value) else self._read(value)
        except (ValueError, OverflowError, OSError):
            return None
        if moment is None or moment.year not in _BELIEVED_YEARS or moment.date() in _PLACEHOLDERS:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=self._dialect.zone)

    def _read(self, value: object) -> datetime | None:
        if isinstance(value, str):
            return self._from_plain(_plain(value))
        if isinstance(value, datetime):
            return datetime.combine(value.date(), value.timetz())  # a plain one, not pandas'
        if isinstance(value, date):
            return datetime.combine(value, datetime.min.time())
        if isinstance(value, Real) and not isinstance(value, bool):
            return self._from_number(float(value))
        return self._from_plain(_plain(value))

    def _from_plain(self, text: str) -> datetime | None:
        if _ISO.match(text):
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                return self._from_text(text)
        return self._from_number(float(text)) if _NUMBER.fullmatch(text) else self._from_text(text)

    def _from_number(self, number: float) -> datetime | None:
        """Read digits such as 20260302, a spreadsheet's count of days, or Unix time in any unit."""
        digits = f"{number:.0f}"
        if len(digits) in (8, 12, 14) and digits[:2] in ("19", "20"):
            return self._from_text(digits)
        if 10_000 <= number < 80_000:  # from 1927 to 2119
            return _SPREADSHEET_ZERO + timedelta(seconds=round(number * 86400))
        for per_second in (1, 1e3, 1e6, 1e9):
            if 1e8 <= number / per_second < 1e10:  # from 1973 to 2286
                return datetime.fromtimestamp(number / per_second, UTC)
        return None

    def _from_text(self, text: str) -> datetime | None:
        text = _PACKED.sub(_unpacked, _DAY_OFFSET.sub(" 00:00", text), count=1)
        clock = clock_in(text, self._words)
        without_clock = f"{clock.before} {CLOCK_OFFSET.sub('', clock.after)}".strip()
        if without_clock not in self._days:
            self._days[without_clock] = day_in(without_clock, self._dialect.order, self._words)
        day = self._days[without_clock]
        if day is None:
            return None
        zone = zone_in(clock.before, clock.after, chinese=self._is_chinese or "年" in text)
        return datetime(day.year, day.month, day.day, tzinfo=zone) + clock.since_midnight


def _unpacked(packed: re.Match[str]) -> str:
    """2026-03-02 09:00:00 for 20260302T090000."""
    year, month, day, hour, minute, second = packed.groups()
    clock = f" {hour}:{minute}:{second or 0}" if hour else ""
    return f"{year}-{month}-{day}{clock}"
