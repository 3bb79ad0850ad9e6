"""The command that marks copies among any texts."""

from typing import Annotated

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.batch.cluster import ClusterOptions, show_summary
from storyfold.cli.options import ArticleReadingOptions, bundled
from storyfold.cli.showing import note_written
from storyfold.tables.result_columns import COPY_COLUMNS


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
    only_originals: Annotated[
        bool, Option("--only-originals", help="Leave the copies out.")
    ] = False,
    verbatim: options.Verbatim = False,
) -> None:
    """Mark the rows whose text copies an earlier row's. Works on any text, and cleans nothing."""
    from storyfold.batch.dedupe import dedupe_articles
    from storyfold.copies.dedupe import method_of
    from storyfold.files.output import Output
    from storyfold.files.writing import check_targets, write_all

    targets = output or []
    chosen = method_of(
        method, threshold=threshold, distance=distance, unit=unit, shingle_size=shingle_size
    )
    if cluster.is_wanted:
        request = cluster.job_request(files, targets, reading)
        from storyfold.distributed.jobs import run_dedupe  # only now is Dask known to be there

        with terminal.working():
            summary = run_dedupe(request, chosen, only_originals=only_originals)
        show_summary(summary, reading)
        return

    check_targets(targets, files)
    with terminal.working():
        deduped = dedupe_articles(reading.articles(files, COPY_COLUMNS), chosen)
        table = deduped.table(only_originals=only_originals)
        write_all(targets, Output(table, verbatim=verbatim))
    texts = len(deduped.article_table.articles)
    copies = deduped.copy_count
    terminal.note(f"{texts:,} texts: {texts - copies:,} originals and {copies:,} copies.")
    note_written(targets)
