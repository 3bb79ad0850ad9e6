"""What callers give a board, checked and put in the form that stores keep."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from numbers import Integral
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.text.unicode import normalize, single_spaced

NAME_BYTES, VOTER_BYTES, BOARD_BYTES = 1000, 255, 100
EARLIEST, _LATEST = 365 * 86400, 7_258_118_400  # 1971 and 2200
_INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ESCAPED = re.compile("\x01([\x01\x02])")


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    """One vote, as `Board.vote` takes it."""

    item: str
    voter: str | None = None
    action: str = "click"
    at: datetime | None = None
    key: str | None = None
    count: int = 1


def stored(what: str, text: object, most: int = NAME_BYTES) -> str:
    """The text without NUL, which PostgreSQL cannot hold. The escape keeps the order of names."""
    if type(text) is not str:
        if isinstance(text, bool) or not isinstance(text, str | Integral):
            raise InputError(f"{what} is {text!r:.40}. Give a string or a whole number.")
        text = str(text)
    if text.isprintable() and 0 < len(text) <= most // 4:
        return text
    text = text.replace("\x01", "\x01\x02").replace("\x00", "\x01\x01")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError(
            f"{what} {text!a:.40} holds half a surrogate pair. Give whole characters."
        ) from None
    if not 0 < size <= most:
        raise InputError(f"{what} has {size:,} bytes. Give 1 to {most:,}; hash it if it is longer.")
    return text


def written(text: str) -> str:
    """The inverse of `stored`."""
    return _ESCAPED.sub(lambda pair: chr(ord(pair[1]) - 1), text) if "\x01" in text else text


class SearchTerm(NamedTuple):
    name: str  # the form that is counted
    spelling: str  # the form that is shown


def normalized(text: str) -> SearchTerm:
    spelling = single_spaced(normalize("NFKC", _INVISIBLE.sub("", text)))
    return SearchTerm(normalize("NFKC", spelling.casefold()), spelling)


def seconds(what: str, time: object) -> float:
    if not isinstance(time, datetime) or time.tzinfo is None:
        raise InputError(
            f"{what} is {time!r:.60}. Give a datetime with a time zone, such as datetime.now(UTC)."
        )
    if not EARLIEST <= (value := time.timestamp()) < _LATEST:
        raise InputError(f"{what} is {time.isoformat()}. Give a time from 1971 to 2199.")
    return value


def random_key() -> str:
    """For an anonymous vote, so that sending it again after a lost reply cannot double it."""
    return os.urandom(10).hex()
