"""Why a message was not delivered, in our own words: the far end's may echo a secret."""

import smtplib
import socket
import ssl
from collections.abc import Iterator
from http import HTTPStatus

from storyfold.errors import StoryfoldError

_CHECK_TOKEN = "Check the token or password in the address, and that it has not been revoked."
_CHECK_HOST = "Check the host and port in the address, and that the server is running."
_TRY_LATER = "Try again later."

# The first that fits is taken, so a class stands before those that it derives from.
_BY_ERROR: dict[type[BaseException], str] = {
    smtplib.SMTPAuthenticationError: (
        "the mail server refused the sign-in. Check the user and the password; many providers "
        "want an app password."
    ),
    smtplib.SMTPRecipientsRefused: (
        "the mail server refused the recipient. Check `to` in the address, and whether the server "
        "wants a sign-in."
    ),
    smtplib.SMTPSenderRefused: (
        "the mail server refused the sender. Set `from` in the address to one that it allows, and "
        "check whether it wants a sign-in or TLS (mailtos://)."
    ),
    smtplib.SMTPNotSupportedError: (
        "the mail server does not offer the TLS or the sign-in that the address asks for. Check "
        "its port, and `mode` (starttls or ssl)."
    ),
    ssl.SSLCertVerificationError: (
        "the server's certificate is not trusted. Check the host's name, or have this machine "
        "trust the certificate's issuer."
    ),
    ssl.SSLError: "no TLS connection could be made. Check that the address's port is one for TLS.",
    socket.gaierror: "the host's name was not found. Check its spelling, and this machine's DNS.",
    ConnectionRefusedError: f"the connection was refused. {_CHECK_HOST}",
    TimeoutError: f"the connection timed out. {_CHECK_HOST}",
}
_BY_STATUS = {
    400: "Check the recipient or channel in the address, and its options.",
    401: _CHECK_TOKEN,
    403: _CHECK_TOKEN,
    404: "Check the path or token in the address, and that the webhook still exists.",
    410: "The webhook or its channel is gone. Make a new one.",
    429: "Try again later, or send fewer alerts to it.",
}
_BY_STATUS_CLASS = {3: "Give the address that it redirects to.", 5: _TRY_LATER}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class DeliveryError(StoryfoldError):
    """A message was not delivered. Its text holds no secret, and may be stored and shown."""


def explained(error: BaseException | None, status: int | None) -> str:
    """The cause and the remedy, from the last error or HTTP status that an attempt met."""
    causes = list(_chain(error))
    for kind, explanation in _BY_ERROR.items():
        if any(isinstance(cause, kind) for cause in causes):
            return explanation
    if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 600:
        remedy = _TRY_LATER if error.smtp_code < 500 else "Ask its administrator why."
        return f"the mail server refused the message (SMTP {error.smtp_code}). {remedy}"
    if status and status >= HTTPStatus.MULTIPLE_CHOICES:
        answer = f"HTTP {status} {_PHRASES.get(status, '')}".strip()
        remedy = _BY_STATUS.get(status) or _BY_STATUS_CLASS.get(status // 100, "Check the address.")
        return f"the server answered {answer}. {remedy}"
    if isinstance(error, OSError):
        return f"the connection failed or was cut off. {_CHECK_HOST}"
    return "the message was not accepted. Check the token and every recipient in the address."


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__
