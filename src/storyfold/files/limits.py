"""Limits on input, far above real use, past which a file is refused before it fills the memory."""

from storyfold.errors import InputError

LONGEST_RECORD = 16 << 20  # bytes in a line, and characters in a row
DEEPEST_NESTING = 100
MOST_COLUMNS = 16_384
_MOST_EXPANSION = 100  # times a packed file's size
_ALWAYS_ALLOWED = 128 << 20  # unpacked bytes


def most_unpacked(packed: int) -> int:
    """The most bytes that a packed file of this size may unpack to."""
    return max(_MOST_EXPANSION * packed, _ALWAYS_ALLOWED)


def too_compressed(name: str) -> InputError:
    return InputError(
        f"{name}: unpacks to over {_ALWAYS_ALLOWED >> 20} MB and {_MOST_EXPANSION} times its size. "
        "If it is meant to, unpack it or save it as CSV first."
    )


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: one record is over {LONGEST_RECORD >> 20} MB. Split it, or look for a quote "
        "that is not closed."
    )


def too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: nested more than {DEEPEST_NESTING} deep. Flatten it to one object a row."
    )


def check_record(place: str, record: object) -> None:
    """Raise InputError if the record, with all that it holds, is too long or nested too deep."""
    level = [record]
    size = 0
    for _ in range(DEEPEST_NESTING + 1):
        size += sum(len(value) if isinstance(value, str | bytes) else 1 for value in level)
        if size > LONGEST_RECORD:
            raise too_long(place)
        level = _level_below(level)
        if not level:
            return
    raise too_deep(place)


def _level_below(level: list[object]) -> list[object]:
    below: list[object] = []
    for value in level:
        if isinstance(value, dict):
            below += value.values()
        elif isinstance(value, list):
            below += value
    return below
