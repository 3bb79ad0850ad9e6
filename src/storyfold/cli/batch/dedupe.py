"""The command that marks copies among any texts."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.batch.cluster import ClusterOptions, show_summary
from storyfold.cli.bundling import bundled
from storyfold.cli.reading_options import ArticleReadingOptions
from storyfold.cli.showing import note_written
from storyfold.plurals import counted

_REFERENCE = "Against a reference"
_MOST_PAIRS = 10_000_000  # as in the library, which --help must not load


@bundled(reading=ArticleReadingOptions, cluster=ClusterOptions)
def dedupe(
    files: options.Files,
    cluster: ClusterOptions,
    reading: ArticleReadingOptions,
    output: options.Outputs = None,
    method: Annotated[
        str, Option(metavar="minhash|simhash", help="How texts are compared.")
    ] = "minhash",
    threshold: Annotated[
        float | None,
        Option(help="minhash: the least Jaccard similarity of a copy.", show_default="0.8"),
    ] = None,
    unit: Annotated[
        str | None,
        Option(
            metavar="auto|word|char",
            help="minhash: what shingles are made of.",
            show_default="auto",
        ),
    ] = None,
    shingle_size: Annotated[
        int | None, Option(help="minhash: units to a shingle.", show_default="3")
    ] = None,
    distance: Annotated[
        int | None, Option(help="simhash: the most bits in which a copy differs.", show_default="3")
    ] = None,
    fold: Annotated[
        str,
        Option(
            metavar="light|standard|spelling",
            help="light keeps punctuation and symbols, for code and mathematics; spelling also "
            "ignores accents and the two scripts of Chinese.",
        ),
    ] = "standard",
    keep: Annotated[
        str,
        Option(
            metavar="first|longest|COLUMN",
            help="Which row of a family is its original. With a column, that with the highest "
            "number or the latest date.",
        ),
    ] = "first",
    against: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Also mark the rows that copy a text of this file, folder or index, such as a "
            "test set. May be repeated.",
            rich_help_panel=_REFERENCE,
        ),
    ] = None,
    against_column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="The column of texts in those. Of several, each file's own are joined.",
            rich_help_panel=_REFERENCE,
        ),
    ] = None,
    index: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Check against the originals of all earlier runs with this folder. With -o, "
            "add this run's to it.",
            rich_help_panel=_REFERENCE,
        ),
    ] = None,
    pairs: Annotated[
        Path | None,
        Option(metavar="FILE", help="minhash: also write every two similar rows' ids here."),
    ] = None,
    max_pairs: Annotated[int, Option(min=1, help="More --pairs are refused.")] = _MOST_PAIRS,
    summary: Annotated[
        bool | None,
        Option(
            "--summary/--no-summary",
            help="Show the largest families, and pairs near the threshold.",
            show_default="shown",
        ),
    ] = None,
    only_originals: Annotated[
        bool, Option("--only-originals", help="Leave the copies out.")
    ] = False,
    no_new_columns: Annotated[
        bool, Option("--no-new-columns", help="With --only-originals, write the rows as they came.")
    ] = False,
    verbatim: options.Verbatim = False,
) -> None:
    """Mark the rows whose text copies another row's. Works on any text, and cleans nothing.

    --body-column names the column of texts.
    """
    from storyfold.batch.dedupe.columns import for_any_texts
    from storyfold.batch.dedupe.job import DedupeRequest, run_dedupe
    from storyfold.copies.dedupe.keeping import RULES
    from storyfold.copies.dedupe.method import method_of
    from storyfold.copies.dedupe.summary.examples import name_by_id
    from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS

    targets = output or []
    chosen = method_of(
        method,
        threshold=threshold,
        distance=distance,
        unit=unit,
        shingle_size=shingle_size,
        fold=fold,
    )
    if cluster.is_wanted:
        one_machine_flags = {
            "--against": bool(against),
            "--against-column": bool(against_column),
            "--index": bool(index),
            "--pairs": bool(pairs),
            "--keep with a column": keep not in RULES,
            "--summary": bool(summary),
            "--no-new-columns": no_new_columns,
        }
        job = cluster.job_request(files, targets, reading, one_machine_flags)
        job = replace(job, table_options=for_any_texts(job.table_options))
        from storyfold.distributed import jobs  # only now is Dask known to be there

        with terminal.working():
            finished = jobs.run_dedupe(job, chosen, keep=keep, only_originals=only_originals)
        show_summary(finished, reading)
        return

    request = DedupeRequest(
        files=files,
        read_options=reading.read_options(ARTICLE_COLUMNS),
        table_options=for_any_texts(reading.table_options()),
        method=chosen,
        keep=keep,
        against=against or [],
        against_columns=against_column or [],
        index=index,
        targets=targets,
        only_originals=only_originals,
        adds_columns=not no_new_columns,
        verbatim=verbatim,
        pairs_target=pairs,
        most_pairs=max_pairs,
    )
    with terminal.working():
        outcome = run_dedupe(
            request, lambda name, rows, columns: reading.note_columns(rows, columns, name)
        )
    terminal.note(outcome.summary.counts())
    if summary is not False:
        for line in outcome.summary.details(lambda row: name_by_id(outcome.ids[row])):
            terminal.note(line)
    if outcome.pairs is not None:
        terminal.note(f"{counted(outcome.pairs, 'similar pair')}.")
    note_written([*targets, pairs] if pairs else targets)
    if outcome.index_file:
        terminal.note(f"Added the originals to the index, as {outcome.index_file}.")
    elif index and not targets:
        terminal.note("The index was only checked. A run with -o also adds its originals to it.")
