"""The templates, which the pages and the report share, and their words in three languages."""

import re
import tomllib
from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from storyfold.feeds.addresses import is_web
from storyfold.model import is_date_only
from storyfold.text.languages.detection import language_of
from storyfold.text.markup.plain import Plain
from storyfold.text.readable import readable

LANGUAGES = {"en": "English", "ko": "한국어", "zh": "中文"}
FOLDER = Path(__file__).parent
STATIC = FOLDER / "static"
_UNITS = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
# They would turn the text after a headline around.
_DIRECTION_MARKS = re.compile("[\x00-\x08\u202a-\u202e\u2066-\u2069]")
_LATIN = re.compile("[\x00-\u036f\u1e00-\u1eff\u2000-\u206f]*")  # with accents and punctuation
_MOST_WORDS_OF_A_NAME = 2


class Words:
    """`t("outlets", n=3)`. Each entry in words/ is [English, Korean, Chinese].

    In English, "one|many" is chosen by n.
    """

    def __init__(self, language: str) -> None:
        self.language = language
        self._place = list(LANGUAGES).index(language)

    def __call__(self, key: str, **values: Any) -> str:
        return self._pattern(key, values.get("n")).format(**values)

    def html(self, key: str, **values: Any) -> Markup:
        """For values that are markup themselves. The others are escaped."""
        plain = {name: _without_direction_marks(value) for name, value in values.items()}
        return Markup.escape(self._pattern(key, values.get("n"))).format(**plain)

    def duration(self, seconds: float) -> str:
        """In the largest unit that fits, and at least a minute."""
        unit = next((name for name, length in _UNITS.items() if seconds >= length), "minutes")
        return self(unit, n=max(int(seconds // _UNITS[unit]), 1))

    def hours(self, seconds: float) -> str:
        """To a hundredth, as a formula's explanation has them."""
        hours = round(max(seconds, 0.0) / _UNITS["hours"], 2)
        return self("hours", n=int(hours) if hours.is_integer() else hours)

    def age(self, seconds: float) -> str:
        if seconds < _UNITS["minutes"]:
            return self("just_now")
        return self("ago", duration=self.duration(seconds))

    def date(self, day: date, *, year: bool = True) -> str:
        return self(
            "date_with_year" if year else "date",
            year=day.year,
            month=day.month,
            month_name=_MONTHS[day.month - 1],
            day=day.day,
        )

    def moment(self, time: datetime, zone: tzinfo | None = None, *, year: bool = True) -> str:
        """In a zone, or else the machine's. A date with no time is the same day in every zone."""
        if is_date_only(time):
            return self.date(time, year=year)
        local = time.astimezone(zone)
        return self("date_and_time", date=self.date(local, year=year), time=f"{local:%H:%M}")

    def _pattern(self, key: str, count: object) -> str:
        one, _, many = _words()[key][self._place].partition("|")
        return many if many and count != 1 else one


def render(template: Path, language: str, /, **context: Any) -> str:
    """A template may use any in the folder templates/ that it is in, and any in this package's."""
    folder = next(parent for parent in template.parents if parent.name == "templates")
    name = template.relative_to(folder).as_posix()
    return _environment(folder).get_template(name).render(t=Words(language), **context)


def cut(text: str, most: int) -> str:
    """To so many characters, and not at a space: Chinese may have only one, near its start."""
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


@cache
def _words() -> dict[str, list[str]]:
    files = sorted((FOLDER / "words").glob("*.toml"))
    return tomllib.loads("\n".join(file.read_text("utf-8") for file in files))  # a key is in one


@cache
def _language_names() -> dict[str, str]:
    return tomllib.loads((FOLDER / "languages.toml").read_text("utf-8"))


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, FOLDER / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_without_direction_marks,
    )
    environment.tests.update(web=is_web, date_only=is_date_only)
    environment.filters.update(
        cut=cut,
        lang=_lang,
        language_name=_language_name,
        readable=readable,
        number="{:,}".format,
        segment=lambda text: quote(text, safe=""),
    )
    return environment


def _without_direction_marks(value: object) -> object:
    """Markup that a macro has made is left as it is."""
    is_text = type(value) in (str, Plain)
    return _DIRECTION_MARKS.sub("", str(value)) if is_text else value


def _lang(text: str) -> str:
    """For the lang attribute, by which browsers break lines and choose Han glyphs."""
    return _lang_of_start(text[:120])


@lru_cache(maxsize=4096)
def _lang_of_start(start: str) -> str:
    if len(start.split()) <= _MOST_WORDS_OF_A_NAME and _LATIN.fullmatch(start):
        return "und"  # the detector's guess at so little is mostly wrong
    return language_of(start).replace("other", "und")


def _language_name(code: str) -> str:
    """In that language, which is the one that its readers look for."""
    return _language_names().get(code, code)
