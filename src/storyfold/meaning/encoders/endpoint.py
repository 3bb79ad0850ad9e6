"""A model behind an OpenAI-compatible embeddings endpoint, such as Ollama's."""

import os
import random
import time
from typing import Any

import httpx

from storyfold.errors import InputError, without_secrets
from storyfold.feeds.addresses import is_web
from storyfold.feeds.fetching.waiting import retry_seconds
from storyfold.meaning.encoders.encoder import ModelError
from storyfold.text.unicode import single_spaced

KEY_VARIABLE = "STORYFOLD_MODEL_KEY"
_OPENAI = "api.openai.com"
# Texts in one request. OpenAI takes 2,048, but Text Embeddings Inference no more than these.
_BATCH = 32
_TRIES = 5
_RETRIED = (408, 409, 429)  # and all from 500, as OpenAI's own clients have it
_TOO_LARGE = (400, 413, 422)  # what servers answer to a batch above their limit
# In seconds.
_FIRST_PAUSE = 0.5  # and then twice as long each time
_LONGEST_PAUSE = 60  # that Retry-After may ask for
_TIMEOUT = httpx.Timeout(120, connect=10)  # Ollama loads the model during the first request
# In characters.
_SHORTEST_CUT = 20  # a text that is refused is halved down to this
_SHORTEST_SECRET = 4
_LONGEST_CAUSE = 200


class EndpointEncoder:
    """`url` is the API's base, such as http://localhost:11434/v1, or ends in /embeddings."""

    def __init__(self, name: str, url: str) -> None:
        self.url = _embeddings_url(url)
        self.shown_url = without_secrets(str(self.url))
        self._name = name
        self._batch = _BATCH

    def encode(self, texts: list[str]) -> list[Any]:
        vectors: list[Any] = []
        with self._client() as client:
            while some := texts[len(vectors) : len(vectors) + self._batch]:
                response = self._answer_to(client, some)
                if response.status_code in _TOO_LARGE and len(some) > 1:
                    self._batch = len(some) // 2
                    continue
                # It was the text that was too large then, and not the batch.
                while response.status_code in _TOO_LARGE and len(some[0]) > _SHORTEST_CUT:
                    self._batch = _BATCH
                    some = [some[0][: len(some[0]) // 2]]
                    response = self._answer_to(client, some)
                if not response.is_success:
                    raise self._refusal(response)
                vectors += self._vectors_in(response, len(some))
        return vectors

    def _client(self) -> httpx.Client:
        key = self._key()
        try:
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            return httpx.Client(headers=headers, timeout=_TIMEOUT)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise ModelError(
                f"{self.shown_url} cannot be reached ({type(error).__name__}). Check the "
                "environment's proxy, which must be an http or https one, and its SSL_CERT_FILE."
            ) from None

    def _key(self) -> str:
        """OpenAI's own key goes to no other host."""
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not key and (self.url.scheme, self.url.host) == ("https", _OPENAI):
            key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(
                f"The key for {self.shown_url} has a character that no key has. Set "
                f"{KEY_VARIABLE} again."
            )
        return key

    def _answer_to(self, client: httpx.Client, texts: list[str]) -> httpx.Response:
        """The first that is not worth another try, or else the last."""
        request = {"model": self._name, "input": texts, "encoding_format": "float"}
        for tried in range(1, _TRIES + 1):
            pause = _FIRST_PAUSE * 2 ** (tried - 1) * random.uniform(0.75, 1)
            try:
                response = client.post(self.url, json=request)
            except httpx.RequestError as error:
                if tried == _TRIES:
                    raise ModelError(
                        f"{self.shown_url} does not answer ({str(error) or type(error).__name__}). "
                        "Start the endpoint, or check its address."
                    ) from None
            else:
                pause = retry_seconds(response.headers) or pause
                if tried == _TRIES or pause > _LONGEST_PAUSE or not _is_temporary(response):
                    break
            time.sleep(pause)
        return response

    def _vectors_in(self, response: httpx.Response, count: int) -> list[Any]:
        """In the order of the texts, which need not be that of the answer."""
        try:
            entries = enumerate(response.json()["data"])
            by_index = {entry.get("index", place): entry["embedding"] for place, entry in entries}
            return [by_index[index] for index in range(count)]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelError(
                f"{self.shown_url} did not answer with an embedding for each text. Give the "
                "address of an OpenAI-compatible API, such as http://localhost:11434/v1."
            ) from None

    def _refusal(self, response: httpx.Response) -> ModelError:
        error = _error_in(response)
        cause = str(error.get("message") or response.reason_phrase)
        for secret in (self._key(), self.url.password, *self.url.params.values()):
            if len(secret) >= _SHORTEST_SECRET:
                cause = cause.replace(secret, "***")
        printable = (each if each.isprintable() else " " for each in cause[:_LONGEST_CAUSE])
        cause = single_spaced("".join(printable)).rstrip(".")
        return ModelError(
            f"{self.shown_url} answered {response.status_code}: {cause}. {self._remedy(response)}"
        )

    def _remedy(self, response: httpx.Response) -> str:
        if response.status_code in (401, 403):
            return f"Put a key that it accepts in {KEY_VARIABLE}."
        if response.status_code == 402 or _is_out_of_credit(response):
            return "Check the account's credit and limits."
        if _is_temporary(response):
            return "Try again later; what was encoded is kept."
        if response.is_redirect:
            return "Give the address that it leads to."
        return (
            f"Check that it has an embedding model called {self._name} (`ollama pull` gets one), "
            "and that the address is its API's, which mostly ends in /v1."
        )


def _embeddings_url(url: str) -> httpx.URL:
    try:
        given = httpx.URL(url) if isinstance(url, str) and is_web(url) else None
    except httpx.InvalidURL:
        given = None
    if given is None:
        raise InputError(
            f"The model's URL is {without_secrets(str(url))!r:.80}. Write it like "
            "http://localhost:11434/v1."
        )
    base = given.path.rstrip("/") or "/v1"
    return given.copy_with(path=base.removesuffix("/embeddings") + "/embeddings")


def _is_temporary(response: httpx.Response) -> bool:
    """Whether the same request may succeed later."""
    is_retried = response.status_code in _RETRIED or response.is_server_error
    return is_retried and not _is_out_of_credit(response)


def _is_out_of_credit(response: httpx.Response) -> bool:
    error = _error_in(response)
    return "insufficient_quota" in (error.get("code"), error.get("type"))


def _error_in(response: httpx.Response) -> dict[str, Any]:
    """OpenAI gives an object with a message, and some others only the message."""
    try:
        error = response.json()["error"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return error if isinstance(error, dict) else {"message": error}
