"""The commands on subscriptions."""

import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from storyfold.cli import options, terminal
from storyfold.cli.newsroom import Where, note_pruned
from storyfold.cli.options import bundled
from storyfold.errors import without_secrets

app = Typer(no_args_is_help=True, help="Subscribe the newsroom to RSS, Atom and JSON feeds.")
FullText = Annotated[
    bool | None,
    Option(
        "--full-text/--no-full-text",
        help="Fetch each article's page for its text. Needs the fulltext extra.",
    ),
]
_NEXT = "`storyfold serve` keeps polling; `storyfold feeds poll` polls once."


@app.command()
@bundled(where=Where)
def add(
    url: Annotated[str, Argument(help="Of a feed, or of a site that has one.")],
    where: Where,
    title: Annotated[str, Option(help="The outlet's name; else the feed's own title.")] = "",
    section: Annotated[str, Option(help="Its section on the front page.")] = "",
    timezone: Annotated[
        str,
        Option(
            metavar="ZONE", help="Of times that name none; else it follows the feed's language."
        ),
    ] = "",
    full_text: FullText = None,
) -> None:
    """Subscribe to a feed, or change one's options."""
    from storyfold.newsroom.feeds.polling import Poller

    with closing(where.desk()) as desk:
        id_ = Poller(desk).subscribe(
            url, title=title, section=section, timezone=timezone, full_text=full_text
        )
        found = next(feed.url for feed in desk.subscriptions.all() if feed.id == id_)
    terminal.note(f"Feed {id_}: {without_secrets(found)}. {_NEXT}")


@app.command("import")
@bundled(where=Where)
def import_(
    file: Annotated[Path, Argument(help="An OPML file.")], where: Where, full_text: FullText = None
) -> None:
    """Subscribe to a feed reader's list. Its folders become sections."""
    from storyfold.feeds.opml import read_opml
    from storyfold.files.source import name_of, read_bytes

    wanted = read_opml(name_of(file), read_bytes(file))
    with closing(where.desk()) as desk:
        ids, new = desk.subscriptions.add(wanted, full_text=full_text)
    terminal.note(f"{len(set(ids)):,} feeds, {new:,} of them new. {_NEXT}")


@app.command()
@bundled(where=Where)
def export(
    where: Where,
    output: Annotated[Path, Option("--output", "-o", help="Where to write.")] = Path("-"),
) -> None:
    """Write the subscriptions as OPML."""
    from storyfold.atomic import write_whole

    with closing(where.desk(create=False)) as desk:
        document = desk.subscriptions.opml()
    if output == Path("-"):
        sys.stdout.buffer.write(document + b"\n")
    else:
        write_whole({output: lambda stream: stream.write(document)})


@app.command("list")
@bundled(where=Where)
def list_(where: Where, as_json: options.Json = False) -> None:
    """Show each feed and its health."""
    from storyfold.tables.table import dumps

    with closing(where.desk(create=False)) as desk:
        feeds = desk.subscriptions.all()
    if as_json:
        print(dumps([asdict(feed) | {"url": without_secrets(feed.url)} for feed in feeds], 2))
    else:
        terminal.show_table(
            ("id", "status", "articles", "section", "feed"),
            (
                (
                    f.id,
                    f.status,
                    f.articles,
                    f.section,
                    f"{f.title} {without_secrets(f.url)} {f.error}".strip(),
                )
                for f in feeds
            ),
        )


@app.command()
@bundled(where=Where)
def remove(
    id: Annotated[int, Argument(help="As `storyfold feeds list` shows it.")], where: Where
) -> None:
    """Unsubscribe. The feed's articles stay."""
    with closing(where.desk(create=False)) as desk:
        desk.subscriptions.remove(id)


@app.command()
@bundled(where=Where)
def poll(
    where: Where,
    ids: Annotated[
        list[int] | None, Argument(help="Only these, even if they are failing.", metavar="[ID]...")
    ] = None,
) -> None:
    """Poll the feeds once, and group what they bring. A failing feed is left until it is due."""
    from storyfold.newsroom.feeds.polling import Poller

    with terminal.working(), closing(where.desk(create=False)) as desk:
        before = desk.article_count()
        new = Poller(desk).poll_now(list(map(desk.subscriptions.known, ids)) if ids else None)
        desk.settle()
        pruned = before + new - desk.article_count()
        failing = sum(bool(feed.failures) for feed in desk.subscriptions.all())
    terminal.note(
        f"{new:,} new article{'s' * (new != 1)}."
        + f" {failing:,} feeds are failing; see `storyfold feeds list`." * bool(failing)
    )
    note_pruned(pruned)
