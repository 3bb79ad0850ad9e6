"""Models by name: the endpoint, its errors, and the cache."""

import sys
import types
from importlib.machinery import ModuleSpec

import numpy as np
import pytest
from encoders import SmallEncoder, three_languages

from storyfold import InputError, Model, StoryfoldError, StoryfoldWarning, group
from storyfold.meaning.encoders import endpoint as endpoint_module
from storyfold.meaning.encoders import model as model_module

TEXTS = [f"headline {number}" for number in range(100)]


def expected(texts, encoder=None):
    return np.array((encoder or SmallEncoder()).encode(texts), np.float32)


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(endpoint_module, "time", types.SimpleNamespace(sleep=asked.append))
    monkeypatch.setattr(endpoint_module, "_FIRST_PAUSE", 1)
    return asked


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/embeddings", "/v1?api-version=1"])
def test_texts_go_in_batches_and_come_back_in_their_order(endpoint, path):
    vectors = Model("small", url=endpoint.url + path).encode(TEXTS)
    assert np.array_equal(vectors, expected(TEXTS))
    assert max(len(request.sent["input"]) for request in endpoint.requests) == 32
    assert {request.sent["model"] for request in endpoint.requests} == {"small"}


def test_batches_shrink_to_an_endpoints_limit(endpoint):
    endpoint.most_texts = 10
    assert np.array_equal(Model("small", url=endpoint.url).encode(TEXTS), expected(TEXTS))
    assert sum(len(request.sent["input"]) > 10 for request in endpoint.requests) == 2


