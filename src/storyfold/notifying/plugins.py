"""All calls to Apprise. They run in the child, and nothing that Apprise says is passed on."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from storyfold.errors import InputError
from storyfold.notifying.failures import DeliveryError, explained
from storyfold.notifying.service import Kind, Message, Service

_SYNTAX = "https://github.com/caronc/apprise/wiki"
# Apprise's own 4 seconds are too few for a mail server that scans what it takes.
_TIMEOUTS = {"cto": 20, "rto": 20}
_STATUS = re.compile(r"\berror=(\d{3})\b")  # as nearly every plugin logs an HTTP status

# By the names of Apprise's classes, less "Notify".
_MAIL_APIS = (
    "ACS Brevo Groundmail MailerSend Mailgun Office365 Postmark Resend SendGrid SendPulse SES "
    "SMTP2Go SparkPost"
).split()
_KINDS = {
    "Email": Kind.SMTP,
    **dict.fromkeys(_MAIL_APIS, Kind.MAIL_API),
    **dict.fromkeys(["JSON", "Form", "XML"], Kind.WEBHOOK),
}
_LOCAL = "Blink1 CUPS DBus GLib Gnome MacOSX RSyslog Syslog Vapid Windows".split()
_FILE_OPTIONS = ("keyfile", "subfile", "pgp_key", "pgp_privkey")


def service_of(address: str) -> Service:
    """Describe the address's service, without contacting it.

    Raises:
        InputError: The address cannot or may not be used.
    """
    plugin = _plugin_for(address)
    formats = plugin.notify_format
    own_format = formats[0] if isinstance(formats, tuple | list) else formats
    return Service(
        name=str(plugin.service_name),
        kind=_KINDS.get(_short_name(type(plugin)), Kind.CHAT),
        host=plugin.host or "",
        takes_markdown=own_format == "markdown",
        longest_subject=max(plugin.title_maxlen, 0),
        longest_text=plugin.body_maxlen,
        most_lines=plugin.body_max_line_count,
    )


def deliver(address: str, message: Message) -> None:
    """Make one attempt.

    Raises:
        DeliveryError: The service did not take the message, or not for every recipient.
    """
    from apprise import NotifyFormat

    plugin = _plugin_for(address)
    text_format = NotifyFormat.MARKDOWN if message.is_markdown else NotifyFormat.TEXT
    with _observed() as seen, _plain_part(message.text):
        try:
            # Not through Apprise.notify, where the address's `optional` would hide a failure.
            is_sent = plugin.notify(
                title=message.subject,
                body=message.html or message.text,
                body_format=NotifyFormat.HTML if message.html else text_format,
            )
        except Exception as error:
            is_sent = False
            seen.error = error
    if not is_sent:
        raise DeliveryError(f"{plugin.service_name}: {explained(seen.error, seen.status)}")


def _plugin_for(address: str) -> Any:
    from apprise import AppriseAsset
    from apprise.plugins import N_MGR

    options = _parsed(address)
    plugin_class = N_MGR[options["schema"]]
    name = plugin_class.service_name
    _refuse_local(plugin_class, options)
    if not plugin_class.enabled:
        raise InputError(
            f"{name} needs a Python package that is not installed. `apprise --details` names it."
        )
    asset = AppriseAsset(
        app_id="Storyfold",
        app_desc="Storyfold",
        image_url_mask="",
        image_url_logo="",
        interpret_emojis=False,
        http_redirects=False,  # a redirected POST becomes a GET, which succeeds with no message
        pgp_autogen=False,
        pem_autogen=False,
        storage_mode="memory",
    )
    # The text is made harmless for the service's own format, and fits one message as it is.
    options.pop("format", None)
    options.pop("overflow", None)
    try:
        plugin = plugin_class(**{**_TIMEOUTS, **options, "asset": asset})
    except Exception:
        raise _incomplete(name) from None
    if getattr(plugin, "invalid_targets", None):
        raise InputError(f"The {name} address has a recipient that is not valid. See {_SYNTAX}.")
    return plugin


def _parsed(address: str) -> dict[str, Any]:
    from apprise.plugins import N_MGR, url_to_dict

    try:
        options: dict[str, Any] | None = url_to_dict(address)  # type: ignore[no-untyped-call]
    except Exception:
        options = None
    if options:
        return options
    scheme = address.partition("://")[0].lower()
    if scheme in N_MGR:
        raise _incomplete(N_MGR[scheme].service_name)
    if scheme in ("http", "https"):
        raise InputError(
            "The address is a web address, but not a whole webhook URL of a service that Apprise "
            "knows. To have JSON posted to it, write jsons:// in place of https://, or json:// in "
            f"place of http://. For a chat service's own form, see {_SYNTAX}."
        )
    raise InputError(
        "The address names no service that Apprise knows. Start it with one such as mailtos://, "
        f"slack://, tgram:// or jsons://. See {_SYNTAX}."
    )


def _refuse_local(plugin_class: Any, options: dict[str, Any]) -> None:
    name = plugin_class.service_name
    if _short_name(plugin_class) in _LOCAL:
        raise InputError(
            f"{name} uses a machine's own desktop, log, devices or files, which an address may "
            "not. Give one for e-mail, a chat service or a webhook."
        )
    # Where `template` is a file, Apprise marks it private. Elsewhere it is a provider's id.
    is_template_a_file = plugin_class.template_args.get("template", {}).get("private")
    file_options = [*_FILE_OPTIONS, "template"] if is_template_a_file else _FILE_OPTIONS
    if any(options.get(option) for option in file_options):
        raise InputError(
            f"The {name} address names a template or a key file, which would be read on the "
            "server. Leave that option out."
        )


def _incomplete(name: object) -> InputError:
    return InputError(
        f"The {name} address lacks a part, or has one that is not valid. Compare it with {_SYNTAX}. "
        "In a password, write / as %2F, ? as %3F, # as %23, @ as %40 and % as %25."
    )


def _short_name(plugin_class: type) -> str:
    return plugin_class.__name__.removeprefix("Notify")


class _Observer(logging.Handler):
    """Learns why a plugin failed. It returns only False, but logs while it handles the error."""

    error: BaseException | None = None
    status: int | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(error := sys.exception(), OSError):
            self.error = error
        if record.levelno >= logging.WARNING and (found := _STATUS.findall(record.getMessage())):
            self.status = int(found[-1])


@contextmanager
def _observed() -> Iterator[_Observer]:
    observer = _Observer()
    logger = logging.getLogger("apprise")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(observer)
    try:
        yield observer
    finally:
        logger.removeHandler(observer)


@contextmanager
def _plain_part(text: str) -> Iterator[None]:
    """Apprise takes no plain part for a mail. It makes one from the HTML, without the links."""
    from apprise import NotifyFormat
    from apprise.conversion.format import CONVERTERS

    direction = NotifyFormat.HTML, NotifyFormat.TEXT
    original = CONVERTERS[direction]
    CONVERTERS[direction] = lambda html: text
    try:
        yield
    finally:
        CONVERTERS[direction] = original
