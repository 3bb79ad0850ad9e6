"""The options that name a model, by which stories are linked across languages."""

import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from storyfold.errors import InputError

if TYPE_CHECKING:
    from storyfold.meaning.encoders.model import Model

_PANEL = "Across languages"
_NO_MODEL = "none"


@dataclass(frozen=True)
class ModelOptions:
    """Which model, and where it runs."""

    model: Annotated[
        str | None,
        Option(
            envvar="STORYFOLD_MODEL",
            metavar="NAME",
            help="Link the stories about one event in other languages, by this multilingual "
            "embedding model; docs/counterparts.md names one. It needs the "
            "extra `models`, or --model-url. `none` drops a newsroom's model and its links.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    model_url: Annotated[
        str | None,
        Option(
            envvar="STORYFOLD_MODEL_URL",
            metavar="URL",
            help="An OpenAI-compatible API that serves the model, such as Ollama's "
            "http://localhost:11434/v1. A key is taken from STORYFOLD_MODEL_KEY.",
            rich_help_panel=_PANEL,
        ),
    ] = None

    @property
    def is_dropped(self) -> bool:
        return (self.model or "").strip().lower() == _NO_MODEL

    def encoder(self) -> "Model | None":
        """Nothing is loaded or sent yet."""
        if self.model is None and self.model_url:
            raise InputError(
                "--model-url needs --model, as STORYFOLD_MODEL_URL needs STORYFOLD_MODEL. Give the "
                "endpoint's name for the model."
            )
        if self.model is None or self.is_dropped:
            return None
        from storyfold.meaning.encoders.model import Model

        if not sys.stderr.isatty():  # or the loader draws its bars into logs
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        return Model(self.model, url=self.model_url or None)
