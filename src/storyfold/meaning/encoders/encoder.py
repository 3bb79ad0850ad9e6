"""What Storyfold asks of any encoder, and the checks on what it gives back."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from storyfold import progress
from storyfold.errors import InputError, StoryfoldError
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Float32s

# A model is known by what it makes of this. It is part of the newsroom's format.
SAMPLE_TEXT = "Storm closes the harbour. 태풍으로 항구 폐쇄. 风暴导致港口关闭。"
_BATCH = 64  # texts, between two reports of progress
_ROUNDING = 0.005
_SAME_MODEL = 0.995  # a cosine; another processor, or half the precision, stays above it


class ModelError(StoryfoldError):
    """A model cannot be loaded or reached, or gives something that is no vectors."""


class Encoder(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Give a vector for each text, as an array or as lists of numbers."""


def checked_encoder(encoder: Any) -> Encoder | None:
    """A caller's `encoder`, or an InputError."""
    if isinstance(encoder, str):  # it has a method of that name
        raise InputError(
            f"encoder is the text {encoder!r:.80}. Give storyfold.Model(name), or any object "
            "with encode(texts)."
        )
    if encoder is None or callable(getattr(encoder, "encode", None)):
        checked: Encoder | None = encoder
        return checked
    raise InputError(
        f"encoder is {encoder!r:.80}. Give storyfold.Model(name), or any object with encode(texts)."
    )


def encoded(encoder: Encoder, texts: Sequence[str], stage: str = "Encoding") -> Float32s:
    """A row for each of one or more texts, of length 1 or else all 0. A repeat is encoded once.

    Raises:
        ModelError: The encoder's answer does not fit.
    """
    # A batch is as slow as if all its texts were its longest. Bytes count Korean and Chinese in full.
    distinct = sorted(dict.fromkeys(texts), key=lambda text: len(text.encode()))
    batches: list[Float32s] = []
    for start in range(0, len(distinct), _BATCH):
        progress.report(stage, start, len(distinct))
        some = distinct[start : start + _BATCH]
        batches.append(as_vectors(encoder.encode(some), len(some)))
        check_widths(batches[0], batches[-1])
    row_of = {text: row for row, text in enumerate(distinct)}
    return unit_rows(np.concatenate(batches))[[row_of[text] for text in texts]]


def as_vectors(answer: Any, count: int) -> Float32s:
    """An encoder's answer for so many texts, or a ModelError."""
    remedy = "It must give one list of numbers for each text, all of one length."
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(answer, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise ModelError(
            f"The model gave a {type(answer).__name__} that is no matrix. {remedy}"
        ) from None
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
        raise ModelError(
            f"The model gave the shape {vectors.shape} for {counted(count, 'text')}. {remedy}"
        )
    if not np.isfinite(vectors).all():
        raise ModelError(f"The model gave NaN, null or infinity. {remedy}")
    return vectors


def check_widths(earlier: Float32s, later: Float32s) -> None:
    if earlier.shape[-1] != later.shape[-1]:
        raise ModelError(
            f"The model gave vectors of {earlier.shape[-1]} numbers, and then of "
            f"{later.shape[-1]}. They must all be of one length; if the model was changed, try again."
        )


def unit_rows(vectors: Float32s, shortest: float = 0) -> Float32s:
    """One that is no longer than `shortest` becomes all 0."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > shortest, lengths, np.inf), np.float32)


def centred_rows(vectors: Float32s, centres: Float32s) -> Float32s:
    """Of vectors of about length 1. Where only rounding is left of one, it says nothing."""
    return unit_rows(vectors - centres, _ROUNDING)


def are_of_one_model(one: Float32s, other: Float32s) -> bool:
    """Given the vectors that each made of the same text."""
    if one.shape != other.shape:
        return False
    return np.array_equal(one, other) or float(unit_rows(one) @ unit_rows(other)) > _SAME_MODEL
