"""Sending a briefing to an address, through Apprise. No secret of the address comes back out."""

from storyfold.notifying.addresses import checked_address, shown_address
from storyfold.notifying.failures import DeliveryError
from storyfold.notifying.sending import room_for, send

__all__ = ["DeliveryError", "checked_address", "room_for", "send", "shown_address"]
