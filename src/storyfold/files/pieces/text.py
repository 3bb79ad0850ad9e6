"""A file's text, which can be gone through any number of times in pieces of whole lines."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

# More than any format looks at to recognise a file, or to find its delimiter and its header.
_START_CHARACTERS = 300_000
_END_CHARACTERS = 8192


@dataclass(frozen=True, slots=True)
class Text:
    """The decoded text of one file.

    Attributes:
        pieces: Gives all of it anew. Each piece but the last ends a line.
        length: In characters.
        start: Its first lines, or all of it.
        end: Its last characters.
    """

    pieces: Callable[[], Iterator[str]]
    length: int
    start: str
    end: str

    @property
    def is_in_memory(self) -> bool:
        return len(self.start) == self.length

    def whole(self) -> str:
        return "".join(self.pieces())

    def edges(self) -> str:
        """All of it if it is in memory; else its start and its end."""
        return self.start if self.is_in_memory else self.start + self.end

    def line_at(self, position: int) -> int:
        """The number, from 1, of the line that has this character."""
        line = 1
        for piece in self.pieces():
            line += piece.count("\n", 0, position)
            position -= len(piece)
            if position <= 0:
                break
        return line

    def trimmed(self, first: int = 0, last: int = 0) -> "Text":
        """The text less a few characters of its first line and of its last."""
        stop = self.length - last
        if self.is_in_memory:
            return text_of(self.start[first:stop])

        def pieces() -> Iterator[str]:
            position = 0
            for piece in self.pieces():
                yield piece[max(first - position, 0) : stop - position]
                position += len(piece)

        return Text(pieces, stop - first, self.start[first:], self.end[: len(self.end) - last])


def text_of(whole: str) -> Text:
    """Text that is in memory anyway, as one piece."""
    return Text(lambda: iter([whole]), len(whole), whole, whole[-_END_CHARACTERS:])


def text_in_parts(parts: Callable[[], Iterable[str]]) -> Text:
    """The text that `parts` gives each time, cut anywhere. This goes through it once."""
    first_pieces = []
    shown = length = 0
    end = ""
    for piece in _whole_lines(parts()):
        if shown < _START_CHARACTERS:
            first_pieces.append(piece)
            shown += len(piece if shown else piece.lstrip())
        length += len(piece)
        end = (end + piece[-_END_CHARACTERS:])[-_END_CHARACTERS:]
    start = "".join(first_pieces)
    if len(start) == length:
        return text_of(start)
    return Text(lambda: _whole_lines(parts()), length, start, end)


def _whole_lines(parts: Iterable[str]) -> Iterator[str]:
    open_line: list[str] = []
    for part in parts:
        # A CR at the very end may be the first half of CR LF.
        cut = part.rfind("\n") + 1 or part.rfind("\r", 0, -1) + 1
        if cut:
            yield "".join([*open_line, part[:cut]])
            open_line.clear()
        open_line.append(part[cut:])
    if rest := "".join(open_line):
        yield rest
