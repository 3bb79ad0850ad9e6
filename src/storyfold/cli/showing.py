"""How commands show stories, and say what they wrote."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from storyfold.cli import terminal
from storyfold.model import Story

_MOST_COUNTERPARTS = 3  # that are named


def show_stories(stories: Sequence[Story], *, heat: bool, passages: Sequence[str] = ()) -> None:
    """Print a line for each story, and any passage under it. A column that all lack is left out."""
    if not stories:
        return
    columns: dict[str, list[object]] = {"story": [story.id for story in stories]}
    if heat:
        columns["heat"] = [story.heat for story in stories]
    columns["articles"] = [story.size for story in stories]
    if any(story.outlets for story in stories):
        columns["outlets"] = [len(story.outlets) for story in stories]
    if any(story.first for story in stories):
        columns["first"] = [story.first.date() if story.first else "" for story in stories]
    if any(story.counterparts for story in stories):
        columns["counterparts"] = [_listed(story.counterparts) for story in stories]
    if any(story.title for story in stories):
        columns["title"] = [story.title for story in stories]
    rows: list[Sequence[object]] = []
    for row, passage in zip_longest(zip(*columns.values(), strict=True), passages):
        rows.append(row)
        if passage:
            rows.append([""] * (len(row) - 1) + [f"  {passage}"])
    terminal.show_table(list(columns), rows)


def _listed(ids: Sequence[str]) -> str:
    if len(ids) <= _MOST_COUNTERPARTS:
        return " ".join(ids)
    named = ids[: _MOST_COUNTERPARTS - 1]
    return f"{' '.join(named)} +{len(ids) - len(named)}"


def note_written(targets: Sequence[Path]) -> None:
    """Name the files that were written, or say how to get one."""
    from storyfold.files.output import is_standard_output

    files = [str(target) for target in targets if not is_standard_output(target)]
    if files:
        terminal.note(f"Wrote {', '.join(files)}.")
    elif not targets:
        terminal.note("Nothing was written. Add -o out.csv to keep the result.")
