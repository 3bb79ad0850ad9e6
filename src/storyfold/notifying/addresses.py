"""Which addresses can be used, and how one is named without its secrets."""

import hashlib
import ipaddress
import re
from contextlib import suppress
from functools import cache

from publicsuffixlist import PublicSuffixList

from storyfold.errors import InputError, StoryfoldError
from storyfold.notifying.child import call_in_child
from storyfold.notifying.plugins import service_of
from storyfold.notifying.service import Kind, Service

LONGEST_ADDRESS = 2000
_SECONDS_TO_READ = 30  # which includes loading Apprise on a busy machine
_BARE_EMAIL = re.compile(r"(?:mailto:)?[^@/:]+@[^@/:]+", re.I)
_SECOND_ADDRESS = re.compile(r"[\s,;][a-z0-9]+://", re.I)


def checked_address(address: str) -> str:
    """Check one Apprise URL of up to 2,000 characters, without contacting anything.

    Returns:
        The address, trimmed.

    Raises:
        InputError: It cannot or may not be used. The message repeats no part of it.
    """
    checked_service(address)
    return address.strip()


def shown_address(address: str) -> str:
    """A label with no secret, such as "Slack #3fa2" or "E-Mail (example.com) #91c0".

    The tag is the same for the same address. One that cannot be used is "Address" and a tag.
    """
    try:
        service = checked_service(address)
    except InputError:
        return f"Address #{_tag(address)}"
    place = _public_place(service, address)
    name = f"{service.name} ({place})" if place else service.name
    return f"{name} #{_tag(address)}"


def checked_service(address: str) -> Service:
    """The service behind an address. Raises as `checked_address` does."""
    if not isinstance(address, str) or not address.strip():
        raise InputError("The address is empty. Give an Apprise URL, such as jsons://host/path.")
    address = address.strip()
    _check_form(address)
    try:
        return call_in_child(_SECONDS_TO_READ, service_of, address)
    except OSError as error:
        raise StoryfoldError(
            f"Apprise could not be run ({str(error) or 'it took too long'}). Check that "
            "`python -c 'import apprise'` works, and try again."
        ) from None


def _check_form(address: str) -> None:
    if len(address) > LONGEST_ADDRESS:
        raise InputError(
            f"The address has {len(address):,} characters. Give one of up to {LONGEST_ADDRESS:,}."
        )
    if _SECOND_ADDRESS.search(address):
        raise InputError("The address seems to be several. Give each one by itself.")
    if not address.isprintable():
        raise InputError("The address has a line break or a hidden character. Copy it again.")
    if _BARE_EMAIL.fullmatch(address):
        raise InputError(
            "The address is a bare e-mail address, and mail needs a server to send it. Write "
            "mailtos://USER:PASSWORD@smtp.example.com?from=news@example.com&to=you@example.com."
        )


def _public_place(service: Service, address: str) -> str:
    """The host's domain. A subdomain may be a webhook's whole secret."""
    # Other services may have a token in the host's place.
    if service.kind not in (Kind.SMTP, Kind.WEBHOOK) or _may_be_misread(address, service.host):
        return ""
    host = service.host.lower()
    with suppress(ValueError):
        return str(ipaddress.ip_address(host.strip("[]")))
    return host if host == "localhost" else _suffixes().privatesuffix(host) or ""


def _may_be_misread(address: str, host: str) -> bool:
    """Whether the host may be a piece of a password that has an unescaped /, ? or @ in it."""
    before_query = address.partition("?")[0]
    return host.lower() not in before_query.rpartition("@")[2].lower()


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(only_icann=True, accept_unknown=False)


def _tag(address: str) -> str:
    """Short, and slow to compute, so that it is of little use for testing guessed passwords."""
    encoded = str(address).strip().encode(errors="replace")
    return hashlib.scrypt(encoded, salt=b"storyfold address", n=2**13, r=8, p=1, dklen=2).hex()
