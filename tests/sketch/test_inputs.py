import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import edited_families

from storyfold import InputError, StoryfoldWarning, dedupe, jaccard, minhash, simhash
from storyfold.sketch.inputs import checking, columns, stored, texts
from storyfold.sketch.inputs.code_points import EncodedTexts

ODD = [None, "", "㎞ Ｗｉｄｅ e\u0301 \u1112\u1161\u11ab 臺灣 😀 \0 𠀀 é", "😀"]
TEXTS = [*ODD, *edited_families(7, 40)[:200], *ODD]


def dataset(texts=TEXTS):
    pytest.importorskip(
        "pyarrow", "24", reason="datasets needs a newer pyarrow than Storyfold does"
    )
    import datasets

    return datasets.Dataset.from_dict({"text": texts, "number": range(len(texts))})


def reordered_dataset():
    backwards = dataset(TEXTS[::-1])
    return backwards.select(list(range(len(TEXTS)))[::-1])["text"]


IN_BUFFERS = {
    "arrow": lambda: pa.array(TEXTS),
    "arrow, a slice": lambda: pa.array(["before", *TEXTS, "after"], pa.large_string())[1:-1],
    "arrow, in chunks": lambda: pa.chunked_array([TEXTS[:7], [], TEXTS[7:90], TEXTS[90:]]),
    "arrow, views": lambda: pa.array(TEXTS, pa.string_view()),
    "arrow, a dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "pandas": lambda: pd.Series(TEXTS, index=range(len(TEXTS), 0, -1), dtype="string[pyarrow]"),
    "pandas, by default": lambda: pd.Series(TEXTS),
    "polars": lambda: pl.Series(TEXTS),
    "datasets": lambda: dataset()["text"],
    "datasets, reordered": reordered_dataset,
}
OTHERS = {
    "pandas, objects": lambda: pd.Series(TEXTS, dtype=object),
    "polars, categories": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "datasets, streamed": lambda: dataset().to_iterable_dataset()["text"],
    "polars, categories in views": lambda: pl.Series(TEXTS, dtype=pl.Categorical).to_arrow(
        compat_level=pl.CompatLevel.newest()
    ),
    "a generator": lambda: iter(TEXTS),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(texts, "SIGNING_CHUNK", 5000)
    monkeypatch.setattr(checking, "BATCH", 9000)
    monkeypatch.setattr(columns, "_ROWS_AT_ONCE", 50)
    monkeypatch.setattr(stored, "_MOST_IN_MEMORY", 1000)


@pytest.mark.parametrize("column", (IN_BUFFERS | OTHERS).values(), ids=IN_BUFFERS | OTHERS)
def test_a_column_gives_what_its_list_does(column):
    assert (minhash(column()) == minhash(TEXTS)).all()
    assert (simhash(column()) == simhash(TEXTS)).all()
    found, expected = (dedupe(each, keep="longest") for each in (column(), TEXTS))
    assert found.original.tolist() == expected.original.tolist()
    assert found.summary() == expected.summary()
    found, expected = (dedupe(TEXTS[::3], against=each) for each in (column(), TEXTS))
    assert found.reference.tolist() == expected.reference.tolist()


@pytest.mark.parametrize("column", IN_BUFFERS.values(), ids=IN_BUFFERS)
def test_no_python_strings_are_made_of_a_buffer(column):
    assert isinstance(checking.checked_texts(column()).fetch(np.arange(9)), EncodedTexts)


def test_a_datasets_transform_is_applied():
    cats = dataset().with_transform(lambda rows: {"text": ["cat"] * len(rows["text"])})
    assert not dedupe(cats["text"]).original.any()


def test_empty_columns_and_columns_of_tokens():
    for empty in (
        pa.array([], pa.string()),
        pa.chunked_array([], pa.string()),
        pl.Series([], dtype=pl.String),
    ):
        assert minhash(empty).shape == (0, 128)
    assert not dedupe(pa.array([None, None], pa.string())).is_copy.any()
    tokens = [None, ["a", "b"], ["b", "a"]]
    for column in (pa.array(tokens), pl.Series(tokens), pa.array(tokens).to_pandas()):
        assert dedupe(column).original.tolist() == [0, 1, 1]
    assert dedupe(pd.MultiIndex.from_tuples(tokens[1:])).is_copy[1]
    assert dedupe(pd.Series(["a", "a"], index=["column_names", "columns"])).is_copy[1]
    assert dedupe(iter([None] * 200 + tokens)).original[-1] == 201


def test_bytes_that_are_no_utf8_in_a_column_stay_within_their_text():
    damaged = pa.array([b"caf\xf4", b"cat", b"\xff\xff\xff\xff\x80"]).view(pa.string())
    assert (minhash(damaged)[1] == minhash(["cat"])[0]).all()


def test_rows_that_would_be_compared_by_their_keys_are_pointed_out():
    with pytest.warns(StoryfoldWarning, match="compared by their keys"):
        dedupe([{"text": "cat"}, {"text": "dog"}])


def test_tokens_may_be_bytes():
    assert jaccard(["가".encode(), b"cat"], ["cat", "가"]) == 1
    assert jaccard([b"\xff", b"\xfe"], [b"\xff", "\xfe"]) == 1 / 3
    assert len(set(simhash([[b"a", "a", b"b"], ["a", "a", "b"], {b"a": 2**0.5, b"b": 1}]))) == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dataset, "whole frame"),
        (lambda: dataset().to_iterable_dataset(), "whole frame"),
        (lambda: pa.table({"text": ["a"]}), "whole frame"),
        (lambda: pa.array([1, 2]), r"texts\[0\] is of type int"),
        (lambda: iter(["a"] * 200 + [7]), r"texts\[200\] is of type int"),
        (lambda: iter(["a" * 9000, ["a"]]), "mixes strings and token lists"),
        (lambda: iter([["a"] * 9000, "a"]), "mixes strings and token lists"),
    ],
)
def test_mistaken_texts_are_explained(given, message):
    with pytest.raises(InputError, match=message):
        dedupe(given())


def test_a_temporary_folder_that_cannot_be_written_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    with pytest.raises(InputError, match="set TMPDIR"):
        dedupe(iter(TEXTS))
