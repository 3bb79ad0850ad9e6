"""How commands show stories, and say what they wrote."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from storyfold.cli import terminal
from storyfold.model import Story


def report(
    name: str, stories: Sequence[Story], listed: Sequence[Story], language: str | None
) -> str:
    from storyfold.report.report import report_of

    return report_of(name, stories, listed, language)


def show_stories(stories: Sequence[Story], *, heat: bool) -> None:
    columns: dict[str, list[Any]] = {
        "story": [story.id for story in stories],
        "heat": [story.heat for story in stories if heat],
        "articles": [story.size for story in stories],
        "outlets": [len(story.outlets) for story in stories],
        "first": [story.first.date() if story.first else "" for story in stories],
        "title": [story.title for story in stories],
    }
    if shown := {
        name: cells for name, cells in columns.items() if any(cells) or (cells and name == "heat")
    }:
        terminal.show_table(list(shown), zip(*shown.values(), strict=True))


def say_where(targets: Sequence[Path]) -> None:
    from storyfold.files.writing import is_standard

    if files := [str(target) for target in targets if not is_standard(target)]:
        terminal.note(f"Wrote {', '.join(files)}.")
    elif not targets:
        terminal.note("Nothing was written. Add -o out.csv to keep the result.")
