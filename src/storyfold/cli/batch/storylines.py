"""What `group --storylines` tells of them in the terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from storyfold.cli import terminal
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.batch.steps.storylines import StorylineOutline


def note_storylines(storylines: Sequence["StorylineOutline"]) -> None:
    """Count those of several stories."""
    sizes = [len(storyline.stories) for storyline in storylines if len(storyline.stories) > 1]
    if sizes:
        subject = counted(len(sizes), "storyline joins", "storylines join")
        terminal.note(f"{subject} {sum(sizes):,} stories.")
    else:
        terminal.note("No storyline joins several stories.")


def show_storylines(storylines: Sequence["StorylineOutline"], *, count: int, min_size: int) -> None:
    """Print a line for each of the first that have several stories."""
    shown = [each for each in storylines if len(each.stories) > 1 and each.size >= min_size][:count]
    if not shown:
        return
    columns: dict[str, list[object]] = {
        "storyline": [each.id for each in shown],
        "stories": [len(each.stories) for each in shown],
        "articles": [each.size for each in shown],
    }
    if any(each.first for each in shown):
        columns["first"] = [each.first.date() if each.first else "" for each in shown]
        columns["last"] = [each.last.date() if each.last else "" for each in shown]
    columns["title"] = [each.title for each in shown]
    terminal.say()
    terminal.show_table(list(columns), zip(*columns.values(), strict=True))
