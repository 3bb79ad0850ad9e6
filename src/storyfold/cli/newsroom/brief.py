"""The command that writes a briefing."""

import re
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from storyfold import dates
from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.newsroom.options import NewsroomAddress
from storyfold.cli.showing import note_written
from storyfold.dates.lengths import DAYS_AGO, length_of
from storyfold.errors import InputError
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.newsroom import InternalNewsroom

_MONTH = re.compile(r"\d{4}-\d\d")
_USUAL_LENGTH = timedelta(hours=24)
_LONGEST_LENGTH = timedelta(days=100 * 365)


@bundled(address=NewsroomAddress)
def brief(
    address: NewsroomAddress,
    watch: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="This watch's stories; else the top ones. May be repeated."),
    ] = None,
    since: Annotated[
        str | None,
        Option(
            metavar="DATE|TIME|last",
            help="Such as 2026-03-02 or 12h; or what is new since the last briefing.",
            show_default="24h",
        ),
    ] = None,
    output: options.Outputs = None,
    count: Annotated[
        int | None,
        Option(
            "--count",
            "-n",
            min=1,
            max=100_000,
            help="The most stories.",
            show_default="20; 100 a watch",
        ),
    ] = None,
    preview: Annotated[
        bool, Option("--preview", help="Do not count this as the last briefing.")
    ] = False,
    timezone: Annotated[
        str | None,
        Option(
            metavar="ZONE",
            help="Of --since, and of the times shown.",
            show_default="the first watch's, or UTC",
        ),
    ] = None,
    report_language: Annotated[
        Literal["en", "ko", "zh"] | None,
        Option(
            help="Of the briefing's own words; else that of the watch's name, or of most stories."
        ),
    ] = None,
    public_url: options.PublicUrl = "",
) -> None:
    """Write the top stories, or those of some watches, with one entry a story.

    It goes to standard output as Markdown, unless -o names a .md, .html, .xlsx or .json.
    """
    from storyfold.report.briefing.writing import check_briefing_targets, write_briefing

    targets = output or [Path("-")]
    check_briefing_targets(targets)
    site_url = options.checked_public_url(public_url)
    with terminal.working(), address.open(create=False) as newsroom:
        zone = dates.zone_named(timezone or (newsroom.watch(watch[0]).timezone if watch else "UTC"))
        start = _start_of(since, zone, newsroom)
        newsroom.finish_grouping()
        draft = newsroom.draft_briefing(
            watch or [], start, zone=zone, count=count, site_url=site_url, language=report_language
        )
        write_briefing(targets, draft.briefing)
        if not preview:
            newsroom.remember_briefing(draft)
    stories = draft.briefing.stories
    updates = sum(story.is_update for story in stories)
    terminal.note(
        f"Stories: {len(stories):,}" + (f", of which updates: {updates:,}." if updates else ".")
    )
    if left_out := sum(part.left_out for part in draft.briefing.parts):
        more = counted(left_out, "more was", "more were")
        terminal.note(f"{more} left out: give a higher --count, or --since last.")
    note_written(targets)


def _start_of(since: str | None, zone: tzinfo, newsroom: "InternalNewsroom") -> datetime | None:
    """None for since the last briefing."""
    if since is None:
        now = newsroom.ranking_time()
        if now.is_past:
            terminal.note(f"As of the latest article, {now.time:%Y-%m-%d %H:%M} UTC.")
        return now.time - _USUAL_LENGTH
    if since.strip().lower() == "last":
        return None
    if (length := length_of(since)) is not None:
        return newsroom.now() - min(length, _LONGEST_LENGTH)
    if (days := DAYS_AGO.get(since.lower())) is not None:
        since = f"{newsroom.now().astimezone(zone) - timedelta(days=days):%Y-%m-%d}"
    day = f"{since}-01" if _MONTH.fullmatch(since) else since
    try:
        (start,) = dates.parse_column([day], dates.Dialect(zone))
    except InputError:  # day and month could stand in either order
        start = None
    if start is None:
        raise InputError(
            f"--since is {since!r:.40}. Give a date such as 2026-03-02, a length of time such as "
            "24h, or last."
        )
    if start > newsroom.now():
        terminal.note(f"Note: --since is {since!r:.40}, which is in the future.")
    return start
