"""From a Redis URL to the arguments of its connections."""

import ssl
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from storyfold.errors import InputError, without_secrets

_PLAIN = frozenset(
    """db username password client_name lib_name lib_version socket_timeout socket_connect_timeout
    socket_keepalive socket_read_size""".split()
)
_TLS = frozenset(
    """ssl_ca_certs ssl_ca_path ssl_ca_data ssl_certfile ssl_keyfile ssl_password ssl_cert_reqs
    ssl_check_hostname ssl_min_version ssl_ciphers ssl_include_verify_flags
    ssl_exclude_verify_flags""".split()
)
# These are for a client's pool and its replies, which a board handles itself.
_IGNORED = frozenset(
    """max_connections timeout health_check_interval retry_on_timeout retry_on_error protocol
    decode_responses encoding encoding_errors""".split()
)
_FILES = ("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile")
_SWITCHES = ("ssl", "tls")
_CHECKS = {"none": ssl.CERT_NONE, "optional": ssl.CERT_OPTIONAL, "required": ssl.CERT_REQUIRED}


def connection_arguments(url: str, timeout: float) -> tuple[Any, dict[str, Any]]:
    """The class of the connections, and its arguments."""
    shown = without_secrets(url)
    try:
        names = {name for name, _ in parse_qsl(urlsplit(url).query, keep_blank_values=True)}
        # redis-py hands on any option that it does not know, and some of its versions ignore them.
        if unknown := names - _PLAIN - _TLS - _IGNORED - set(_SWITCHES):
            raise InputError(
                f"{shown}: Redis has no option {min(unknown)!r:.40}. Take it out of the URL; for "
                "TLS, start the URL with rediss://."
            )
        given: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    except InputError:
        raise
    except (ValueError, TypeError):
        raise InputError(f"{shown} is no Redis URL. Write it like redis://host:6379/0.") from None
    kind = given.pop("connection_class", redis.Connection)
    if kind is not redis.UnixDomainSocketConnection and urlsplit(url).path.strip("/0123456789"):
        raise InputError(f"{shown}: a Redis database is a number. Write it like redis://host/0.")
    switches = {str(given.pop(name, name in names)).lower() for name in _SWITCHES}
    if switches - {"false", "0", "no", "off"} or names & _TLS:
        if kind is redis.UnixDomainSocketConnection:
            raise InputError(f"{shown}: a Unix socket has no TLS. Write it like rediss://host/0.")
        kind = redis.SSLConnection
    arguments = {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        **{name: value for name, value in given.items() if name not in _IGNORED},
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
    }
    if not all(0 < arguments[f"socket_{name}"] < 1e6 for name in ("timeout", "connect_timeout")):
        raise InputError(f"{shown}: a timeout is out of range. Give seconds, such as 5.")
    if kind is redis.SSLConnection:
        arguments.update(_checks(shown, given))
    return kind, arguments


def _checks(shown: str, given: dict[str, Any]) -> dict[str, Any]:
    """Before its version 6, redis-py does not check the host's name unless it is told to."""
    asked = str(given.get("ssl_cert_reqs", "required")).lower().removeprefix("cert_")
    if asked not in _CHECKS:
        raise InputError(f"{shown}: the value of ssl_cert_reqs is unknown. Give required or none.")
    for name in _FILES:
        if name in given and not Path(given[name]).exists():
            raise InputError(f"{shown}: there is no file at {name}. Correct its path.")
    return {
        "ssl_cert_reqs": _CHECKS[asked],
        "ssl_check_hostname": asked != "none" and given.get("ssl_check_hostname", True),
    }
