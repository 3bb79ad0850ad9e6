"""The commands on subscriptions."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.newsroom.notes import note_expired, note_sent
from storyfold.cli.newsroom.options import NewsroomAddress
from storyfold.errors import without_secrets
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.newsroom import Feed

app = Typer(no_args_is_help=True, help="Subscribe the newsroom to RSS, Atom and JSON feeds.")
FeedId = Annotated[int, Argument(help="As `storyfold feeds list` shows it.")]
FullText = Annotated[
    bool | None,
    Option(
        "--full-text/--no-full-text",
        help="Fetch each article's page for its text. Needs the fulltext extra.",
    ),
]
_NEXT = "`storyfold serve` keeps polling; `storyfold feeds poll` polls once."


@app.command()
@bundled(address=NewsroomAddress)
def add(
    url: Annotated[str, Argument(help="Of a feed, or of a site that has one.")],
    address: NewsroomAddress,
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
    with address.open() as newsroom:
        feed = newsroom.subscribe(
            url, title=title, section=section, timezone=timezone, full_text=full_text
        )
    terminal.note(f"Feed {feed.id}: {without_secrets(feed.url)}. {_NEXT}")


@app.command()
@bundled(address=NewsroomAddress)
def edit(
    id: FeedId,
    address: NewsroomAddress,
    url: Annotated[str | None, Option(help="Its new address.")] = None,
    title: Annotated[str | None, Option(help="The outlet's name.")] = None,
    section: Annotated[str | None, Option(help="Its section on the front page.")] = None,
    timezone: Annotated[str | None, Option(metavar="ZONE", help="Of times that name none.")] = None,
    full_text: FullText = None,
) -> None:
    """Change a feed's settings, and leave the rest alone. An empty value clears one."""
    from storyfold.newsroom import FeedEdit

    changes = FeedEdit(
        url=url, title=title, section=section, timezone=timezone, full_text=full_text
    )
    with address.open(create=False) as newsroom:
        feed = newsroom.edit_feed(id, changes)
    terminal.note(f"Feed {feed.id}: {without_secrets(feed.url)}. {_NEXT}")


@app.command("import")
@bundled(address=NewsroomAddress)
def import_(
    file: Annotated[Path, Argument(help="An OPML file.")],
    address: NewsroomAddress,
    full_text: FullText = None,
) -> None:
    """Subscribe to a feed reader's list. Its folders become sections."""
    from storyfold.feeds.opml import read_opml
    from storyfold.files.source import name_of, read_bytes

    wanted = read_opml(name_of(file), read_bytes(file))
    with address.open() as newsroom:
        subscribed = newsroom.import_feeds(wanted, full_text=full_text)
    feeds = counted(len(subscribed.feed_ids), "feed")
    terminal.note(f"{feeds}, {subscribed.new:,} of them new. {_NEXT}")


@app.command()
@bundled(address=NewsroomAddress)
def export(
    address: NewsroomAddress,
    output: Annotated[Path, Option("--output", "-o", help="Where to write.")] = Path("-"),
) -> None:
    """Write the subscriptions as OPML."""
    from storyfold.atomic import write_whole

    with address.open(create=False) as newsroom:
        document = newsroom.export_feeds()
    if output == Path("-"):
        sys.stdout.buffer.write(document + b"\n")
    else:
        write_whole({output: lambda stream: stream.write(document)})


@app.command("list")
@bundled(address=NewsroomAddress)
def list_(address: NewsroomAddress, as_json: options.Json = False) -> None:
    """Show each feed and its health."""
    with address.open(create=False) as newsroom:
        feeds = newsroom.feeds()
    if as_json:
        terminal.say_json([asdict(feed) | {"url": without_secrets(feed.url)} for feed in feeds])
        return
    rows = []
    for feed in feeds:
        described = f"{feed.title} {without_secrets(feed.url)} {feed.error}".strip()
        rows.append((feed.id, feed.status, feed.articles, feed.section, described))
    terminal.show_table(("id", "status", "articles", "section", "feed"), rows)


@app.command()
@bundled(address=NewsroomAddress)
def remove(
    id: FeedId,
    address: NewsroomAddress,
) -> None:
    """Unsubscribe. The feed's articles stay."""
    with address.open(create=False) as newsroom:
        feed = newsroom.feed(id)
        newsroom.unsubscribe(id)
    hidden = "" if without_secrets(feed.url) == feed.url else ", fill in each *** and run"
    terminal.note(f"Removed feed {id}. Its articles stay. To add it again{hidden}:")
    terminal.note(f"  {_command_to_add(feed)}")


def _command_to_add(feed: "Feed") -> str:
    words = ["storyfold", "feeds", "add", without_secrets(feed.url)]
    settings = {"--title": feed.title, "--section": feed.section, "--timezone": feed.timezone}
    for flag, value in settings.items():
        if value:
            words += [flag, value]
    if feed.full_text:
        words.append("--full-text")
    return shlex.join(words)


@app.command()
@bundled(address=NewsroomAddress)
def poll(
    address: NewsroomAddress,
    ids: Annotated[
        list[int] | None, Argument(help="Only these, even if they are failing.", metavar="[ID]...")
    ] = None,
) -> None:
    """Poll the feeds once, and group what they bring. A failing feed is left until it is due."""
    with terminal.working(), address.open(create=False) as newsroom:
        before = newsroom.count_articles()
        new = newsroom.poll_now(ids or None)
        newsroom.finish_grouping()
        expired = before + new - newsroom.count_articles()
        failing = sum(bool(feed.failures) for feed in newsroom.feeds())
        sent = newsroom.send_due(failing_too=False)
    message = f"{counted(new, 'new article')}."
    if failing:
        message += (
            f" {counted(failing, 'feed is', 'feeds are')} failing; see `storyfold feeds list`."
        )
    terminal.note(message)
    note_expired(expired)
    note_sent(sent)
