"""What follows from new articles, as commands tell it: links, messages and expiry."""

from typing import TYPE_CHECKING

from storyfold.cli import terminal
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.newsroom import LinkingStatus, Sent


def note_linking(status: "LinkingStatus") -> None:
    if status.failure:
        return
    if status.is_running:
        linked = counted(status.linked, "story has", "stories have")
        terminal.note(f"{linked} counterparts in other languages.")
    elif status.waiting:
        waiting = counted(status.waiting, "story waits", "stories wait")
        terminal.note(
            f"{waiting} for the model {status.model}. A server that has it "
            "links them; so does `add`, given --model and any --model-url as before."
        )


def note_sent(sent: "Sent") -> None:
    if sent.messages:
        terminal.note(f"Sent {counted(sent.messages, 'message')}.")
    for failure in sent.failures:
        terminal.note(failure)


def note_expired(count: int) -> None:
    if count > 0:
        articles = counted(count, "old article")
        terminal.note(f"The retention deleted {articles}. --retention 0d keeps all.")
