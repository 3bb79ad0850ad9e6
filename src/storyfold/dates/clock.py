"""The time of day in a date, as papers write it."""

import re
from datetime import timedelta
from typing import NamedTuple

from storyfold.dates.words import DateWords

# For each part of the day, its words and its first hour: one o'clock "at night" is 1, and nine is 21.
_PARTS_OF_DAY = {
    r"(?<![a-z])a\.? ?m(?![a-z])\.?|오전|새벽|아침|上午|凌晨|早上|早晨|午前": 0,
    r"(?<![a-z])p\.? ?m(?![a-z])\.?|오후|저녁|下午|傍晚|午後": 12,
    r"中午|낮": 7,
    r"밤|심야|晚上|晚间|深夜|夜里|半夜": 17,
}
# These only follow the clock, and need their first words: "Le Soir" and "Morning Star" are papers.
_PHRASES = {
    "in the morning|de la mañana": 0,
    "in the (?:afternoon|evening)|de la tarde|da tarde|du soir|de l['’]après-midi": 12,
    "de la noche|da noite": 17,
}
_ALL_PARTS = _PARTS_OF_DAY | _PHRASES
_FIRST_HOURS = [(re.compile(words, re.I), hour) for words, hour in _ALL_PARTS.items()]
_PART_BEFORE = re.compile(rf"({'|'.join(_PARTS_OF_DAY)})[\s:(]*$", re.I)
_PART_AFTER = re.compile(rf"\s*\(?({'|'.join(_ALL_PARTS)})(?![가-힣])\)?", re.I)
_CLOCK = re.compile(
    r"(?<![\d:+])(?P<hour>\d{1,2})"
    r"(?:(?:[:h]| h )(?=\d)|(?=\s?[AaPp]\.?[Mm]\b(?!\s\d\d?:))|\s?[시时時点點]\s?)"
    r"(?:(?P<minute>\d{1,2})|(?P<half>[반半]))?"
    r"(?:(?::|\s?[분分]\s?)(?P<second>\d{1,2})(?:[.,](?P<fraction>\d{1,9}))?)?[분分초秒]?"
)
_DOTTED_CLOCK = re.compile(r"(\d\d[ T]|\d{4}, |\d{4},? [a-z.]{2,5} )(\d\d?)\.(\d\d)(?![\d.])")
_COLON_AFTER_YEAR = re.compile(r"(?<=\d{4}):(?=\d\d:)")  # as web servers log
_WORD_IN_OTHER_SCRIPT = re.compile(r"\s*([\u0370-\u0dff][\u0370-\u0dff.]*)")


class Clock(NamedTuple):
    """A time of day, and the text on either side of it."""

    since_midnight: timedelta
    before: str
    after: str


def clock_in(text: str, words: DateWords) -> Clock:
    """The first time of day in the text, or midnight if it has none.

    Raises:
        ValueError: There is no such time, as for 25:61.
    """
    text = _DOTTED_CLOCK.sub(r"\1\2:\3", _COLON_AFTER_YEAR.sub(" ", text))
    found = _CLOCK.search(text)
    if not found:
        return Clock(timedelta(), text, "")
    hour = int(found["hour"])
    minute = 30 if found["half"] else int(found["minute"] or 0)
    second = int(found["second"] or 0)
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError(found[0])
    before = text[: found.start()]
    after = text[found.end() :]
    if part := _PART_AFTER.match(after):
        after = after[part.end() :]
    if hour <= 12:
        if part := part or _PART_BEFORE.search(before):
            hour = _hour_within(part[1], hour)
        elif word := _WORD_IN_OTHER_SCRIPT.match(after):
            hour = words.hour(hour, word[1])
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    time = timedelta(hours=hour, minutes=minute, seconds=second, microseconds=microsecond)
    return Clock(time, before, after)


def _hour_within(part_of_day: str, hour: int) -> int:
    """From 0 to 24, since twelve at night ends the day."""
    first_hour = next(first for words, first in _FIRST_HOURS if words.match(part_of_day))
    hour = first_hour + (hour - first_hour) % 12
    return hour if hour <= 24 else hour - 24
