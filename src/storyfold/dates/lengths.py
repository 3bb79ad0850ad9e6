"""Lengths of time as people type them: 90m, 12h, 3d."""

import re
from datetime import timedelta

UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
DAYS_AGO = {"today": 0, "오늘": 0, "今天": 0, "yesterday": 1, "어제": 1, "昨天": 1}
# Not "M", by which people mean months.
_LENGTH = re.compile(r"(?P<amount>\d{1,7}(?:\.\d+)?) ?(?P<unit>[smhdwHDW])")


def length_of(text: str) -> timedelta | None:
    """None if the text is no length of time."""
    found = _LENGTH.fullmatch(text.strip())
    if not found:
        return None
    return timedelta(seconds=float(found["amount"]) * UNIT_SECONDS[found["unit"].lower()])
