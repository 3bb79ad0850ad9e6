"""A grouping as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, tzinfo
from pathlib import Path

from storyfold.model import Story, Storyline, is_date_only
from storyfold.rendering.templating import LANGUAGES, STATIC, Words, render
from storyfold.report import statistics
from storyfold.report.listing import headline_of, script_data, story_entries
from storyfold.report.review import weakest_copies, weakest_members
from storyfold.report.shared_events import shared_events_of
from storyfold.report.timeline import timeline_of
from storyfold.stories.summary.precedence import Reason

_FOLDER = Path(__file__).parent
_STYLES = [STATIC / "style.css", _FOLDER / "static/report.css", _FOLDER / "static/print.css"]
_SCRIPTS = [_FOLDER / "static" / name for name in ("search.js", "drawing.js", "report.js")]
_STORY_LINKS = _FOLDER / "static/story_links.js"
_POLICY = "default-src 'none'; img-src data:; base-uri 'none'"
_STORIES_WITHOUT_SCRIPT = 200
_ARTICLES_WITHOUT_SCRIPT = 20  # of each of those stories
_STORIES_IN_PRINT = 20
_PANEL_ROWS = 12  # in each table of figures, and each list to review
_LANGUAGE_SAMPLE = 200  # the first stories, which choose the report's language


def report_of(
    name: str,
    stories: Sequence[Story],
    listed: Sequence[Story],
    language: str | None,
    storylines: Sequence[Storyline] | None = None,
    unlisted_counterparts: Sequence[Story] | None = None,
) -> str:
    """Write the report.

    Args:
        name: Its heading.
        stories: All stories. The figures count them, and the filter searches them.
        listed: Those that are shown while nothing is searched for.
        language: Of its words; else that of most articles.
        storylines: Of those stories, if it is to have a timeline.
        unlisted_counterparts: If it is to show the events in several languages, those of their
            stories that are not among `stories`.
    """
    words = Words(language or _commonest_language(stories))
    zone = _zone_of(stories)
    listed_ids = {story.id for story in listed}
    unlisted = [story for story in stories if story.id not in listed_ids]
    entries = story_entries([*listed, *unlisted], words, zone)
    listed_entries = entries[: len(listed)]
    timeline = None if storylines is None else timeline_of(storylines, words, zone)
    shared_events = None
    if unlisted_counterparts is not None:
        shared_events = shared_events_of(stories, unlisted_counterparts, words, zone)
    styles = list(_STYLES)
    if timeline:
        styles.append(_FOLDER / "static/timeline.css")
    if shared_events:
        styles.append(_FOLDER / "static/shared_events.css")
    style = _joined(styles)
    script = _joined([*_SCRIPTS, _STORY_LINKS] if timeline or shared_events else _SCRIPTS)
    return render(
        _FOLDER / "templates/report.html",
        words.language,
        name=name,
        style=style,
        script=script,
        policy=f"{_POLICY}; style-src '{_policy_hash(style)}'; script-src '{_policy_hash(script)}'",
        zone=zone,
        timeline=timeline,
        shared_events=shared_events,
        data=script_data(entries, len(listed), words),
        first_stories=listed_entries[:_STORIES_WITHOUT_SCRIPT],
        most_articles=_ARTICLES_WITHOUT_SCRIPT,
        printed_stories=listed_entries[:_STORIES_IN_PRINT],
        unlisted=len(unlisted),
        most_rows=_PANEL_ROWS,
        totals=statistics.totals(stories),
        over_time=statistics.over_time(stories, zone),
        sizes=statistics.sizes(stories),
        outlets=statistics.outlets(stories),
        story_reasons=statistics.story_reasons(stories),
        reprints=statistics.reprints(stories),
        credited_reprints=dict(statistics.reprints(stories, known_by=[Reason.CREDIT])),
        reprint_reasons=statistics.reprint_reasons(stories),
        weak_members=weakest_members(stories, _PANEL_ROWS),
        weak_copies=weakest_copies(stories, _PANEL_ROWS),
        headline_of=headline_of,
    )


def _commonest_language(stories: Sequence[Story]) -> str:
    """Choose among the languages that the report is translated into."""
    counts: Counter[str] = Counter()
    for story in stories[:_LANGUAGE_SAMPLE]:
        counts[story.language] += story.size
    return max(LANGUAGES, key=lambda language: counts[language])


def _zone_of(stories: Sequence[Story]) -> tzinfo:
    """That of the first article with a time of day. The machine's would change the bytes."""
    for story in stories:
        for member in story.members:
            if member.published and not is_date_only(member.published):
                return member.published.tzinfo or UTC
    return UTC


def _joined(files: Sequence[Path]) -> str:
    return "\n".join(file.read_text("utf-8") for file in files)


def _policy_hash(text: str) -> str:
    """How a Content-Security-Policy names an inline style or script that it allows."""
    digest = hashlib.sha256(text.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"
