"""What follows `language:`, `section:`, `since:` and `until:`."""

import re
from datetime import UTC, datetime, timedelta

from storyfold import dates
from storyfold.dates.lengths import DAYS_AGO, length_of
from storyfold.errors import InputError
from storyfold.query.folding import folded
from storyfold.query.tree import Language, Section, TimeLimit
from storyfold.text.languages.detection import LANGUAGE_NUMBERS, UNKNOWN

_LANGUAGE = re.compile(r"(other|[a-z]{2,3})(?:[-_][a-z]+)?")
_COUNTRIES = {"kr": "ko", "cn": "zh", "jp": "ja"}  # which people take for languages'
_YEAR_OR_MONTH = re.compile(r"((?:19|20)\d\d)(?:[-./](0?[1-9]|1[0-2]))?")
_CLOCK = re.compile(r"\d:\d\d|\dT\d")
_INSTANT = 1e-3  # seconds; `until` takes in its own time too


def language_of(value: str) -> Language | None:
    """From codes with commas between them. A region is ignored: "zh-TW" is "zh"."""
    found = [_LANGUAGE.fullmatch(code.strip()) for code in value.lower().strip(",").split(",")]
    codes = [_COUNTRIES.get(each[1], each[1]) for each in found if each]
    are_known = all(code == UNKNOWN or code in LANGUAGE_NUMBERS for code in codes)
    return Language(frozenset(codes)) if are_known and len(codes) == len(found) else None


def section_of(value: str) -> Section | None:
    key = section_key(value.strip("/"))
    return Section(key) if key != "/" else None


def section_key(name: str) -> str:
    """A folder's key starts the keys of the folders in it."""
    return "".join(f"{' '.join(folded(part).split())}/" for part in name.split("/"))


def time_limit_of(value: str, *, is_until: bool, now: float) -> TimeLimit | None:
    """`until` takes in all of its day, month or year."""
    if (days := DAYS_AGO.get(value.lower())) is not None:
        value = f"{datetime.fromtimestamp(now, UTC) - timedelta(days=days):%Y-%m-%d}"
    if (length := length_of(value)) is not None:
        return TimeLimit(now - length.total_seconds(), is_until=is_until)
    if period := _YEAR_OR_MONTH.fullmatch(value):
        year, month = int(period[1]), int(period[2] or 1)
        if is_until:
            year, month = (year, month + 1) if period[2] and month < 12 else (year + 1, 1)
        start = datetime(year, month, 1, tzinfo=UTC)
        return TimeLimit(start.timestamp(), is_day=True, is_until=is_until)
    try:
        (time,) = dates.parse_column([value], dates.Dialect())
    except InputError:  # day and month could stand in either order
        return None
    if time is None:
        return None
    if _CLOCK.search(value) or time.time() != datetime.min.time():
        seconds = time.timestamp() + _INSTANT if is_until else time.timestamp()
        return TimeLimit(seconds, is_until=is_until)
    start = time.replace(tzinfo=UTC)
    if is_until:
        start += timedelta(days=1)
    return TimeLimit(start.timestamp(), is_day=True, is_until=is_until)
