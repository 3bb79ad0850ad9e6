"""The commands on stored stories: add, top and export."""

import time
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from storyfold.batch.columns import COLUMNS
from storyfold.cli import options, terminal
from storyfold.cli.options import Reading, bundled
from storyfold.cli.showing import report, say_where, show_stories
from storyfold.errors import InputError

if TYPE_CHECKING:
    from storyfold.newsroom.desk import Desk


@dataclass(frozen=True)
class Where:
    db: Annotated[
        str,
        Option(
            envvar="STORYFOLD_DB",
            metavar="URL",
            help="A SQLite file, or a mysql or postgresql URL.",
        ),
    ] = "sqlite:///storyfold.db"
    redis: Annotated[
        str | None,
        Option(
            envvar="STORYFOLD_REDIS",
            metavar="URL",
            help="Keep votes in Redis, with --db as their backup.",
        ),
    ] = None

    def desk(self, *, create: bool = True) -> "Desk":
        from storyfold.db.engines import missing_file
        from storyfold.newsroom.desk import Desk

        if not create and (path := missing_file(self.db)):
            raise InputError(
                f"{path}: there is no such newsroom. Start one with `storyfold add` or `storyfold "
                "feeds add`, or give --db."
            )
        return Desk(self.db, self.redis)


@dataclass(frozen=True)
class Keeping:
    """The settings that are stored with a newsroom."""

    tightness: Annotated[
        float | None,
        Option(
            help="Above 1 for narrower stories.",
            show_default="1",
            rich_help_panel="Stored settings",
        ),
    ] = None
    window: Annotated[
        Any,
        options.span(
            "Articles this far apart count as half as similar.", options.WINDOW, "Stored settings"
        ),
    ] = None
    retention: Annotated[
        Any,
        options.span(
            "Delete stories this much older than the latest dated article; 0d keeps all.",
            "0d",
            "Stored settings",
        ),
    ] = None


@bundled(where=Where, keeping=Keeping, reading=Reading)
def add(
    files: options.Files,
    where: Where,
    keeping: Keeping,
    reading: Reading,
    section: Annotated[
        str, Option(help="Put the articles in this section of the front page.")
    ] = "",
    no_ids: Annotated[
        bool,
        Option(
            "--no-ids",
            help="Ignore the files' ids, and know articles by their links or their text.",
        ),
    ] = False,
) -> None:
    """Store articles in the newsroom and group them. Adding a file again changes nothing."""
    from storyfold.newsroom.feeds.subscriptions import section_named
    from storyfold.newsroom.ingest.arrivals import arrivals_of
    from storyfold.newsroom.storage.database import setting_changes
    from storyfold.tables.columns import ARTICLE

    settings, section = setting_changes(**asdict(keeping)), section_named(section)
    with terminal.working():
        table = reading.table(files, ARTICLE).without(COLUMNS)
        arrivals, roles = arrivals_of(table, reading.layout(), time.time(), use_ids=not no_ids)
        reading.say(len(table.rows), roles.mapping)
        with closing(where.desk()) as desk:
            before = desk.article_count()
            added = desk.add(arrivals, section, settings=settings)
            pruned = before + added.new - desk.article_count()
    barred = f", {added.deleted:,} left out as deleted" if added.deleted else ""
    stories = len(set(added.story_ids) - {None})
    terminal.note(
        f"{added.new:,} new, {added.updated:,} updated, {added.unchanged:,} already "
        f"there{barred}; in {stories:,} stories."
    )
    note_pruned(pruned)


def note_pruned(count: int) -> None:
    if count > 0:
        terminal.note(f"The retention deleted {count:,} old articles. --retention 0d keeps all.")


@bundled(where=Where)
def top(
    where: Where,
    count: options.Count = 10,
    offset: options.Offset = 0,
    sort: Annotated[str, Option(metavar="heat|newest|size|outlets", help="The order.")] = "heat",
    search: Annotated[
        str | None, Option(help="Only stories with these words, the weightiest first.")
    ] = None,
    section: Annotated[str | None, Option(help="Only this section.")] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="Only this language, such as ko, en or fr.")
    ] = None,
    now: options.Now = None,
    as_json: options.Json = False,
) -> None:
    """Show the newsroom's top stories."""
    from storyfold.batch.documents import story_document
    from storyfold.newsroom.ranking.lists import Filter
    from storyfold.tables.table import dumps

    with closing(where.desk(create=False)) as desk:
        wanted, moment = Filter(section, language), desk.moment(now)
        if now is None and moment.timestamp() < desk.record.now() - 3600:
            terminal.note(f"Ranked as of the latest article, {moment:%Y-%m-%d %H:%M} UTC.")
        if waiting := desk.grouper.waiting():
            terminal.note(f"{waiting:,} articles are still waiting to be grouped.")
        listing = desk.listing
        stories = desk.stories(
            listing.found(search, wanted, count, offset)
            if search
            else listing.cards(sort, wanted, count, offset, moment)
        )
    if as_json:
        print(dumps(list(map(story_document, stories)), 2))
    elif stories:
        show_stories(stories, heat=sort == "heat" and not search)
    else:
        terminal.note("No stories.")


@bundled(where=Where)
def export(
    where: Where, output: options.Outputs = None, verbatim: options.Verbatim = False
) -> None:
    """Write every stored article with its story, as `group` would; to standard output unless -o is given."""
    from storyfold.batch.documents import story_output
    from storyfold.files.writing import check_targets, write_all
    from storyfold.newsroom.export import all_stories, exported

    check_targets(targets := output or [Path("-")], [], report=True)
    with terminal.working(), closing(where.desk(create=False)) as desk:
        desk.settle()  # whatever a server that died left waiting
        table, stories = exported(desk), cache(lambda: all_stories(desk))
        write_all(
            targets,
            story_output(
                table, stories, verbatim, lambda: report("Storyfold", stories(), stories(), None)
            ),
        )
    terminal.note(f"{len(table.rows):,} articles.")
    say_where(targets)
