"""The languages that a reader reads and the zone that they live in, kept in their cookies."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, Self
from zoneinfo import available_timezones

from fastapi import Response

from storyfold.text.languages.detection import LANGUAGE_NUMBERS
from storyfold.web.pages.cookies import A_YEAR, Cookies

_MOST_LANGUAGES = 40


class Preferences(NamedTuple):
    languages: tuple[str, ...]  # none for all
    zone: str  # empty for the browser's

    @classmethod
    def checked(cls, languages: Iterable[str], zone: str) -> Self:
        """Less what is no language or zone."""
        known = [code for code in dict.fromkeys(languages) if code in LANGUAGE_NUMBERS]
        return cls(tuple(known[:_MOST_LANGUAGES]), zone if zone and zone in zone_names() else "")

    @classmethod
    def read(cls, cookies: Cookies) -> Self:
        return cls.checked(cookies.get("languages").split("|"), cookies.get("zone"))

    def write(self, cookies: Cookies, response: Response) -> None:
        for name, value in (("languages", "|".join(self.languages)), ("zone", self.zone)):
            if value or cookies.get(name):
                cookies.set(response, name, value, A_YEAR if value else 0)


@cache
def zone_names() -> list[str]:
    """Those named after places."""
    names = (name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return ["UTC", *sorted(names)]


def zones_with(chosen: str) -> list[str]:
    """For a form. The API and the commands also take zones that have no such name."""
    return list(dict.fromkeys(filter(None, [*zone_names(), chosen])))
