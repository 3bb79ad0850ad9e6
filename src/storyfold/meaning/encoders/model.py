"""A model by its name, with the cache before it."""

import hashlib
import math
import os
import threading
import time
from collections.abc import Iterable
from os import PathLike, fspath

import numpy as np

from storyfold.errors import InputError
from storyfold.meaning.encoders.encoder import (
    SAMPLE_TEXT,
    Encoder,
    ModelError,
    are_of_one_model,
    as_vectors,
    check_widths,
)
from storyfold.meaning.encoders.local import LocalEncoder
from storyfold.sketch.arrays.dtypes import Float32s

_LONGEST_NAME = 1000  # characters
_TRUSTED_FOR = 60  # seconds after its sample was checked, for which a model is the same one


class Model:
    """A multilingual embedding model, for the `encoder` of `group` or of a `Newsroom`.

    Nothing is loaded, downloaded or sent until a text has to be encoded. Vectors are kept in the
    user's cache folder, by model and text, so a text is encoded once. Safe to share between threads.

    Args:
        name: Its name on huggingface.co, such as
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", or its folder. That needs
            the extra `models`. With `url`, it is the endpoint's name for it.
        url: Of an OpenAI-compatible API that serves it, such as "http://localhost:11434/v1". A key
            is taken from the environment's STORYFOLD_MODEL_KEY.

    Raises:
        InputError: The name is empty or is an address, or the URL is none.
    """

    def __init__(self, name: str | PathLike[str], *, url: str | None = None) -> None:
        from storyfold.meaning.encoders.cache import VectorCache  # only a model pays for it

        self.name = _checked_name(name)
        self._source: Encoder
        if url is None:
            self._source = LocalEncoder(self.name)
            self._location = os.path.realpath(self.name) if os.path.isdir(self.name) else ""  # noqa: PTH112
        else:
            from storyfold.meaning.encoders.endpoint import EndpointEncoder  # loads httpx

            self._source = EndpointEncoder(self.name, url)
            self._location = self._source.shown_url
        self._cache = VectorCache()
        self._lock = threading.Lock()
        # What it makes of SAMPLE_TEXT. That tells when another model has taken its name.
        self._sample: Float32s | None = None
        self._checked_at = -math.inf
        self._has_answered = False

    def encode(self, texts: Iterable[str]) -> Float32s:
        """Turn texts into vectors.

        Args:
            texts: None of them empty.

        Returns:
            A matrix with a row for each.

        Raises:
            InputError: `texts` is not a list of strings.
            StoryfoldError: The model cannot be loaded or reached, or gives no vectors.
        """
        if isinstance(texts, str):
            raise InputError("texts is one string. Give a list of them.")
        wanted = list(texts) if isinstance(texts, Iterable) else [texts]
        if others := [text for text in wanted if not isinstance(text, str)]:
            raise InputError(f"texts has {others[0]!r:.40}. Give a list of strings.")
        if not wanted:
            return np.zeros((0, 0), np.float32)
        with self._lock:
            vectors = self._cached(wanted)
            if len(vectors) < len(set(wanted)):
                vectors = self._completed(wanted, vectors)
            self._has_answered = True
        return np.stack([vectors[text] for text in wanted])

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def _cached(self, texts: list[str]) -> dict[str, Float32s]:
        if self._sample is None:
            self._sample = self._cache.get(self._sample_key, [SAMPLE_TEXT]).get(SAMPLE_TEXT)
        if self._sample is None:
            return {}
        return self._cache.get(self._vectors_key(self._sample), texts)

    def _completed(self, texts: list[str], vectors: dict[str, Float32s]) -> dict[str, Float32s]:
        """Given what the cache has, which is of no use if another model has taken the name."""
        earlier_sample = self._sample
        sample = self._present_sample()
        if sample is not earlier_sample:
            vectors = self._cached(texts)
        if missing := [text for text in dict.fromkeys(texts) if text not in vectors]:
            made = as_vectors(self._source.encode(missing), len(missing))
            check_widths(sample, made)
            fresh = dict(zip(missing, made, strict=True))
            self._cache.put(self._vectors_key(sample), fresh)
            vectors |= fresh
        return vectors

    def _present_sample(self) -> Float32s:
        """Raises ModelError once, if the caller has vectors of a model that has been replaced."""
        known = self._sample
        if known is not None and time.monotonic() - self._checked_at < _TRUSTED_FOR:
            return known
        sample: Float32s = as_vectors(self._source.encode([SAMPLE_TEXT]), 1)[0]
        self._checked_at = time.monotonic()
        if known is not None and are_of_one_model(known, sample):
            return known
        self._sample = sample
        self._cache.put(self._sample_key, {SAMPLE_TEXT: sample})
        if self._has_answered:
            raise ModelError(f"{self.name} is now another model than it was. Try again.")
        return sample

    @property
    def _sample_key(self) -> str:
        """In the cache. Whatever model has this name there puts its sample under it."""
        return f"{self._location}\0{self.name}"

    def _vectors_key(self, sample: Float32s) -> str:
        """In the cache, of the one model that gave this sample."""
        return f"{self._sample_key}\0{hashlib.sha256(sample.tobytes()).hexdigest()}"


def try_out(model: Model) -> None:
    """Raise ModelError now if it does not work, which its cache could hide for long.

    As a method, this would be public.
    """
    with model._lock:
        model._present_sample()


def _checked_name(name: object) -> str:
    text = fspath(name) if isinstance(name, str | PathLike) else None
    if not isinstance(text, str) or not 0 < len(text.strip()) <= _LONGEST_NAME:
        raise InputError(f"The model's name is {name!r:.60}. Give a name, or a folder.")
    if "://" in text:
        raise InputError(
            "The model's name is an address. Give that as --model-url (in Python, url=), and as "
            "the name what the endpoint calls the model."
        )
    if not text.isprintable():
        raise InputError(f"The model's name is {text!r:.60}. Leave out the control characters.")
    return text.strip()