def test_the_key_comes_from_the_environment_and_openais_goes_to_no_other(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    Model("small", url=endpoint.url).encode(["one"])
    assert {request.headers["authorization"] for request in endpoint.requests} == {None}
    assert endpoint_module.EndpointEncoder("m", "https://api.openai.com")._key() == "sk-for-openai"
    monkeypatch.setenv("STORYFOLD_MODEL_KEY", " secret\n")
    Model("small", url=endpoint.url).encode(["two"])
    assert endpoint.requests[-1].headers["authorization"] == "Bearer secret"


def test_what_may_pass_is_tried_again_after_the_pause_that_is_asked_for(endpoint, pauses):
    endpoint.answers = [(503, {}, "busy"), None, (429, {"Retry-After": "7"}, {}), (408, {}, "")]
    assert np.array_equal(Model("small", url=endpoint.url).encode(["one"]), expected(["one"]))
    assert pauses == [
        pytest.approx(0.875, abs=0.125),
        pytest.approx(1.75, abs=0.25),
        7,
        pytest.approx(7, abs=1),
    ]


@pytest.mark.parametrize(
    ("answer", "tries", "said"),
    [
        (
            (401, {}, {"error": {"message": "Bad key: secret"}}),
            1,
            r"401: Bad key: \*\*\*. Put a key",
        ),
        ((404, {}, {"error": 'model "small" not found'}), 1, "not found. Check that it has"),
        ((429, {}, {"error": {"code": "insufficient_quota"}}), 1, "credit"),
        ((429, {"Retry-After": "3600"}, {}), 1, "Try again later"),
        ((500, {}, "<html>"), 5, "500: Internal Server Error. Try again later"),
        ((302, {"Location": "/elsewhere"}, ""), 1, "address that it leads to"),
        (None, 5, "does not answer"),
        ((200, {}, "<html>"), 1, "did not answer with an embedding"),
        ((200, {}, "[" * 5000), 1, "did not answer with an embedding"),
        ((200, {}, {"data": []}), 1, "did not answer with an embedding"),
        ((200, {}, {"data": [[1, 2]]}), 1, "did not answer with an embedding"),
        ((200, {}, {"data": [{"embedding": "AAAA"}]}), 1, "one list of numbers"),
        ((200, {}, {"data": [{"embedding": [1, None]}]}), 1, "NaN"),
        ((200, {}, {"data": [{"embedding": []}]}), 1, "shape"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(endpoint, monkeypatch, answer, tries, said):
    monkeypatch.setenv("STORYFOLD_MODEL_KEY", "secret")
    endpoint.answers = [answer] * 9
    with pytest.raises(StoryfoldError, match=said) as refused:
        Model("small", url=f"{endpoint.url}/v1?key=secret").encode(["one"])
    assert "secret" not in str(refused.value)
    assert len(endpoint.requests) == tries


@pytest.mark.parametrize(
    ("name", "url", "said"),
    [
        (" ", None, "Give a name"),
        (None, None, "Give a name"),
        ("a\nb", None, "control"),
        ("http://127.0.0.1:1/v1", None, "--model-url"),
        ("small", "localhost:11434", "Write it like"),
    ],
)
def test_a_name_or_an_address_that_cannot_be_one_is_refused(name, url, said):
    with pytest.raises(InputError, match=said):
        Model(name, url=url)


def test_a_text_is_encoded_once_for_each_model(endpoint):
    first = Model("small", url=endpoint.url).encode(TEXTS[:50])
    endpoint.requests.clear()
    assert np.array_equal(Model("small", url=endpoint.url).encode(TEXTS[:50]), first)
    assert endpoint.requests == []
    Model("small", url=endpoint.url).encode(TEXTS)
    assert [endpoint.encoder.texts.count(text) for text in TEXTS] == [1] * 100
    Model("another", url=endpoint.url).encode(TEXTS[:1])
    assert endpoint.encoder.texts.count(TEXTS[0]) == 2


def test_two_models_under_one_name_are_never_mixed(endpoint, monkeypatch):
    monkeypatch.setattr(model_module, "_TRUSTED_FOR", 0)
    running = Model("small", url=endpoint.url)
    running.encode(["one"])
    endpoint.encoder = other = SmallEncoder(without=["tea"])
    with pytest.raises(StoryfoldError, match="now another model"):
        running.encode(["two"])
    assert np.array_equal(running.encode(["one", "two"]), expected(["one", "two"], other))
    endpoint.encoder = third = SmallEncoder(without=["tea", "bus"])
    anew = Model("small", url=endpoint.url).encode(["one", "three"])
    assert np.array_equal(anew, expected(["one", "three"], third))


def test_without_a_usable_cache_it_says_so_and_goes_on(endpoint, tmp_path, monkeypatch):
    (tmp_path / "storyfold" / "vectors").mkdir(parents=True)
    (tmp_path / "storyfold" / "vectors" / "cache.db").write_text("no database" * 100)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.warns(StoryfoldWarning, match="cannot be kept there") as warned:
        vectors = Model("small", url=endpoint.url).encode(TEXTS)
    assert len(warned) == 1
    assert np.array_equal(vectors, expected(TEXTS))


def test_a_local_model_needs_the_extra(no_vectors_yet, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(
        StoryfoldError, match=r"clone of Storyfold, run: pip install '\.\[models]'$"
    ):
        Model("some/model" + "l" * 300).encode(["one"])


def test_a_local_model_that_cannot_be_loaded_says_why(no_vectors_yet, monkeypatch):
    def load(name):
        raise OSError(f"{name} is not a local folder\nand much more")

    library = types.ModuleType("sentence_transformers")
    library.__spec__, library.SentenceTransformer = ModuleSpec(library.__name__, None), load
    monkeypatch.setitem(sys.modules, library.__name__, library)
    with pytest.raises(
        StoryfoldError, match=r"cannot be loaded: nope is not a local folder\. Give"
    ):
        Model("nope").encode(["one"])


def test_a_text_that_is_too_long_for_the_endpoint_is_cut_and_holds_up_no_other(endpoint):
    endpoint.longest_text = 60
    model = Model("small", url=endpoint.url)
    vectors = model.encode(["w" * 200, *TEXTS])
    assert np.array_equal(vectors, expected(["w" * 50, *TEXTS]))
    assert max(len(request.sent["input"]) for request in endpoint.requests[-3:]) == 32


def test_an_endpoints_words_are_shown_without_its_secrets_and_controls(endpoint):
    endpoint.refusal = 403, {}, {"error": "\x1b[2Jbad \ud83d token hunter2"}
    with pytest.raises(StoryfoldError, match=r"403: \[2Jbad token \*\*\*\. Put"):
        Model("small", url=f"{endpoint.url}/v1?token=hunter2").encode(["one"])


def test_an_environment_that_cannot_be_used_is_named(endpoint, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "/nowhere.pem")
    with pytest.raises(StoryfoldError, match="SSL_CERT_FILE"):
        Model("small", url=endpoint.url).encode(["one"])


def test_a_model_that_cannot_match_languages_is_warned_of(endpoint, monkeypatch):
    monkeypatch.setattr("encoders.TRANSLATIONS", {})
    with pytest.warns(StoryfoldWarning, match="Choose a multilingual"):
        group(three_languages(), encoder=Model("small", url=endpoint.url))


@pytest.mark.parametrize("texts", ["one", None, ["one", None], [["one"]]])
def test_what_is_no_list_of_strings_is_not_sent(endpoint, texts):
    with pytest.raises(InputError, match="Give a list of"):
        Model("small", url=endpoint.url).encode(texts)
    assert endpoint.requests == []
