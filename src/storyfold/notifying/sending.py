"""Sending one briefing to one address."""

from contextlib import suppress

from storyfold.errors import StoryfoldError
from storyfold.notifying.addresses import checked_service
from storyfold.notifying.child import call_in_child
from storyfold.notifying.compact import compact_message, stories_that_fit
from storyfold.notifying.failures import DeliveryError
from storyfold.notifying.mail import mail_message
from storyfold.notifying.plugins import deliver
from storyfold.notifying.service import Kind, Message, Service
from storyfold.report.briefing.contents import Briefing
from storyfold.report.briefing.outline import outline_of

SECONDS_TO_DELIVER = 60
_MAIL = (Kind.SMTP, Kind.MAIL_API)


def send(address: str, briefing: Briefing) -> None:
    """Make one attempt to send it, as one message. The far end is given 60 seconds in all.

    It blocks, and may be called from several threads at once.

    Raises:
        DeliveryError: It did not arrive, or not for every recipient, or that is not known.
    """
    try:
        service = checked_service(address)
    except StoryfoldError as error:
        raise DeliveryError(str(error)) from None
    message = message_for(service, briefing)
    try:
        call_in_child(SECONDS_TO_DELIVER, deliver, address.strip(), message)
    except TimeoutError:
        raise DeliveryError(
            f"{service.name}: timed out, with no whole answer in {SECONDS_TO_DELIVER:g} seconds. "
            "The message may have arrived. Check that the server is working."
        ) from None
    except OSError as error:
        raise DeliveryError(
            f"{service.name}: the process that sends ended early ({error}). Try again."
        ) from None


def room_for(address: str, briefing: Briefing) -> int:
    """How many of its stories one message can name. An address that is unusable is left to `send`."""
    with suppress(StoryfoldError):
        if (service := checked_service(address)).kind not in _MAIL:
            return stories_that_fit(outline_of(briefing), service)
    return len(briefing.stories)


def message_for(service: Service, briefing: Briefing) -> Message:
    compose = mail_message if service.kind in _MAIL else compact_message
    return compose(outline_of(briefing), service)
