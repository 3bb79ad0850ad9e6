"""A grouping as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from storyfold.model import Story
from storyfold.rendering.templating import FOLDER, LANGUAGES, render
from storyfold.report import statistics
from storyfold.report.review import weakest_copies, weakest_members
from storyfold.stories.summary import folded
from storyfold.stories.summary.cards import card_of

_POLICY = "default-src 'none'; img-src data:; base-uri 'none'"
MOST_STORIES, MOST_REPORTS = 1000, 12  # listed, and listed of each


def report_of(
    name: str, stories: Sequence[Story], listed: Sequence[Story], language: str | None
) -> str:
    """The figures are of all `stories`. Unless a language is given, it is that of most stories."""
    spoken = Counter(story.language for story in stories[:200])
    language = language or max(LANGUAGES, key=spoken.__getitem__)
    style, script = (
        (FOLDER / "static" / part).read_text("utf-8") for part in ("style.css", "report.js")
    )
    zone = next((story.first.tzinfo for story in stories if story.first), None)
    return render(
        Path(__file__).with_name("report.html"),
        language,
        name=name,
        style=style,
        script=script,
        policy=f"{_POLICY}; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
        zone=zone,
        totals=statistics.totals(stories),
        over_time=statistics.over_time(stories, zone),
        sizes=statistics.sizes(stories),
        outlets=statistics.outlets(stories)[:12],
        reprints=statistics.reprints(stories)[:12],
        shown=[(card_of(story), folded(story.members)) for story in listed[:MOST_STORIES]],
        most_reports=MOST_REPORTS,
        weak_members=weakest_members(stories, 12),
        weak_copies=weakest_copies(stories, 12),
    )


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
