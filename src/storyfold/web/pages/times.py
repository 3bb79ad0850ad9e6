"""Times as a page shows them. pages.js puts those with `data-clock` into the browser's zone."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from markupsafe import Markup

from storyfold.model import is_date_only
from storyfold.rendering.templating import Words

_LONGEST_AGE = timedelta(days=7)  # after that, a date says more


class Times:
    """In the zone that the reader has chosen, or else the server's."""

    def __init__(self, words: Words, zone: str, now: datetime) -> None:
        self._words = words
        self._zone = ZoneInfo(zone) if zone else None
        self._now = now
        self.zone_name = zone or now.astimezone().tzname()

    def exact(self, time: datetime, *, year: bool = True) -> Markup:
        """The present year is not shown."""
        local = time if is_date_only(time) else time.astimezone(self._zone)
        # In the browser's zone, a day at the turn of the year may be in the other.
        is_at_turn = (local.month, local.day) in ((1, 1), (12, 31))
        year = year and (local.year != self._now.year or is_at_turn)
        text = self._words.moment(time, self._zone, year=year)
        if is_date_only(time):
            return Markup('<time datetime="{}">{}</time>').format(time.date(), text)
        return Markup('<time datetime="{}" data-clock="{}">{}</time>').format(
            time.isoformat(timespec="seconds"), "year" if year else "day", text
        )

    def recent(self, time: datetime, *, is_archive: bool = False) -> Markup:
        """As an age, where that is known and means something."""
        age = self._now - time
        if is_archive or is_date_only(time) or age > _LONGEST_AGE:
            return self.exact(time)
        return Markup('<time datetime="{}" data-clock="title" title="{}">{}</time>').format(
            time.isoformat(timespec="seconds"),
            self._words.moment(time, self._zone),
            self._words.age(age.total_seconds()),
        )
