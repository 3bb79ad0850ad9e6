"""What can be wrong with a feed, and the errors that say so."""

from enum import StrEnum, auto

from storyfold.errors import InputError, StoryfoldError


class Trouble(StrEnum):
    """A failure in a word, which is stored. The pages have a text for each in their languages."""

    ADDRESS = auto()  # what was typed is no web address
    TAKEN = auto()  # another feed has it
    NO_EXTRACTOR = auto()  # full text is asked for, and its library is not installed
    UNKNOWN_HOST = auto()
    NO_CONNECTION = auto()
    BROKEN_OFF = auto()
    TIMEOUT = auto()
    CERTIFICATE = auto()
    PROXY = auto()
    REDIRECTS = auto()
    MISSING = auto()
    GONE = auto()
    DENIED = auto()
    BUSY = auto()
    SERVER = auto()
    TOO_LARGE = auto()
    NOT_A_FEED = auto()
    UNREADABLE = auto()


_OF_STATUS = {
    401: Trouble.DENIED,
    402: Trouble.DENIED,
    403: Trouble.DENIED,
    404: Trouble.MISSING,
    410: Trouble.GONE,
    429: Trouble.BUSY,
    451: Trouble.DENIED,
}
_USUAL_REMEDIES = {
    Trouble.NO_CONNECTION: "Check the address, and whether the site is up.",
    Trouble.BROKEN_OFF: "If that lasts, tell its publisher.",
    Trouble.TIMEOUT: "Check whether the site is up.",
    Trouble.REDIRECTS: "Open it in a browser, and give the address where it ends.",
    Trouble.MISSING: "Check the address; the feed may have moved.",
    Trouble.GONE: "Find its new address, or remove it.",
    Trouble.DENIED: "If it needs a password, put that in the address. Else ask its publisher.",
    Trouble.BUSY: "Try again later.",
    Trouble.SERVER: "If that lasts, tell its publisher.",
    Trouble.TOO_LARGE: "Use a shorter feed of that site.",
    Trouble.UNREADABLE: "Tell its publisher.",
}


def trouble_of_status(status: int) -> Trouble:
    return _OF_STATUS.get(status, Trouble.SERVER)


class FetchError(StoryfoldError):
    """A document could not be had. The message never holds its address, which may have a secret.

    Attributes:
        trouble: What kind of failure it is. Unless a remedy is given, that kind's ends the message.
        retry_after: The seconds for which the server has asked to be left alone, or 0.
    """

    def __init__(
        self, trouble: Trouble, cause: str, remedy: str = "", *, retry_after: float = 0
    ) -> None:
        super().__init__(f"{cause} {remedy or _USUAL_REMEDIES[trouble]}")
        self.trouble = trouble
        self.retry_after = retry_after


class FeedRefusedError(InputError):
    """A feed cannot be subscribed to as it was given."""

    def __init__(self, trouble: Trouble, message: str) -> None:
        super().__init__(message)
        self.trouble = trouble
