"""Which time zone a paper means."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from storyfold.errors import InputError

CHINA_OFFSET = timedelta(hours=8)

# Hours ahead of UTC.
_ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "MEZ": 1,
    "MET": 1, "MEST": 2, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "МСК": 3, "мск": 3,
    "IST": 5.5, "ICT": 7, "WIB": 7, "WITA": 8, "HKT": 8,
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
# These are also words or initials, which a section or a byline beside a date may have.
_ALSO_WORDS = frozenset("ART CAT EAT WAT WET WEST MET ICT ET PT CT MT UT Z".split())
_LARGEST_OFFSET = timedelta(hours=14)

_OFFSET = re.compile(r"([+-])(\d{1,2}):?(\d\d)?(?![\d/.-])")
# Directly after the clock: further on, "-2021" is part of a date.
CLOCK_OFFSET = re.compile(rf"\A\s*\(?(?:[A-Z]{{1,3}}\s?)?{_OFFSET.pattern}")
_PLACE = re.compile(r"[A-Z][a-z]+/[\w/]+|北京时间|한국시간|МСК|мск")
_WORD = re.compile(
    r"(?P<after_number>\d(?: Uhr| hrs| US|[일日])?[\s,.(\[]*|\()?(?P<word>[A-Za-z]+)"
)
_WORD_FOLLOWS = re.compile(r" [^\W\d]")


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


def zone_in(before_clock: str, after_clock: str, *, chinese: bool) -> tzinfo | None:
    """The zone that the text around a time of day names. With `chinese`, CST is China's."""
    if offset := CLOCK_OFFSET.match(after_clock):
        return _offset_zone(offset)
    text = f"{before_clock} 0{after_clock}"  # a digit stands for the clock
    return _first_named_zone([*_PLACE.findall(text), *_abbreviations(text)], chinese=chinese)


def _abbreviations(text: str) -> Iterator[str]:
    """The words that are written or placed as a zone is: "10:00 ART", but not "10:00 | Art"."""
    for found in _WORD.finditer(text):
        word = found["word"]
        if word.upper() not in _ZONES and word.upper() not in _REGIONS:
            continue
        follows_time = bool(found["after_number"])
        is_written_so = word.isupper() and len(word) <= 4
        if word.upper() in _ALSO_WORDS:
            is_last = len(word) <= 2 and not _WORD_FOLLOWS.match(text, found.end())  # "4 pm et"
            is_zone = follows_time and (is_written_so or is_last)
            is_zone |= word in ("ET", "PT") and found.end() == len(text)  # "4:40 pm | ET"
        else:
            is_zone = follows_time or is_written_so
        if is_zone:
            yield word.upper()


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
        return timezone(CHINA_OFFSET)
    if name in _ZONES:
        return timezone(timedelta(hours=_ZONES[name]))
    try:
        return ZoneInfo(_REGIONS.get(name, name)) if "/" in name or name in _REGIONS else None
    except (KeyError, ValueError, OSError):
        return None
