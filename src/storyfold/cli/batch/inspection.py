"""The commands that look into a grouping: explain and evaluate."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.reading_options import ArticleReadingOptions
from storyfold.plurals import counted
from storyfold.tables.result_columns import STORY_ID_COLUMN, STORYLINE_ID_COLUMN

if TYPE_CHECKING:
    from storyfold.batch.inspection.evaluate import Evaluation, MixedGroup

_MOST_PARTS_SHOWN = 3  # of one merge or split


@bundled(reading=ArticleReadingOptions)
def explain(
    files: options.Files,
    first: Annotated[str, Argument(help="One row's id, or else its number.", metavar="ROW")],
    second: Annotated[str, Argument(help="Another's.", metavar="ROW")],
    reading: ArticleReadingOptions,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.DEFAULT_WINDOW,
) -> None:
    """Say why two rows are, or are not, copies, one story or one storyline."""
    from storyfold.batch.inspection.explain import explained
    from storyfold.batch.options import group_options

    chosen = group_options(tightness=tightness, window=window)
    with terminal.working():
        article_table = reading.articles(files)
        findings = explained(article_table.articles, first, second, chosen.settings)
    width = max(len(finding.label) for finding in findings)
    for finding in findings:
        terminal.say(f"{finding.label:{width}}  {finding.text}")


@bundled(reading=ArticleReadingOptions)
def evaluate(
    files: options.Files,
    reading: ArticleReadingOptions,
    label_column: Annotated[
        str,
        Option(metavar="NAME", help="The column of true stories. Rows without one are left out."),
    ] = "label",
    story_column: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"The grouping to score: by default {STORY_ID_COLUMN}, or else a fresh one.",
        ),
    ] = None,
    storylines: Annotated[
        bool,
        Option(
            "--storylines",
            help=f"The labels are true storylines: score {STORYLINE_ID_COLUMN}, or else fresh ones.",
        ),
    ] = False,
    count: options.Count = 5,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.DEFAULT_WINDOW,
) -> None:
    """Score a grouping against labels, and show its worst merges and splits."""
    from storyfold.batch.inspection.evaluate import (
        evaluated,
        fresh_story_ids,
        labels_in,
        saved_story_column,
        saved_story_ids,
    )
    from storyfold.batch.options import group_options

    chosen = group_options(tightness=tightness, window=window, storylines=storylines)
    with terminal.working():
        article_table = reading.articles(files)
        labels = labels_in(article_table, label_column)
        saved_column = saved_story_column(article_table, story_column, labels, chosen)
        if saved_column is None:
            story_ids = fresh_story_ids(article_table, chosen)
        else:
            terminal.note(f'Scoring the column "{saved_column}".')
            story_ids = saved_story_ids(article_table, saved_column)
    evaluation = evaluated(article_table, labels, story_ids)
    _show_scores(evaluation, storylines=storylines)
    for story in evaluation.merges[:count]:
        _show_mixed_group("Merged in storyline" if storylines else "Merged in story", story)
    for label in evaluation.splits[:count]:
        _show_mixed_group("Split: label", label)


def _show_scores(evaluation: "Evaluation", *, storylines: bool) -> None:
    scores = evaluation.scores
    rows = counted(evaluation.row_count, "labelled row")
    found = evaluation.story_count
    groups = counted(found, "storyline") if storylines else counted(found, "story", "stories")
    terminal.say(f"{rows}, {counted(evaluation.label_count, 'label')}, {groups}")
    for name, agreement in (("B-cubed", scores.bcubed), ("Pairwise", scores.pairwise)):
        terminal.say(
            f"{name:9} F1 {agreement.f1:.3f}  precision {agreement.precision:.3f}  "
            f"recall {agreement.recall:.3f}"
        )
    terminal.say(f"NMI       {scores.nmi:.3f}")
    terminal.say(f"ARI       {scores.ari:.3f}")


def _show_mixed_group(heading: str, group: "MixedGroup") -> None:
    from storyfold.batch.inspection.explain import caption_of

    terminal.say()
    terminal.say(f"{heading} {group.name}, {len(group.parts):,} parts")
    for part in group.parts[:_MOST_PARTS_SHOWN]:
        example = f"{part.example.id}: {caption_of(part.example)}"
        terminal.say(f"{len(part.articles):7,} in {part.name}, such as {example}")
