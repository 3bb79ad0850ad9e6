"""A model that runs in this process, through sentence-transformers."""

import importlib.util
from functools import cached_property
from typing import Any

from storyfold import progress
from storyfold.errors import how_to_install
from storyfold.meaning.encoders.encoder import ModelError

_LONGEST_CAUSE = 300  # characters


class LocalEncoder:
    """It is loaded when first used, onto a GPU if there is one."""

    def __init__(self, name: str) -> None:
        self._name = name

    def encode(self, texts: list[str]) -> Any:
        try:
            return self._model.encode(texts, show_progress_bar=False)
        except RuntimeError as error:  # as when a GPU's memory runs out
            raise ModelError(
                f"The model {self._name} failed: {_cause(error)} Try a smaller one, or set "
                "CUDA_VISIBLE_DEVICES to nothing to do without the GPU."
            ) from error

    @cached_property
    def _model(self) -> Any:
        if not importlib.util.find_spec("sentence_transformers"):
            raise ModelError(
                f"The model {self._name} needs sentence-transformers, unless --model-url names an "
                f"endpoint that serves it. {how_to_install('models')}"
            )
        progress.say_once(f"Loading {self._name}. Its first use downloads it.")
        try:
            from sentence_transformers import SentenceTransformer

            return SentenceTransformer(self._name)
        except Exception as error:  # the hub, the loader and each architecture have their own
            raise ModelError(
                f"The model {self._name} cannot be loaded: {_cause(error)} Give a model's name on "
                "huggingface.co, which its first use must be able to reach, or a folder."
            ) from error


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0] or type(error).__name__
    return first_line[:_LONGEST_CAUSE].rstrip(". ") + "."
