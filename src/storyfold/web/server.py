"""Running the application."""

import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Sequence

import uvicorn

from storyfold.errors import InputError
from storyfold.web.app import create_app
from storyfold.web.site import Site


def listening_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Give another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(host: str, listener: socket.socket) -> str:
    """With the port that it really has."""
    _, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def check_proxies(proxies: Sequence[str]) -> None:
    for proxy in proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError:
            raise InputError(
                f"--proxy is {proxy!r}. Give an address such as 127.0.0.1, or a network such as "
                "10.0.0.0/8."
            ) from None


def run(site: Site, listener: socket.socket, proxies: Sequence[str]) -> None:
    """Until SIGINT or SIGTERM. There is no access log: addresses hold what readers search for."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("storyfold").setLevel(logging.INFO)
    # A request takes the interpreter back after each call to the database. While articles are being
    # grouped, it would wait the default 5 ms every time.
    sys.setswitchinterval(0.0002)
    config = uvicorn.Config(
        create_app(site),
        log_config=None,
        access_log=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    # Uvicorn raises the signal again once it has shut down. As an exit, it lets the caller tidy up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.Server(config).run([listener])
