"""What a database's URL asks of TLS, in the spellings of drivers and of hosting companies."""

import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass

from storyfold.errors import InputError

# From the weakest to the strongest, by PostgreSQL's names.
_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_YES = ("true", "1", "yes", "on")
_NO = ("false", "0", "no", "off")


def _switch(on: str | None, off: str | None) -> dict[str, str | None]:
    """For an option that is on or off, the mode that each value asks for. None asks for nothing."""
    return {**dict.fromkeys(_YES, on), **dict.fromkeys(_NO, off)}


def _bare(text: str) -> str:
    """An option or a value in the form in which the tables here have it."""
    return re.sub(r"[-_\s]", "", text.lower())


_ANY_MODE = {
    **_switch("require", "disable"),
    **{_bare(mode): mode for mode in _MODES},
    "disabled": "disable",
    "preferred": "prefer",
    "required": "require",
    "verifyidentity": "verify-full",
    '{"rejectunauthorized":false}': "require",
    '{"rejectunauthorized":true}': "verify-full",
}
# For each option, the mode that each of its values asks for.
_MODE_OPTIONS: dict[str, Mapping[str, str | None]] = {
    **dict.fromkeys(("ssl", "sslmode", "tls", "usessl"), _ANY_MODE),
    "requiressl": _switch("require", None),
    "ssldisabled": _switch("disable", None),
    "sslaccept": {"strict": "verify-full", "acceptinvalidcerts": "require"},
    "sslverifycert": {**_switch("verify-ca", "require"), "required": "verify-ca"},
    "sslverifyidentity": _switch("verify-full", "require"),
    "sslcheckhostname": _switch("verify-full", "require"),
}
# For each other option, the field of TlsSettings that it sets.
_FIELD_OPTIONS = {
    "sslca": "authority",
    "sslrootcert": "authority",
    "sslcapath": "authorities",
    "sslcert": "certificate",
    "sslkey": "key",
    "sslkeypassword": "password",
    "sslpassword": "password",
    "sslcipher": "ciphers",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TlsSettings:
    """What a URL asks of TLS, whichever spellings it uses."""

    mode: str | None = None  # None if the URL names none
    authority: str | None = None  # a file of certificates to trust, or "system"
    authorities: str | None = None  # a folder of them
    certificate: str | None = None  # the client's own
    key: str | None = None
    password: str | None = None  # of the key
    ciphers: str | None = None


def is_tls_option(name: str) -> bool:
    """Whether a URL's option is read here, and so must be kept from the driver."""
    return _bare(name) in _MODE_OPTIONS or _bare(name) in _FIELD_OPTIONS


def tls_in(place: str, options: Mapping[str, str]) -> TlsSettings:
    """The TLS that a URL's options ask for. Of several modes, the strongest wins.

    Raises:
        InputError: An option for the mode has an unknown value.
    """
    modes = []
    fields = {}
    for name, value in options.items():
        option = _bare(name)
        if option in _FIELD_OPTIONS:
            fields[_FIELD_OPTIONS[option]] = value
        elif option in _MODE_OPTIONS:
            meanings = _MODE_OPTIONS[option]
            if _bare(value) not in meanings:
                raise InputError(
                    f"{place}: the value of {name} is unknown. Write sslmode=require to encrypt, "
                    "or sslmode=verify-full to check the server's certificate too."
                )
            modes.append(meanings[_bare(value)])
    strongest = max(filter(None, modes), key=_MODES.index, default=None)
    return TlsSettings(mode=strongest, **fields)


def mysql_arguments(place: str, tls: TlsSettings) -> dict[str, object]:
    """What PyMySQL is given. It refuses a server without TLS once it has a context.

    Raises:
        InputError: A certificate, key or cipher cannot be used.
    """
    if tls.mode == "disable":
        return {"ssl_disabled": True}
    is_optional = tls in (TlsSettings(), TlsSettings(mode="allow"), TlsSettings(mode="prefer"))
    if is_optional:
        return {}
    context = _context_with_files(place, tls)
    names_authority = bool(tls.authority or tls.authorities)
    mode = tls.mode or ("verify-full" if names_authority else "require")
    # The certificates that MySQL makes for itself fail the stricter checks of Python 3.13.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.check_hostname = mode == "verify-full"
    if not names_authority and not mode.startswith("verify"):
        context.verify_mode = ssl.CERT_NONE
    return {"ssl": context}


def _context_with_files(place: str, tls: TlsSettings) -> ssl.SSLContext:
    authority_file = None if tls.authority == "system" else tls.authority
    try:
        context = ssl.create_default_context(cafile=authority_file, capath=tls.authorities)
        if tls.certificate:
            context.load_cert_chain(tls.certificate, tls.key, tls.password or "")
        if tls.ciphers:
            context.set_ciphers(tls.ciphers)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{place}: a certificate, key or cipher in the URL cannot be used ({error}). Check "
            "that each path leads to a PEM file."
        ) from None
    return context


def postgresql_arguments(place: str, tls: TlsSettings) -> dict[str, object]:
    """What psycopg is given.

    Raises:
        InputError: The URL names a folder of certificates or ciphers, which libpq does not take.
    """
    if tls.authorities or tls.ciphers:
        raise InputError(
            f"{place}: PostgreSQL takes no folder of certificates and no ciphers. Name one file "
            "with sslrootcert."
        )
    mode = tls.mode
    # Left to itself, libpq would ignore these files and go on in the clear.
    if not mode and (tls.authority or tls.certificate) and "PGSSLMODE" not in os.environ:
        mode = "verify-full" if tls.authority == "system" else "require"
    arguments = {
        "sslmode": mode,
        "sslrootcert": tls.authority,
        "sslcert": tls.certificate,
        "sslkey": tls.key,
        "sslpassword": tls.password,
    }
    return {name: value for name, value in arguments.items() if value}
