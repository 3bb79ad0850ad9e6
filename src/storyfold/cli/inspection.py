"""The commands that look into a grouping: explain and evaluate."""

from typing import Annotated

from typer import Argument, Option

from storyfold.cli import options, terminal
from storyfold.cli.options import Reading, bundled
from storyfold.errors import InputError


@bundled(reading=Reading)
def explain(
    files: options.Files,
    first: Annotated[str, Argument(help="One row's id, or else its number.", metavar="ROW")],
    second: Annotated[str, Argument(help="Another's.", metavar="ROW")],
    reading: Reading,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.WINDOW,
) -> None:
    """Say why two rows are, or are not, copies or one story."""
    from storyfold.batch.explain import explained
    from storyfold.batch.group import settings_of

    settings = settings_of(tightness, window)
    with terminal.working():
        findings = explained(reading.articles(files).articles, first, second, settings)
    width = max(len(label) for label, _ in findings)
    for label, finding in findings:
        terminal.say(f"{label:{width}}  {finding}")


@bundled(reading=Reading)
def evaluate(
    files: options.Files,
    reading: Reading,
    label_column: Annotated[
        str,
        Option(metavar="NAME", help="The column of true stories. Rows without one are left out."),
    ] = "label",
    story_column: Annotated[
        str | None,
        Option(
            metavar="NAME", help="The grouping to score: by default story_id, or else a fresh one."
        ),
    ] = None,
    count: options.Count = 5,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.WINDOW,
) -> None:
    """Score a grouping against labels, and show its worst merges and splits."""
    from storyfold.batch.evaluate import scored, worst
    from storyfold.batch.group import placer, settings_of
    from storyfold.batch.result import Grouping
    from storyfold.stories.settings import GroupingSettings
    from storyfold.tables.columns import column_named

    settings = settings_of(tightness, window)
    with terminal.working():
        sheet = reading.articles(files)
        table, articles = sheet.table, sheet.articles
        labels = table.texts(column_named(table, label_column, "--label-column"))
        if story_column or ("story_id" in table.columns and settings == GroupingSettings()):
            column = column_named(table, story_column or "story_id", "--story-column")
            terminal.note(f'Scoring the column "{column}".')
            found = [cell or a.id for cell, a in zip(table.texts(column), articles, strict=True)]
        else:
            found = Grouping(None, sheet, placer("terms", settings)(articles)).story_ids
    if not (rows := [row for row, label in enumerate(labels) if label.strip()]):
        raise InputError(
            f'{table.name}: "{label_column}" is empty. Name another with --label-column.'
        )
    labels, found = [labels[row] for row in rows], [found[row] for row in rows]
    scores = scored(labels, found)
    terminal.say(
        f"{len(rows):,} labelled rows, {len(set(labels)):,} labels, {len(set(found)):,} stories"
    )
    for name, each in (("B-cubed", scores.bcubed), ("Pairwise", scores.pairwise)):
        terminal.say(
            f"{name:9} F1 {each.f1:.3f}  precision {each.precision:.3f}  recall {each.recall:.3f}"
        )
    terminal.say(f"NMI       {scores.nmi:.3f}")
    terminal.say(f"ARI       {scores.ari:.3f}")
    for heading, groups, kinds in (
        ("Merged in story", found, labels),
        ("Split: label", labels, found),
    ):
        for fault in worst(groups, kinds)[:count]:
            terminal.say()
            terminal.say(f"{heading} {fault.group}, {len(fault.parts):,} parts")
            for part in fault.parts[:3]:
                article = articles[rows[part[len(part) // 2]]]
                title = article.title or article.body[:80]
                terminal.say(f"{len(part):7,} in {kinds[part[0]]}, such as {article.id}: {title}")
