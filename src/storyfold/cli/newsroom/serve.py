"""The command that runs the server."""

import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from storyfold.cli import options, terminal
from storyfold.cli.bundling import bundled
from storyfold.cli.models import ModelOptions
from storyfold.cli.newsroom.options import NewsroomAddress, StoredSettingOptions


@bundled(address=NewsroomAddress, settings=StoredSettingOptions, linking=ModelOptions)
def serve(
    address: NewsroomAddress,
    settings: StoredSettingOptions,
    linking: ModelOptions,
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
        Any, options.duration_option("How often each feed is polled.", "15m", "Stored settings")
    ] = None,
    show_token: Annotated[bool, Option("--show-token", help="Print the token and stop.")] = False,
) -> None:
    """Run the front page and the API, poll the feeds, and group what arrives."""
    from storyfold.newsroom import SettingChanges
    from storyfold.web import server
    from storyfold.web.demo import fill_with_demo
    from storyfold.web.site import Site, SiteOptions, token_of

    if show_token:
        with address.open(create=False) as newsroom:
            terminal.say(token_of(newsroom).text)
        return
    site_options = SiteOptions(
        boards_only=boards_only,
        public_url=options.checked_public_url(public_url),
        rate_limit=rate_limit,
        title=title,
        demo=demo,
    )
    proxies = proxy or []
    server.check_proxies(proxies)
    with server.listening_socket(host, port) as listener, ExitStack() as temporary:
        if demo:
            folder = temporary.enter_context(tempfile.TemporaryDirectory(prefix="storyfold-"))
            address = NewsroomAddress(db=f"{folder}/demo.db")
        newsroom = address.open(model=linking)
        newsroom.configure(SettingChanges(**asdict(settings), poll_every=poll_every))
        site = Site(newsroom, site_options)
        if demo:
            with terminal.working():
                fill_with_demo(newsroom)
        if site.token.is_new:
            terminal.note(
                "The token for writing and signing in (--show-token prints it again): "
                + site.token.text
            )
        first_page = "/docs" if boards_only else ""
        terminal.note(f"Serving {server.url_of(host, listener)}{first_page}")
        server.run(site, listener, proxies)
