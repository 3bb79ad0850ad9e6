"""Checking what callers pass as texts: strings, their own tokens, or missing values."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeGuard

from storyfold.errors import InputError
from storyfold.model import is_missing

Text: TypeAlias = str | Iterable[str] | None  # as a caller gives it
CheckedText: TypeAlias = str | Collection[str]


def checked_texts(texts: Iterable[Text]) -> list[CheckedText]:
    """Give all strings or all token collections, with a missing value as an empty one."""
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(
            f"texts is a single {type(texts).__name__}. Pass a list of texts: [text] for just one."
        )
    if hasattr(texts, "columns"):
        raise InputError("texts is a whole frame. Pass one of its columns, such as frame['body'].")
    items = list(texts)
    if all(type(item) is str for item in items):
        return items  # type: ignore[return-value]
    present = [_checked_text(item, position) for position, item in enumerate(items)]
    has_strings = any(isinstance(item, str) for item in present)
    has_tokens = any(item is not None and not isinstance(item, str) for item in present)
    if has_strings and has_tokens:
        raise InputError("texts mixes strings and token lists. Pass all of one kind.")
    empty: CheckedText = () if has_tokens else ""
    return [empty if item is None else item for item in present]


def are_strings(texts: Sequence[CheckedText]) -> TypeGuard[Sequence[str]]:
    """Whether checked texts are strings, and not the caller's own tokens."""
    return not texts or isinstance(texts[0], str)


def _checked_text(item: object, position: int) -> CheckedText | None:
    if isinstance(item, str | Mapping | list | tuple | set | frozenset):
        return item
    if isinstance(item, Iterable) and not isinstance(item, bytes | bytearray):
        return list(item)
    if is_missing(item):
        return None
    raise InputError(
        f"texts[{position}] is of type {type(item).__name__}. "
        "Give a string (decode bytes first) or a list of tokens."
    )
