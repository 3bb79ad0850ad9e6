"""The command that runs the server."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.newsroom import Keeping, Where
from storyfold.cli.options import bundled


@bundled(where=Where, keeping=Keeping)
def serve(
    where: Where,
    keeping: Keeping,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 for all.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    demo: Annotated[
        bool, Option("--demo", help="Show invented news from a temporary database.")
    ] = False,
    boards_only: Annotated[
        bool, Option("--boards-only", help="Serve only the API of boards.")
    ] = False,
    title: Annotated[str, Option(help="The site's name.")] = "Storyfold",
    public_url: Annotated[
        str, Option(metavar="URL", help="The site's address as readers see it, behind a proxy.")
    ] = "",
    proxy: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS", help="Believe this proxy's X-Forwarded-For. May be repeated."),
    ] = None,
    rate_limit: Annotated[
        int,
        Option(
            help="Requests a minute for each address, and 100 times that with the token; 0 for no limit."
        ),
    ] = 1200,
    poll_every: Annotated[
        Any, options.span("How often each feed is polled.", "15m", "Stored settings")
    ] = None,
    show_token: Annotated[bool, Option("--show-token", help="Print the token and stop.")] = False,
) -> None:
    """Run the front page and the API, poll the feeds, and group what arrives."""
    from storyfold.web import server
    from storyfold.web.demo import fill
    from storyfold.web.site import Options, Site, token_of

    if show_token:
        with closing(where.desk(create=False)) as desk:
            return terminal.say(token_of(desk)[0])
    chosen = Options(boards_only, public_url, rate_limit, title, demo)
    server.check_proxies(proxy or [])
    with server.listening_socket(host, port) as listener, ExitStack() as temporary:
        if demo:
            where = Where(
                f"{temporary.enter_context(tempfile.TemporaryDirectory(prefix='storyfold-'))}/demo.db"
            )
        desk = where.desk()
        desk.record.configure(**asdict(keeping), poll_every=poll_every)
        site = Site(desk, chosen)
        if demo:
            with terminal.working():
                fill(site.desk)
        if site.token_is_new:
            terminal.note(
                f"The token for writing and signing in (--show-token prints it again): {site.token}"
            )
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        terminal.note(f"Serving {address}{'/docs' * boards_only}")
        return server.run(site, listener, proxy or [])
