"""Checking a watch's settings, before anything is stored."""

import re

from storyfold import dates, notifying
from storyfold.db.storable import storable
from storyfold.errors import InputError, whole_number
from storyfold.newsroom.records import WatchEdit
from storyfold.query.parsing import parse
from storyfold.text.unicode import single_spaced

MOST_ADDRESSES = 20  # of one watch
LONGEST_WATCH_NAME = 100  # characters
_MOST_OUTLETS = 10_000
_NOTIFYING_URL = re.compile(r"(?i)(?<!http)(?<!https)://|://hooks\.|/api/webhooks/")
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3])(?:[:.]([0-5][0-9]))?")


class WatchError(InputError):
    """A setting of a watch that cannot be used.

    Attributes:
        setting: Its name in `WatchEdit`; or "taken" for a name in use, or "full".
    """

    def __init__(self, setting: str, message: str) -> None:
        self.setting = setting
        super().__init__(message)


def checked_watch_edit(edit: WatchEdit, now: float) -> WatchEdit:
    """With its values as they are stored. Raises WatchError, or QueryError."""
    values = vars(edit).copy()
    for setting, check in _CHECKS.items():
        if values[setting] is not None:
            try:
                values[setting] = check(values[setting])
            except InputError as error:
                raise WatchError(setting, str(error)) from None
    if edit.query is not None:
        parse(edit.query, now)
    return WatchEdit(**values)


def _refuse_address_in(text: object, setting: str) -> None:
    if isinstance(text, str) and _NOTIFYING_URL.search(text):
        raise InputError(
            f"The {setting} has what looks like an address to notify, and anyone may read it. Give "
            "addresses apart from it (on the command line, with --notify)."
        )


def _checked_name(name: object) -> str:
    _refuse_address_in(name, "name")
    tidy = single_spaced(storable(name)) if isinstance(name, str) else ""
    if not 0 < len(tidy) <= LONGEST_WATCH_NAME:
        raise InputError(f"name is {name!r:.40}. Give 1 to {LONGEST_WATCH_NAME} characters.")
    return tidy


def _checked_query(query: object) -> str:
    _refuse_address_in(query, "query")
    if not isinstance(query, str):
        raise InputError(f"query is {query!r:.40}. Give a string.")
    return storable(query).strip()


def _checked_addresses(given: object) -> list[str]:
    """What was given is never quoted, since it may hold a secret."""
    addresses = [given] if isinstance(given, str) else given
    if (
        not isinstance(addresses, list | tuple)
        or len(addresses) > MOST_ADDRESSES
        or not all(isinstance(each, str) for each in addresses)
    ):
        raise InputError(f"notify takes a list of up to {MOST_ADDRESSES} addresses, as strings.")
    return [notifying.checked_address(each) for each in addresses]


def _checked_switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"alert_new is {value!r:.40}. Give True or False.")
    return value


def _checked_time_of_day(time: object) -> str:
    if time == "":
        return ""
    found = _TIME_OF_DAY.fullmatch(time.strip()) if isinstance(time, str) else None
    if not found:
        raise InputError(f"daily is {time!r:.40}. Give a time of day from 00:00 to 23:59.")
    return f"{int(found[1]):02}:{found[2] or '00'}"


def _checked_zone(zone: object) -> str:
    if not isinstance(zone, str):
        raise InputError(f"timezone is {zone!r:.40}. Give a name such as Asia/Seoul.")
    dates.zone_named(zone.strip() or "UTC")
    return zone.strip() or "UTC"


_CHECKS = {
    "name": _checked_name,
    "query": _checked_query,
    "notify": _checked_addresses,
    "alert_new": _checked_switch,
    "alert_outlets": lambda count: whole_number("alert_outlets", count, 0, _MOST_OUTLETS),
    "daily": _checked_time_of_day,
    "timezone": _checked_zone,
}
