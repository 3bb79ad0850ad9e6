"""Lines that show how two texts differ: `…as before [-only in one-]{+only in the other+} and…`."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from storyfold.sketch.inputs.texts import CheckedText
from storyfold.sketch.tokens import token_as_string

# Han, kana and Thai have no spaces, and are compared by the character.
_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_PIECE = re.compile(rf"[{_UNSPACED}] ?|[^ {_UNSPACED}]+ ?")
_NO_LETTER = re.compile(r"[\W_]+")
_MOST_READ = 200_000  # characters
_MOST_COMPARED = 1500  # pieces, from the first that differs; difflib is quadratic
_MOST_CHANGES = 2
_FEW_PIECES = 2  # so many equal ones between two changes make one of them
_CONTEXT = 20  # characters on either side of a change
_LONGEST_CHANGE = 40
_LONGEST_OPENING = 60


class _Change(NamedTuple):
    """Where the pieces of two texts differ."""

    old: slice
    new: slice

    @property
    def size(self) -> int:
        return int(self.old.stop - self.old.start + self.new.stop - self.new.start)

    def through(self, later: "_Change") -> "_Change":
        """One change from this one's start to the later one's end."""
        return _Change(slice(self.old.start, later.old.stop), slice(self.new.start, later.new.stop))


def opening_of(text: CheckedText) -> str:
    """Enough to know a text by."""
    return _shortened(_as_line(text, 10 * _LONGEST_OPENING), _LONGEST_OPENING)


def differences_between(
    old_text: CheckedText, new_text: CheckedText, *, signs_count: bool
) -> list[str]:
    """A line for each of the largest changes, with a few words around it."""
    old = _PIECE.findall(_as_line(old_text, _MOST_READ))
    new = _PIECE.findall(_as_line(new_text, _MOST_READ))
    changes = _changes(_comparable(old, signs_count), _comparable(new, signs_count))
    largest = sorted(changes, key=lambda change: -change.size)[:_MOST_CHANGES]
    lines = [_marked(old, new, change) for change in changes if change in largest]
    if len(changes) > len(largest):
        lines[-1] += f" ({len(changes):,} changes in all)"
    if max(len(old_text), len(new_text)) > _MOST_READ:
        lines.append(f"(Only the first {_MOST_READ:,} characters were searched for changes.)")
    return lines or [opening_of(new_text)]


def _marked(old: list[str], new: list[str], change: _Change) -> str:
    removed = _shortened("".join(old[change.old]).strip(), _LONGEST_CHANGE)
    added = _shortened("".join(new[change.new]).strip(), _LONGEST_CHANGE)
    marks = (f"[-{removed}-]" if removed else "") + (f"{{+{added}+}}" if added else "")
    before = _shortened("".join(new[: change.new.start])[::-1], _CONTEXT)[::-1]
    after = _shortened("".join(new[change.new.stop :]), _CONTEXT)
    return " ".join(filter(None, [before.strip(), marks, after]))


def _as_line(text: CheckedText, most: int) -> str:
    """With nothing that could command a terminal. The caller's own tokens have no order."""
    whole = text if isinstance(text, str) else " ".join(sorted(set(map(token_as_string, text))))
    start = whole[:most]
    unsafe = {ord(char): " " for char in set(start) if not char.isprintable()}
    return " ".join(start.translate(unsafe).split())


def _comparable(pieces: list[str], signs_count: bool) -> list[str]:
    folded = [piece.strip().casefold() for piece in pieces]
    return folded if signs_count else [_NO_LETTER.sub("", piece) or piece for piece in folded]


def _equal_start(old: list[str], new: list[str]) -> int:
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))


def _unequal_stretches(old: list[str], new: list[str]) -> Iterator[_Change]:
    start = _equal_start(old, new)
    stop = start + _MOST_COMPARED
    matcher = SequenceMatcher(None, old[start:stop], new[start:stop], autojunk=False)
    *steps, last = matcher.get_opcodes() or [("equal", 0, 0, 0, 0)]
    for kind, *places in steps:
        if kind != "equal":
            old_start, old_stop, new_start, new_stop = (start + place for place in places)
            yield _Change(slice(old_start, old_stop), slice(new_start, new_stop))
    # All that differs from the last step on counts as one, since the comparing may have ended there.
    _, old_start, _, new_start, _ = last
    equal = start + _equal_start(old[start + old_start :], new[start + new_start :])
    old_start, new_start = old_start + equal, new_start + equal
    equal_end = _equal_start(old[old_start:][::-1], new[new_start:][::-1])
    if (old_start, new_start) != (len(old), len(new)):
        yield _Change(
            slice(old_start, len(old) - equal_end), slice(new_start, len(new) - equal_end)
        )


def _changes(old: list[str], new: list[str]) -> list[_Change]:
    changes: list[_Change] = []
    for change in _unequal_stretches(old, new):
        if changes and change.new.start - changes[-1].new.stop <= _FEW_PIECES:
            changes[-1] = changes[-1].through(change)
        else:
            changes.append(change)
    return changes


def _shortened(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    whole_words, _, _ = text[:most].rpartition(" ")
    return f"{whole_words if 2 * len(whole_words) > most else text[:most]}…"
