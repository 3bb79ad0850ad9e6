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
from storyfold.text.news import readable

LANGUAGES = {"en": "English", "ko": "한국어", "zh": "中文"}
FOLDER = Path(__file__).parent
_AGES = ((365 * 86400, "years_ago"), (86400, "days_ago"), (3600, "hours_ago"), (60, "minutes_ago"))
# They would turn the text after a headline around.
_TURNING = re.compile("[\x00-\x08\u202a-\u202e\u2066-\u2069]")


class Words:
    """`t("outlets", n=3)`. In English, "one|many" is chosen by n."""

    def __init__(self, language: str) -> None:
        self.language, self._place = language, list(LANGUAGES).index(language)

    def __call__(self, key: str, **values: Any) -> str:
        one, _, many = _words()[key][self._place].partition("|")
        return (many if many and values.get("n") != 1 else one).format(**values)

    def age(self, seconds: float) -> str:
        unit, key = next((pair for pair in _AGES if seconds >= pair[0]), (1, "just_now"))
        return self(key, n=int(seconds // unit))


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
        finalize=lambda value: _TURNING.sub("", value) if type(value) in (str, Plain) else value,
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


def _lang(text: str) -> str:
    """For the lang attribute, by which browsers break lines and choose Han glyphs."""
    return language_of(text[:120]).replace("other", "und")


def _language_name(code: str) -> str:
    """In that language, which is the one that its readers look for."""
    return _language_names().get(code, code)


def _clock(time: datetime | float, zone: tzinfo | None = None, form: str = "%Y-%m-%d %H:%M") -> str:
    """In the given zone, or else the server's."""
    return (
        datetime.fromtimestamp(time.timestamp() if isinstance(time, datetime) else time, zone)
        .astimezone(zone)
        .strftime(form)
    )
