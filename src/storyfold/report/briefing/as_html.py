"""A briefing as a page that mail programs can show: inline styles, and nothing to fetch or run."""

from pathlib import Path

from storyfold.rendering.templating import render
from storyfold.report.briefing.outline import Outline

_TEMPLATE = Path(__file__).parent / "templates/briefing.html"


def as_html(outline: Outline) -> str:
    return render(_TEMPLATE, outline.words.language, outline=outline)
