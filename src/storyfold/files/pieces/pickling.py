"""Pickling a row that will be loaded several times.

Pickle keeps strings in UTF-8, from which Korean, Chinese and Japanese take three times as long to
load as from UTF-16, and half as much room again.
"""

import pickle
from contextlib import suppress

_SHORTEST = 200  # characters that are worth the detour
_SAMPLED = 8
_FIRST_WIDE = "\u3000"


class _InUtf16:
    """Loads as the string that it was made from."""

    __slots__ = ("_data",)

    def __init__(self, text: str) -> None:
        self._data = text.encode("utf-16")

    def __reduce__(self) -> tuple[type[str], tuple[bytes, str]]:
        return str, (self._data, "utf-16")


def pickled(row: object) -> bytes:
    """What `pickle.loads` makes an equal row of."""
    if type(row) is list:
        row = [_packed(cell) if type(cell) is str and not cell.isascii() else cell for cell in row]
    elif type(row) is dict:
        row = {
            name: _packed(cell) if type(cell) is str and not cell.isascii() else cell
            for name, cell in row.items()
        }
    return pickle.dumps(row, pickle.HIGHEST_PROTOCOL)


def _packed(text: str) -> object:
    if len(text) >= _SHORTEST and max(text[:: len(text) // _SAMPLED]) >= _FIRST_WIDE:
        with suppress(UnicodeEncodeError):  # half a surrogate pair
            return _InUtf16(text)
    return text
