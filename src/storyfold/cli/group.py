"""The command for the main job."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any, Literal

from typer import Option

from storyfold.batch.columns import COLUMNS
from storyfold.cli import options, terminal
from storyfold.cli.board_options import Formula
from storyfold.cli.cluster import Spread, show_outcome
from storyfold.cli.options import Reading, bundled
from storyfold.cli.showing import report, say_where, show_stories


def _titles(help_: str, default: str) -> Any:
    return Option(help=help_, show_default=default, rich_help_panel="The title-merging recipe")


@dataclass(frozen=True)
class Recipe:
    method: Annotated[
        str, _titles("titles runs the recipe instead of comparing terms.", "terms")
    ] = "terms"
    body_threshold: Annotated[float | None, _titles("The Jaccard similarity of copies.", "0.8")] = (
        None
    )
    title_threshold: Annotated[
        float | None, _titles("That of titles, in the first round.", "0.4")
    ] = None
    shingle_size: Annotated[int | None, _titles("Characters to a shingle.", "10")] = None
    rounds: Annotated[int | None, _titles("The most rounds of merging.", "5")] = None


@bundled(reading=Reading, recipe=Recipe, formula=Formula, spread=Spread)
def group(
    files: options.Files,
    recipe: Recipe,
    formula: Formula,
    spread: Spread,
    reading: Reading,
    output: options.Outputs = None,
    min_size: Annotated[
        int, Option(min=1, help="List only stories with this many articles. Tables keep every row.")
    ] = 1,
    count: options.Count = 10,
    sort: Annotated[
        str,
        Option(
            metavar="size|outlets|heat",
            help="The order of the stories. Heat is taken at the file's own latest time.",
        ),
    ] = "size",
    votes_column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=WEIGHT",
            help="Count this column, such as likes, as votes for heat. May be repeated.",
        ),
    ] = None,
    heat_window: Annotated[
        Any, options.span("window: how long a vote counts.", "24h", "Heat")
    ] = None,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.WINDOW,
    report_language: Annotated[
        Literal["en", "ko", "zh"] | None,
        Option(help="Of an .html report; else that of most headlines."),
    ] = None,
    verbatim: options.Verbatim = False,
) -> None:
    """Fold copies and group articles into stories.

    -o out.csv gets every row with its story and its original; -o out.json gets the stories;
    -o out.xlsx gets both; -o report.html is a report to send. Also .tsv, .jsonl, .parquet and .gz.
    """
    from storyfold.batch.documents import story_output
    from storyfold.batch.group import placer, settings_of
    from storyfold.batch.heat import Order, row_votes
    from storyfold.batch.result import Grouping, added_columns
    from storyfold.files.writing import check_targets, is_standard, write_all
    from storyfold.rank.settings import BoardSettings

    targets, place = output or [], placer(settings=settings_of(tightness, window), **asdict(recipe))
    if spread:
        foreign = {
            "method": recipe != Recipe(),
            "sort": sort != "size",
            "votes_column": votes_column,
            "min_size": min_size > 1,
        }
        assignment = spread.assignment(files, targets, reading, **foreign)
        from storyfold.distributed.jobs import run_group

        show_outcome(reading, partial(run_group, assignment, settings_of(tightness, window)))
        return
    heat = BoardSettings().changed(formula.options() | {"window": heat_window})
    check_targets(targets, files, report=True)
    with terminal.working():
        sheet = reading.articles(files, COLUMNS)
        order = Order(
            sort, heat, row_votes(sheet, options.weights_of("--votes-column", votes_column))
        )
        result = Grouping(None, sheet, place(sheet.articles), order)
        listed = [story for story in result.stories if story.size >= min_size]
        added = added_columns(result)
        table = sheet.table.extended(added)
        name = ", ".join(path.name for path in files[:3]) + ", …" * (len(files) > 3)
        page = partial(report, name, result.stories, listed, report_language)
        write_all(targets, story_output(table, lambda: listed, verbatim, page))
    copies = sum(original is not None for original in added["duplicate_of"])
    terminal.note(
        f"{len(table.rows):,} articles, {copies:,} copies, {len(result.stories):,} stories."
    )
    if not any(map(is_standard, targets)):
        show_stories(listed[:count], heat=sort == "heat")
    say_where(targets)
