"""The templates, which the pages and the report share, and their words in three languages."""

import re
import tomllib
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from storyfold.feeds.addresses import is_web
from storyfold.text.languages.detection import language_of
from storyfold.text.markup.plain import Plain
from storyfold.text.readable import readable

LANGUAGES = {"en": "English", "ko": "한국어", "zh": "中文"}
FOLDER = Path(__file__).parent
STATIC = FOLDER / "static"
_AGE_UNITS = {"years_ago": 365 * 86400, "days_ago": 86400, "hours_ago": 3600, "minutes_ago": 60}
# They would turn the text after a headline around.
_DIRECTION_MARKS = re.compile("[\x00-\x08\u202a-\u202e\u2066-\u2069]")


class Words:
    """`t("outlets", n=3)`. In English, "one|many" is chosen by n."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._place = list(LANGUAGES).index(language)

    def __call__(self, key: str, **values: Any) -> str:
        one, _, many = _words()[key][self._place].partition("|")
        is_many = many and values.get("n") != 1
        return (many if is_many else one).format(**values)

    def age(self, seconds: float) -> str:
        for key, unit in _AGE_UNITS.items():
            if seconds >= unit:
                return self(key, n=int(seconds // unit))
        return self("just_now")


def render(template: Path, language: str, /, **context: Any) -> str:
    """A template may use those beside it, and those in this package's templates/."""
    environment = _environment(template.parent)
    return environment.get_template(template.name).render(t=Words(language), **context)


@cache
def _words() -> dict[str, list[str]]:
    return tomllib.loads((FOLDER / "words.toml").read_text("utf-8"))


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
    environment.tests["web"] = is_web
    environment.filters.update(
        lang=_lang,
        language_name=_language_name,
        readable=readable,
        clock=_clock,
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
    return language_of(text[:120]).replace("other", "und")


def _language_name(code: str) -> str:
    """In that language, which is the one that its readers look for."""
    return _language_names().get(code, code)


def _clock(time: datetime | float, zone: tzinfo | None = None, form: str = "%Y-%m-%d %H:%M") -> str:
    """In the given zone, or else the server's."""
    seconds = time.timestamp() if isinstance(time, datetime) else time
    return datetime.fromtimestamp(seconds, zone).astimezone(zone).strftime(form)
