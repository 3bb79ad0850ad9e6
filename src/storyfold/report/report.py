"""A grouping as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from storyfold.model import Story
from storyfold.rendering.templating import LANGUAGES, STATIC, render
from storyfold.report import statistics
from storyfold.report.review import weakest_copies, weakest_members
from storyfold.stories.summary import folded
from storyfold.stories.summary.cards import card_of

_POLICY = "default-src 'none'; img-src data:; base-uri 'none'"
_MOST_STORIES = 1000  # that are listed
_MOST_FAMILIES = 12  # listed of each story
_PANEL_ROWS = 12  # in each table of figures, and each list to review
_LANGUAGE_SAMPLE = 200  # the first stories, which choose the report's language


def report_of(
    name: str, stories: Sequence[Story], listed: Sequence[Story], language: str | None
) -> str:
    """The figures are of all `stories`. Unless a language is given, it is that of most stories."""
    style = (STATIC / "style.css").read_text("utf-8") + _own_file("report.css")
    script = _own_file("report.js")
    zone = next((story.first.tzinfo for story in stories if story.first), None)
    return render(
        Path(__file__).with_name("report.html"),
        language or _commonest_language(stories),
        name=name,
        style=style,
        script=script,
        policy=f"{_POLICY}; style-src '{_policy_hash(style)}'; script-src '{_policy_hash(script)}'",
        zone=zone,
        totals=statistics.totals(stories),
        over_time=statistics.over_time(stories, zone),
        sizes=statistics.sizes(stories),
        outlets=statistics.outlets(stories)[:_PANEL_ROWS],
        reprints=statistics.reprints(stories)[:_PANEL_ROWS],
        shown=[(card_of(story), folded(story.members)) for story in listed[:_MOST_STORIES]],
        most_families=_MOST_FAMILIES,
        weak_members=weakest_members(stories, _PANEL_ROWS),
        weak_copies=weakest_copies(stories, _PANEL_ROWS),
    )


def _commonest_language(stories: Sequence[Story]) -> str:
    """Choose among the languages that the report is translated into."""
    counts = Counter(story.language for story in stories[:_LANGUAGE_SAMPLE])
    return max(LANGUAGES, key=lambda language: counts[language])


def _own_file(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _policy_hash(text: str) -> str:
    """How a Content-Security-Policy names an inline style or script that it allows."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"
