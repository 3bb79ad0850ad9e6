"""Sending a briefing to an address, through Apprise. No secret of the address comes back out."""

from storyfold.notifying.addresses import checked_address, shown_address
from storyfold.notifying.failures import DeliveryError
from storyfold.notifying.sending import send

__all__ = ["DeliveryError", "checked_address", "send", "shown_address"]
