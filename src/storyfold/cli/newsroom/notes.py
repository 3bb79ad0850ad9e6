"""What follows from new articles, as commands tell it: links, messages and expiry."""

from typing import TYPE_CHECKING

from storyfold.cli import terminal

if TYPE_CHECKING:
    from storyfold.newsroom import LinkingStatus, Sent


def note_linking(status: "LinkingStatus") -> None:
    if status.is_running and not status.failure:
        terminal.note(f"{status.linked:,} stories have counterparts in other languages.")
    elif status.waiting and not status.is_running and not status.failure:
        terminal.note(
            f"{status.waiting:,} stories wait for the model {status.model}. A server that has it "
            "links them; so does `add`, given --model and any --model-url as before."
        )


def note_sent(sent: "Sent") -> None:
    if sent.messages:
        terminal.note(
            "Sent 1 message." if sent.messages == 1 else f"Sent {sent.messages:,} messages."
        )
    for failure in sent.failures:
        terminal.note(failure)


def note_expired(count: int) -> None:
    if count > 0:
        terminal.note(f"The retention deleted {count:,} old articles. --retention 0d keeps all.")
