"""The commands on stored stories: add, top and export."""

import time
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.models import ModelOptions
from storyfold.cli.newsroom.notes import note_expired, note_linking, note_sent
from storyfold.cli.newsroom.options import NewsroomAddress, StoredSettingOptions
from storyfold.cli.newsroom.storylines import say_storylines_as_json, show_latest_storylines
from storyfold.cli.reading_options import ArticleReadingOptions
from storyfold.cli.showing import note_written, show_stories
from storyfold.errors import InputError, warn
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.newsroom import FoundStory


@bundled(
    address=NewsroomAddress,
    settings=StoredSettingOptions,
    linking=ModelOptions,
    reading=ArticleReadingOptions,
)
def add(
    files: options.Files,
    address: NewsroomAddress,
    settings: StoredSettingOptions,
    linking: ModelOptions,
    reading: ArticleReadingOptions,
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
    from storyfold.newsroom import SettingChanges, arrivals_of, section_named
    from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS

    changes = SettingChanges(**asdict(settings))
    section = section_named(section)
    with terminal.working():
        table = reading.table(files, ARTICLE_COLUMNS)
        arrivals = arrivals_of(table, reading.table_options(), time.time(), use_ids=not no_ids)
        reading.note_columns(len(table.rows), arrivals.columns)
        with address.open(model=linking) as newsroom:
            before = newsroom.count_articles()
            added = newsroom.accept(arrivals, section=section, settings=changes)
            expired = before + added.new - newsroom.count_articles()
            sent = newsroom.send_due(failing_too=False)
            newsroom.finish_linking()
            status = newsroom.linking_status()
    left_out = f", {added.deleted:,} left out as deleted" if added.deleted else ""
    stories = counted(len(set(added.story_ids) - {None}), "story", "stories")
    terminal.note(
        f"{added.new:,} new, {added.updated:,} updated, {added.unchanged:,} already "
        f"there{left_out}; in {stories}."
    )
    note_linking(status)
    note_expired(expired)
    note_sent(sent)


@bundled(address=NewsroomAddress)
def top(
    address: NewsroomAddress,
    count: options.Count = 10,
    offset: options.Offset = 0,
    sort: Annotated[str, Option(metavar="heat|newest|size|outlets", help="The order.")] = "heat",
    search: Annotated[
        str | None, Option(metavar="QUERY", help="Only stories that a query finds, the best first.")
    ] = None,
    section: Annotated[str | None, Option(help="Only this section.")] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="Only this language, such as fr; or several: ko,en."),
    ] = None,
    now: options.Now = None,
    storylines: Annotated[
        bool, Option("--storylines", help="The latest storylines instead, each with its stories.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show the newsroom's top stories."""
    from storyfold.batch.documents import story_documents
    from storyfold.newsroom import SearchOrder, StoryFilter
    from storyfold.query.parsing import slip_in

    if storylines:
        if sort != "heat" or any((search, section, language, now)):
            raise InputError(
                "--storylines lists all storylines, the latest first. Leave out --sort, --search, "
                "--section, --language and --now."
            )
        with address.open(create=False) as newsroom:
            latest = newsroom.storylines(count, offset=offset)
            if as_json:
                say_storylines_as_json(latest, are_linked=newsroom.has_counterparts())
            else:
                show_latest_storylines(latest)
        return
    if search and (sort != "heat" or now):
        warn("--search lists the best matches first, so --sort and --now change nothing.")
    with address.open(create=False) as newsroom:
        as_of = newsroom.ranking_time(now)
        if now is None and as_of.is_past:
            terminal.note(f"Ranked as of the latest article, {as_of.time:%Y-%m-%d %H:%M} UTC.")
        if waiting := newsroom.count_waiting():
            articles = counted(waiting, "article is", "articles are")
            terminal.note(f"{articles} still waiting to be grouped.")
        wanted = StoryFilter(section=section, language=language)
        found = newsroom.find(SearchOrder(search, count, offset, wanted)).found if search else []
        if search:
            cards = [each.card for each in found]
        else:
            cards = newsroom.cards(count, offset=offset, sort=sort, wanted=wanted, now=as_of.time)
        stories = newsroom.stories_of(cards)
        are_linked = as_json and newsroom.has_counterparts()
    if as_json:
        documents = [dict(each) for each in story_documents(stories, counterparts=are_linked)]
        for document, each in zip(documents, found, strict=False):
            document["passage"] = each.passage and each.passage.text
        terminal.say_json(documents)
    elif stories:
        passages = [_marked_passage(each) for each in found]
        show_stories(stories, heat=sort == "heat" and not search, passages=passages)
    else:
        terminal.note("No stories.")
    if search and (slip := slip_in(search, time.time(), has_results=bool(stories))):
        terminal.note(f"Note: {slip}")


def _marked_passage(found: "FoundStory") -> str:
    """Empty if the story's own headline shows what matched."""
    passage = found.passage
    if not passage or (passage.field == "title" and any(run.is_marked for run in found.title)):
        return ""
    return "".join(f"«{run.text}»" if run.is_marked else run.text for run in passage.runs)


@bundled(address=NewsroomAddress)
def export(
    address: NewsroomAddress,
    output: options.Outputs = None,
    verbatim: options.Verbatim = False,
    storylines: Annotated[
        bool,
        Option(
            "--storylines",
            help="Tables get storyline_id and storyline_title, an .xlsx a sheet, and the report a "
            "timeline.",
        ),
    ] = False,
) -> None:
    """Write every stored article with its story, as `group` would; to standard output unless -o is given."""
    from storyfold.batch.writing import write_stories
    from storyfold.files.writing import check_targets

    targets = output or [Path("-")]
    check_targets(targets, [], report=True)
    with terminal.working(), address.open(create=False) as newsroom:
        newsroom.finish_grouping()  # whatever a server that died left waiting
        table = newsroom.export_articles(storylines=storylines)
        stories = cache(newsroom.export_stories)
        write_stories(
            targets,
            table,
            stories,
            load_storylines=(lambda: newsroom.export_storylines(stories())) if storylines else None,
            counterparts=newsroom.has_counterparts(),
            report_name="Storyfold",
            verbatim=verbatim,
        )
    terminal.note(f"{counted(len(table.rows), 'article')}.")
    note_written(targets)
