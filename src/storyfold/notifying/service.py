"""What a message must be like to suit the service behind an address, and the message itself."""

from dataclasses import dataclass
from enum import Enum, auto

LONGEST_SUBJECT = 200  # characters, whatever a service allows


class Kind(Enum):
    SMTP = auto()
    MAIL_API = auto()  # mail through a provider's own interface
    WEBHOOK = auto()  # read by a program, which gets the text exactly
    CHAT = auto()  # all the others, any of which may find markup in a text


@dataclass(frozen=True, slots=True, kw_only=True)
class Service:
    """What Apprise knows of an address.

    Attributes:
        name: Such as "Slack".
        host: For some services this is the token. It is not to be shown as it is.
        takes_markdown: Whether that is its own format.
        longest_subject: 0 if it has none, and the subject becomes the text's first line.
        most_lines: 0 if there is no limit.
    """

    name: str
    kind: Kind
    host: str
    takes_markdown: bool
    longest_subject: int
    longest_text: int
    most_lines: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    subject: str
    text: str
    is_markdown: bool = False
    html: str | None = None
