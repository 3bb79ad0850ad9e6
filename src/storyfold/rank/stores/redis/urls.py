"""From a Redis URL to the arguments of its connections."""

import ssl
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from storyfold.errors import InputError, without_secrets

_PLAIN_OPTIONS = frozenset(
    """db username password client_name lib_name lib_version socket_timeout socket_connect_timeout
    socket_keepalive socket_read_size""".split()
)
_TLS_OPTIONS = frozenset(
    """ssl_ca_certs ssl_ca_path ssl_ca_data ssl_certfile ssl_keyfile ssl_password ssl_cert_reqs
    ssl_check_hostname ssl_min_version ssl_ciphers ssl_include_verify_flags
    ssl_exclude_verify_flags""".split()
)
# These are for a client's pool and its replies, which a board handles itself.
_IGNORED_OPTIONS = frozenset(
    """max_connections timeout health_check_interval retry_on_timeout retry_on_error protocol
    decode_responses encoding encoding_errors""".split()
)
_FILE_OPTIONS = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
_TLS_SWITCHES = frozenset({"ssl", "tls"})
_KNOWN_OPTIONS = _PLAIN_OPTIONS | _TLS_OPTIONS | _IGNORED_OPTIONS | _TLS_SWITCHES
_OFF = ("false", "0", "no", "off")
_CERT_REQS = {"none": ssl.CERT_NONE, "optional": ssl.CERT_OPTIONAL, "required": ssl.CERT_REQUIRED}
_LONGEST_TIMEOUT = 1e6  # seconds


class ConnectionRecipe(NamedTuple):
    """One of redis-py's classes of connections, and its keyword arguments."""

    connection_class: type
    arguments: dict[str, Any]


def connection_recipe(url: str, timeout: float) -> ConnectionRecipe:
    shown = without_secrets(url)
    try:
        in_query = {name for name, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True)}
        _refuse_unknown_options(shown, in_query)
        given: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except InputError:
        raise
    except (ValueError, TypeError):
        raise InputError(f"{shown} is no Redis URL. Write it like redis://host:6379/0.") from None

    connection_class = given.pop("connection_class", redis.Connection)
    is_unix = connection_class is redis.UnixDomainSocketConnection
    if not is_unix and urlsplit(url).path.strip("/0123456789"):
        raise InputError(f"{shown}: a Redis database is a number. Write it like redis://host/0.")
    if _asks_for_tls(in_query, given):
        if is_unix:
            raise InputError(f"{shown}: a Unix socket has no TLS. Write it like rediss://host/0.")
        connection_class = redis.SSLConnection

    not_passed_on = _IGNORED_OPTIONS | _TLS_SWITCHES
    arguments = {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        **{name: value for name, value in given.items() if name not in not_passed_on},
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
    }
    for name in ("socket_timeout", "socket_connect_timeout"):
        if not 0 < arguments[name] < _LONGEST_TIMEOUT:
            raise InputError(f"{shown}: a timeout is out of range. Give seconds, such as 5.")
    if connection_class is redis.SSLConnection:
        arguments.update(_certificate_checks(shown, given))
    return ConnectionRecipe(connection_class, arguments)


def _refuse_unknown_options(shown: str, in_query: set[str]) -> None:
    """redis-py hands on any option that it does not know, and some of its versions ignore them."""
    if unknown := in_query - _KNOWN_OPTIONS:
        raise InputError(
            f"{shown}: Redis has no option {min(unknown)!r:.40}. Take it out of the URL; for "
            "TLS, start the URL with rediss://."
        )


def _asks_for_tls(in_query: set[str], given: dict[str, Any]) -> bool:
    """Whether the URL has an option of TLS, or a switch that is not off. A blank switch is on."""
    if in_query & _TLS_OPTIONS:
        return True
    return any(
        str(given.get(switch, "")).lower() not in _OFF for switch in in_query & _TLS_SWITCHES
    )


def _certificate_checks(shown: str, given: dict[str, Any]) -> dict[str, Any]:
    """Before its version 6, redis-py does not check the host's name unless it is told to."""
    asked = str(given.get("ssl_cert_reqs", "required")).lower().removeprefix("cert_")
    if asked not in _CERT_REQS:
        raise InputError(f"{shown}: the value of ssl_cert_reqs is unknown. Give required or none.")
    for name in _FILE_OPTIONS:
        if name in given and not Path(given[name]).exists():
            raise InputError(f"{shown}: there is no file at {name}. Correct its path.")
    return {
        "ssl_cert_reqs": _CERT_REQS[asked],
        "ssl_check_hostname": asked != "none" and given.get("ssl_check_hostname", True),
    }
