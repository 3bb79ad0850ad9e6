"""Checking what callers pass as texts: strings, their own tokens, or missing values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from os import PathLike
from typing import Any, TypeAlias, cast

import numpy as np

from storyfold.errors import InputError, warn
from storyfold.model import is_missing
from storyfold.sketch.arrays.threads import size_cuts
from storyfold.sketch.inputs.columns import python_values, texts_in_column
from storyfold.sketch.inputs.stored import text_store
from storyfold.sketch.inputs.texts import CheckedText, Texts, Token, listed

Text: TypeAlias = str | Iterable[Token] | None  # as a caller gives it

BATCH = 1 << 23  # characters that are taken from an iterable at a time
_TOKEN_COST = 8  # characters
_TEXT_COST = 64  # characters, even if it is empty


def checked_texts(texts: Iterable[Text], *, checks_weights: bool = False) -> Texts:
    """Give all strings or all token collections, with a missing value as an empty one.

    A caller who `checks_weights` refuses rows itself, so needs no warning of them.
    """
    _check_collection(texts, "texts")
    in_column = texts_in_column(texts)
    if in_column is not None:
        return in_column
    return listed(_of_one_kind(list(python_values(texts)), "texts", checks_weights=checks_weights))


@contextmanager
def stored_if_streamed(texts: Iterable[Text]) -> Iterator[Texts]:
    """As `checked_texts`, but strings that come from a long stream go to a temporary file."""
    if hasattr(texts, "__len__"):
        yield checked_texts(texts)
        return
    _check_collection(texts, "texts")
    batches = _lists_of(texts)
    with text_store() as stored:
        count = 0
        for batch in batches:
            checked = _of_one_kind(batch, "texts", count)
            if not isinstance(checked[0], str):
                if stored.finished().lengths.any():
                    raise _mixed("texts")
                empty_so_far = [None] * count
                yield checked_texts([*empty_so_far, *checked, *chain.from_iterable(batches)])
                return
            stored.extend(cast(list[str], checked))
            count += len(batch)
        yield stored.finished()


def checked_batches(texts: Iterable[Text], name: str) -> Iterator[Texts]:
    """Go through the texts once, and hold only a few at a time. `name` is for messages."""
    _check_collection(texts, name)
    in_column = texts_in_column(texts)
    if in_column is not None:
        for start, stop in pairwise(size_cuts(in_column.lengths, BATCH)):
            yield in_column.part(np.arange(start, stop))
        return
    count = 0
    for batch in _lists_of(python_values(texts)):
        yield listed(_of_one_kind(batch, name, count))
        count += len(batch)


def _check_collection(texts: object, name: str) -> None:
    is_frame = hasattr(type(texts), "columns") or hasattr(type(texts), "column_names")
    if is_frame and not isinstance(texts, Mapping):
        raise InputError(
            f"{name} is a whole frame. Pass one of its columns, such as frame['body']."
        )
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(
            f"{name} is a single {type(texts).__name__}. Pass a list of texts: [text] for just one."
        )


def _mixed(name: str) -> InputError:
    return InputError(f"{name} mixes strings and token lists. Pass all of one kind.")


def _lists_of(texts: Iterable[Any]) -> Iterator[list[Any]]:
    batch = []
    size = 0
    for text in texts:
        if type(text) is str:
            size += len(text) + _TEXT_COST
        else:
            # It may be changed, or mean something else, once the next text has been asked for.
            text = list(text) if isinstance(text, Iterator | list | set) else text
            size += _TOKEN_COST * (len(text) if _is_collection(text) else 0) + _TEXT_COST
        batch.append(text)
        if size >= BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _is_collection(item: object) -> bool:
    return hasattr(item, "__len__") and getattr(item, "ndim", 1) > 0


def _of_one_kind(
    items: list[Any], name: str, start: int = 0, *, checks_weights: bool = False
) -> Sequence[CheckedText]:
    """`start` is the position of the first item."""
    if set(map(type, items)) <= {str}:
        return items
    present = [_checked_text(item, name, position) for position, item in enumerate(items, start)]
    has_strings = any(isinstance(item, str) for item in present)
    has_tokens = any(item is not None and not isinstance(item, str) for item in present)
    if has_strings and has_tokens:
        raise _mixed(name)
    mapping = next((item for item in present if isinstance(item, Mapping)), {})
    if not checks_weights and any(isinstance(value, str) for value in mapping.values()):
        warn(
            f"{name} has dicts, which are compared by their keys alone, as tokens. If they are rows, "
            f"pass their texts: [row['text'] for row in {name}]."
        )
    empty: CheckedText = () if has_tokens else ""
    return [empty if item is None else item for item in present]


def _checked_text(item: object, name: str, position: int) -> CheckedText | None:
    if isinstance(item, str | Mapping | list | tuple | set | frozenset):
        return item
    if isinstance(item, Iterable) and not isinstance(item, bytes | bytearray):
        return list(python_values(item))
    if is_missing(item):
        return None
    remedy = "Give a string (decode bytes first) or a list of tokens."
    if isinstance(item, PathLike):
        remedy = "Give the file's text. Only against takes paths, as a list."
    raise InputError(f"{name}[{position}] is of type {type(item).__name__}. {remedy}")
