"""Why a message was not delivered."""

from storyfold.errors import StoryfoldError


class DeliveryError(StoryfoldError):
    """A message was not delivered. Its text holds no secret, and may be stored and shown."""
