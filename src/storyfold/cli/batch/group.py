"""The command for the main job."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.batch.cluster import ClusterOptions, show_summary
from storyfold.cli.batch.storylines import note_storylines, show_storylines
from storyfold.cli.boards.options import FormulaOptions
from storyfold.cli.bundling import bundled
from storyfold.cli.models import ModelOptions
from storyfold.cli.reading_options import ArticleReadingOptions
from storyfold.cli.showing import note_written, show_stories
from storyfold.plurals import counted
from storyfold.tables.result_columns import (
    COLUMNS,
    COUNTERPART_COLUMN,
    MATCHED_COLUMN,
    STORYLINE_COLUMNS,
    counterpart_group,
)

if TYPE_CHECKING:
    from storyfold.batch.options import GroupOptions
    from storyfold.batch.pipeline import GroupedArticles
    from storyfold.distributed.jobs import JobRequest
    from storyfold.stories.settings import GroupingSettings
    from storyfold.tables.articles import ArticleTable

_MOST_FILES_NAMED = 3  # in the report's heading


def _recipe_option(help_: str, default: str) -> Any:
    return Option(help=help_, show_default=default, rich_help_panel="The title-merging recipe")


@dataclass(frozen=True)
class RecipeOptions:
    """The flags that choose the title-merging recipe and tune it."""

    method: Annotated[
        str, _recipe_option("titles runs the recipe instead of comparing terms.", "terms")
    ] = "terms"
    body_threshold: Annotated[
        float | None, _recipe_option("The Jaccard similarity of copies.", "0.8")
    ] = None
    title_threshold: Annotated[
        float | None, _recipe_option("That of titles, in the first round.", "0.4")
    ] = None
    shingle_size: Annotated[int | None, _recipe_option("Characters to a shingle.", "10")] = None
    rounds: Annotated[int | None, _recipe_option("The most rounds of merging.", "5")] = None


@bundled(
    reading=ArticleReadingOptions,
    linking=ModelOptions,
    recipe=RecipeOptions,
    formula=FormulaOptions,
    cluster=ClusterOptions,
)
def group(
    files: options.Files,
    linking: ModelOptions,
    recipe: RecipeOptions,
    formula: FormulaOptions,
    cluster: ClusterOptions,
    reading: ArticleReadingOptions,
    output: options.Outputs = None,
    storylines: Annotated[
        bool,
        Option(
            "--storylines",
            help="Also join the stories about one running matter. Tables get storyline_id and "
            "storyline_title, an .xlsx a sheet, and the report a timeline.",
        ),
    ] = False,
    min_size: Annotated[
        int, Option(min=1, help="List only stories with this many articles. Tables keep every row.")
    ] = 1,
    match: Annotated[
        str | None,
        Option(
            metavar="QUERY",
            help="List only stories that a query finds. Tables keep every row, and get a column "
            '"matched".',
        ),
    ] = None,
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
        Any, options.duration_option("window: how long a vote counts.", "24h", "Heat")
    ] = None,
    tightness: options.Tightness = 1.0,
    window: options.Window = options.DEFAULT_WINDOW,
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
    from storyfold.batch.options import group_options
    from storyfold.batch.pipeline import group_articles
    from storyfold.batch.writing import stories_of_at_least, write_stories
    from storyfold.files.output import is_standard_output
    from storyfold.files.writing import check_targets
    from storyfold.query.parsing import parse

    targets = output or []
    encoder = linking.encoder()
    if cluster.is_wanted:
        settings = group_options(tightness=tightness, window=window, **asdict(recipe)).settings
        one_machine_flags = {
            "--method": recipe != RecipeOptions(),
            "--sort": sort != "size",
            "--votes-column": bool(votes_column),
            "--heat-window": heat_window is not None,
            **{options.flag_of(name): value is not None for name, value in asdict(formula).items()},
            "--min-size": min_size > 1,
            "--match": match is not None,
            "--storylines": storylines,
            "--model": encoder is not None,
        }
        request = cluster.job_request(files, targets, reading, one_machine_flags)
        _group_on_cluster(request, settings, reading)
        return

    chosen = group_options(
        tightness=tightness,
        window=window,
        **asdict(recipe),
        sort=sort,
        heat=formula.options() | {"window": heat_window},
        votes_columns=options.weights_of("--votes-column", votes_column),
        match=None if match is None else parse(match, time.time()),
        storylines=storylines,
        encoder=encoder,
    )
    is_piped = any(map(is_standard_output, targets))
    check_targets(targets, files, report=True)
    with terminal.working():
        article_table = reading.articles(files, _added_columns(chosen))
        _note_lack_of_dates(article_table)
        _note_lack_of_outlets(article_table)
        grouped = group_articles(article_table, chosen)
        write_stories(
            targets,
            grouped.table(storylines=storylines),
            lambda: grouped.stories,
            load_storylines=(lambda: grouped.storylines) if storylines else None,
            counterparts=bool(encoder),
            load_unlisted_counterparts=grouped.unlisted_counterparts,
            report_name=_report_name(files) + (f": {match}" if match else ""),
            report_language=report_language,
            min_size=min_size,
            verbatim=verbatim,
        )
        shown = []
        if not is_piped:
            leading = grouped.largest(count) if sort == "size" else grouped.stories
            shown = stories_of_at_least(min_size, leading)[:count]
    _note_counts(grouped)
    if storylines:
        note_storylines(grouped.storyline_outlines)
    show_stories(shown, heat=sort == "heat")
    if storylines and not is_piped:
        show_storylines(grouped.storyline_outlines, count=count, min_size=min_size)
    note_written(targets)


def _group_on_cluster(
    request: "JobRequest", settings: "GroupingSettings", reading: ArticleReadingOptions
) -> None:
    from storyfold.distributed.jobs import run_group  # with a request, Dask is known to be there

    with terminal.working():
        summary = run_group(request, settings)
    show_summary(summary, reading)


def _added_columns(chosen: "GroupOptions") -> tuple[str, ...]:
    return (
        *COLUMNS,
        *(STORYLINE_COLUMNS if chosen.storylines else ()),
        *([COUNTERPART_COLUMN] if chosen.encoder else ()),
        *([MATCHED_COLUMN] if chosen.match else ()),
    )


def _note_counts(grouped: "GroupedArticles") -> None:
    articles = counted(len(grouped.story_ids), "article")
    copies = counted(grouped.copy_count, "copy", "copies")
    terminal.note(f"{articles}, {copies}, {counted(grouped.story_count, 'story', 'stories')}.")
    if grouped.matched is not None:
        matches = counted(sum(grouped.matched), "article matches", "articles match")
        terminal.note(f"{matches}, in {counted(len(grouped.listed_ids), 'story', 'stories')}.")
    if grouped.counterparts is not None:
        _note_counterparts(grouped.counterparts)


def _note_counterparts(counterparts: dict[str, list[str]]) -> None:
    events = len({counterpart_group(own, others) for own, others in counterparts.items()})
    if not events:
        terminal.note("No story has a counterpart in another language.")
        return
    subject = counted(events, "event is", "events are")
    terminal.note(f"{subject} told in several languages, by {len(counterparts):,} stories.")


def _report_name(files: list[Path]) -> str:
    names = [path.name for path in files[:_MOST_FILES_NAMED]]
    if len(files) > _MOST_FILES_NAMED:
        names.append("…")
    return ", ".join(names)


def _note_lack_of_dates(article_table: "ArticleTable") -> None:
    articles = article_table.articles
    undated = sum(not article.published for article in articles)
    if undated > len(articles) / 2:
        rows = counted(len(articles), "row has", "rows have")
        note = (
            f"{undated:,} of {rows} no date, so like events of different months may be one story."
        )
        if "published" not in article_table.mapping:
            note += " --published-column names a column of dates."
        terminal.note(note)


def _note_lack_of_outlets(article_table: "ArticleTable") -> None:
    from storyfold.stories.summary.origins import outlets_hiding_reprints

    if article_table.mapping.get("outlet"):
        return
    if sites := outlets_hiding_reprints(article.outlet for article in article_table.articles):
        terminal.note(
            f"The outlets came from links, which all lead to {' or '.join(sites)}, so reprints "
            "cannot be told. --outlet-column names a column of publishers."
        )
