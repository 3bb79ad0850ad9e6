"""The commands on watches."""

import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option, Typer

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.newsroom.notes import note_sent
from storyfold.cli.newsroom.options import NewsroomAddress
from storyfold.errors import InputError
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.newsroom import Sent, Watch

app = Typer(no_args_is_help=True, help="Keep named queries, and send alerts when they match.")
Name = Annotated[str, Argument(help="The watch's name.")]
_ALERTS = "Alerts"
_DAYS = 7


# The usual message would print extra arguments, and one may be an address.
@app.command(context_settings={"allow_extra_args": True})
@bundled(address=NewsroomAddress)
def add(
    context: Context,
    name: Name,
    address: NewsroomAddress,
    query: Annotated[
        str | None,
        Argument(
            help="""Such as '(Norvik OR 노르빅) -baseball "chip plant"'.""",
            show_default="the one that it has",
        ),
    ] = None,
    notify: Annotated[
        list[str] | None,
        Option(
            metavar="URL",
            help='An Apprise address; may be repeated. They replace all it had, and "" leaves none.',
            rich_help_panel=_ALERTS,
        ),
    ] = None,
    new: Annotated[
        bool | None,
        Option(
            "--new/--no-new",
            help="When a new story matches. The default, without --outlets or --daily.",
            rich_help_panel=_ALERTS,
        ),
    ] = None,
    outlets: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="When a matching story reaches so many outlets; 0 for never.",
            rich_help_panel=_ALERTS,
        ),
    ] = None,
    daily: Annotated[
        str | None,
        Option(metavar="HH:MM", help='A briefing each day; "" for none.', rich_help_panel=_ALERTS),
    ] = None,
    timezone: Annotated[
        str | None,
        Option(
            metavar="ZONE",
            help="Of --daily, and of times in messages.",
            show_default="UTC",
            rich_help_panel=_ALERTS,
        ),
    ] = None,
) -> None:
    """Keep a query under a name. Adding it again changes what is given, and leaves the rest."""
    from storyfold.newsroom import WatchEdit, checked_watch_edit

    if context.args:
        raise InputError(
            "There is more than a name and a query. Put the whole query in quotes, and --notify "
            "before each address."
        )
    edit = WatchEdit(
        name=name,
        query=query,
        notify=None if notify is None else [each for each in notify if each],
        alert_new=new,
        alert_outlets=outlets,
        daily=daily,
        timezone=timezone,
    )
    checked_watch_edit(edit, time.time())  # before a newsroom is made for it
    with address.open(create=query is not None) as newsroom:
        before = {watch.id: watch for watch in newsroom.watches()}
        watch = newsroom.edit_watch(name, edit) if query is None else newsroom.put_watch(edit)
        coverage = newsroom.coverage(watch, _DAYS)
    _note_change(before.get(watch.id), watch)
    terminal.note(f"Stories in the last {_DAYS} days: {coverage.stories:,}.")
    occasions = _occasions(watch)
    if occasions and watch.addresses:
        labels = ", ".join(each.label for each in watch.addresses)
        terminal.note(f"Sends to {labels}: {occasions}. `storyfold watch test` tries that.")
    elif occasions:
        terminal.note("Nothing is sent until --notify gives an address.")


@app.command("list")
@bundled(address=NewsroomAddress)
def list_(
    address: NewsroomAddress,
    days: Annotated[int, Option(help="Count the coverage of so many days.")] = _DAYS,
    as_json: options.Json = False,
) -> None:
    """Show and compare the watches: stories, articles and outlets for each, and how sending goes."""
    with address.open(create=False) as newsroom:
        covered = [(watch, newsroom.coverage(watch, days)) for watch in newsroom.watches()]
    if as_json:
        terminal.say_json(
            [
                asdict(watch)
                | {"stories": own.stories, "articles": own.articles, "outlets": own.outlets}
                for watch, own in covered
            ]
        )
    elif covered:
        shown_days = covered[0][1].days
        terminal.note(f"Coverage from {shown_days[0].day} to {shown_days[-1].day} (UTC).")
        rows = [
            (watch.name, own.stories, own.articles, own.outlets, watch.query)
            for watch, own in covered
        ]
        terminal.show_table(("watch", "stories", "articles", "outlets", "query"), rows)
        for watch, _ in covered:
            _show_addresses(watch)
    else:
        terminal.note("No watches. `storyfold watch add NAME QUERY` adds one.")


@app.command()
@bundled(address=NewsroomAddress)
def remove(name: Name, address: NewsroomAddress) -> None:
    """Remove a watch, with its addresses and the alerts that still wait."""
    with address.open(create=False) as newsroom:
        newsroom.remove_watch(name)


@app.command()
@bundled(address=NewsroomAddress)
def send(address: NewsroomAddress, public_url: options.PublicUrl = "") -> None:
    """Send the alerts and daily briefings that are due. `storyfold serve` does that by itself."""
    site_url = options.checked_public_url(public_url)
    with address.open(create=False) as newsroom:
        sent = newsroom.send_due(failing_too=True, site_url=site_url)
    if not (sent.messages or sent.failures):
        terminal.note("Nothing is due, or another process is sending it.")
    _end_with(sent)


@app.command()
@bundled(address=NewsroomAddress)
def test(name: Name, address: NewsroomAddress) -> None:
    """Send a watch's latest stories to each of its addresses, to see that they work."""
    with address.open(create=False) as newsroom:
        if not newsroom.watch(name).addresses:
            raise InputError(
                f"{name} has no address. Give one with `storyfold watch add --notify`."
            )
        sent = newsroom.send_sample(name)
    _end_with(sent)


def _note_change(old: "Watch | None", new: "Watch") -> None:
    from storyfold.query.parsing import has_or_between_names

    terminal.note(f"{'Changed' if old else 'Added'} {new.name}: {new.query}")
    if has_or_between_names(new.query):
        terminal.note("Note: OR joins only the two words beside it. Put a longer name in quotes.")
    if not old:
        return
    if old.query != new.query:
        terminal.note(f"Its query was: {old.query}")
    kept = {each.id for each in new.addresses}
    if dropped := [each.label for each in old.addresses if each.id not in kept]:
        terminal.note(
            f"It no longer sends to {', '.join(dropped)}, since --notify replaces all addresses. "
            "To keep one, give it again with a --notify of its own."
        )


def _end_with(sent: "Sent") -> None:
    note_sent(sent)
    if sent.failures:
        raise Exit(1)


def _occasions(watch: "Watch") -> str:
    occasions = {
        "new stories": watch.alert_new,
        f"stories that reach {counted(watch.alert_outlets, 'outlet')}": watch.alert_outlets,
        f"a briefing at {watch.daily} {watch.timezone}": watch.daily,
    }
    return ", ".join(occasion for occasion, is_set in occasions.items() if is_set)


def _show_addresses(watch: "Watch") -> None:
    for each in watch.addresses:
        line = f"{watch.name} sends to {each.label}: {_occasions(watch) or 'nothing'}."
        if each.waiting:
            line += f" Waiting: {each.waiting:,}."
        if each.failures:
            line += f" Failed tries: {each.failures:,}. {each.error}"
        terminal.say(line)
