"""What the words in dates mean, in any language. dateparser knows, and is asked once a word."""

import re
import threading
from collections.abc import Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

# Tried after the text's own, since a site's dates need not be in the language of its news.
_COMMON_LANGUAGES = """en fr de es pt it nl ru uk pl cs tr ar hi id vi th el he sv da nb fi ro hu
    ko zh ja""".split()
# The Levant and the Maghreb have their own names for the months.
_LOCALES = {"ar": ("ar", "ar-SY", "ar-DZ", "ar-MA")}
_MONTHS = """january february march april may june july august september october november
    december""".split()
_THAI = re.compile("[\u0e00-\u0e7f]")
_MOST_UNKNOWN = 100  # words in a column; each costs some milliseconds
_lock = threading.Lock()  # dateparser fills shared tables as it goes


class DateWords:
    """The words in one column of dates. `languages` are those of the text, the likeliest first."""

    def __init__(self, languages: Sequence[str]) -> None:
        self._languages = tuple(dict.fromkeys([*languages, *_COMMON_LANGUAGES]))
        self._answers: dict[str, datetime | None] = {}
        self._unknown = 0

    def month(self, words: str) -> int | None:
        """The month that is meant by what stands between a day and a year, such as "de marzo de"."""
        name, _, _ = words.strip("/ ").partition("/")  # Arabic papers give a month's two names
        is_worth_asking = self._unknown < _MOST_UNKNOWN or self._has_month_name(name)
        time = self._ask(f"15 {name} 2021", is_worth_asking)
        return time.month if time and (time.day, time.year) == (15, 2021) else None

    def hour(self, hour: int, word: str) -> int:
        """The hour from 0 to 23, if the word after the clock tells which half of the day it is in."""
        time = self._ask(f"15-3-2021 {hour}:00 {word}", self._unknown < _MOST_UNKNOWN)
        return time.hour if time else hour

    def _has_month_name(self, words: str) -> bool:
        """Whether it is one, less words such as "de". Bylines must not crowd out the months."""
        names = [word for word in words.lower().split() if len(word) > 2]
        return len(names) == 1 and names[0].strip(".,-") in _month_names(self._languages)

    def _ask(self, text: str, is_worth_asking: bool) -> datetime | None:
        if text not in self._answers and is_worth_asking:
            self._answers[text] = _parsed(text, self._languages)
            self._unknown += self._answers[text] is None
        return self._answers.get(text)


def _locales(languages: tuple[str, ...]) -> list[str]:
    from dateparser.data import language_order  # slow to import

    known = (language for language in languages if language in language_order)
    return [locale for language in known for locale in _LOCALES.get(language, (language,))]


@lru_cache(maxsize=64)
def _month_names(languages: tuple[str, ...]) -> frozenset[str]:
    from dateparser.languages.loader import default_loader

    with _lock:
        locales = [default_loader.get_locale(locale).info for locale in _locales(languages)]
    return frozenset(name for info in locales for month in _MONTHS for name in info[month])


@lru_cache(maxsize=4096)
def _parsed(text: str, languages: tuple[str, ...]) -> datetime | None:
    with _lock:
        for locale in _locales(languages):
            # Without their marks, January and March are one word in Thai.
            parser = _parser(locale, drops_marks=not _THAI.search(text))
            time: datetime | None = parser.get_date_data(text).date_obj
            if time:
                return time
    return None


@cache
def _parser(locale: str, *, drops_marks: bool) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "DATE_ORDER": "DMY",
        "NORMALIZE": drops_marks,
    }
    return DateDataParser(locales=[locale], settings=settings)
