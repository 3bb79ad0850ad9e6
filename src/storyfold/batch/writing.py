"""The last step: a table and its stories go to files, in the shape that each ending asks for."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from storyfold.batch.documents import StoryDocument, story_documents, story_table, storyline_table
from storyfold.files.output import Output
from storyfold.files.writing import write_all
from storyfold.model import Story, Storyline
from storyfold.tables.table import Table


def write_stories(
    targets: Sequence[Path],
    table: Table,
    load_stories: Callable[[], Sequence[Story]],
    *,
    load_storylines: Callable[[], Sequence[Storyline]] | None = None,
    counterparts: bool = False,
    load_unlisted_counterparts: Callable[[], Sequence[Story]] = lambda: (),
    report_name: str,
    report_language: str | None = None,
    min_size: int = 1,
    verbatim: bool = False,
) -> None:
    """Write a result to every target.

    Args:
        targets: Files that `check_targets` has let through. A .json gets the stories, an .xlsx the
            table and the stories, an .html the report, and any other the table.
        table: Every row, with its story's columns.
        load_stories: Gives all the stories. It is called at most once, and only if a target needs
            them.
        load_storylines: Likewise gives the storylines that hold those stories, if they are wanted.
        counterparts: Whether the stories' counterparts are wanted.
        load_unlisted_counterparts: Gives those of them that are not among the stories.
        report_name: The report's heading.
        report_language: The report's language; else that of most articles.
        min_size: Smaller stories and storylines are not listed, though the report's figures count
            them, and a storyline keeps its smaller stories.
        verbatim: In CSV, leave cells that start like a formula as they are.
    """
    all_stories = cache(load_stories)

    def listed() -> list[Story]:
        return stories_of_at_least(min_size, all_stories())

    @cache
    def storylines() -> list[Storyline] | None:
        if load_storylines is None:
            return None
        return [storyline for storyline in load_storylines() if storyline.size >= min_size]

    def documents() -> list[StoryDocument]:
        return story_documents(listed(), storylines(), counterparts=counterparts)

    def sheets() -> dict[str, Table]:
        tables = {"stories": story_table(listed(), storylines(), counterparts=counterparts)}
        if (listed_storylines := storylines()) is not None:
            tables["storylines"] = storyline_table(listed_storylines)
        return tables

    def report() -> str:
        from storyfold.report.report import report_of  # a CSV does not need its templates

        unlisted = load_unlisted_counterparts() if counterparts else None
        return report_of(
            report_name, all_stories(), listed(), report_language, storylines(), unlisted
        )

    output = Output(table, document=documents, verbatim=verbatim, sheets=sheets, page=report)
    write_all(targets, output)


def stories_of_at_least(size: int, stories: Sequence[Story]) -> list[Story]:
    return [story for story in stories if story.size >= size]
