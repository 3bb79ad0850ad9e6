"""Each release's indexes must open, whole. The files were written by tools/make_index_samples.py."""

import hashlib
from pathlib import Path

import pytest
from samples import invented

import storyfold
from storyfold.text.languages.spelling import spellings

FOLDERS = sorted(Path(__file__).parent.glob("indexes_*"))
TEXTS = [f"{row['title']}\n{row['body']}" for row in invented()]
KINDS = {
    "minhash": (storyfold.MinHashIndex, storyfold.minhash, 1),
    "simhash": (storyfold.SimHashIndex, storyfold.simhash, 0),
}


@pytest.mark.parametrize("name", KINDS)
def test_an_index_of_format_1_has_the_standard_fold(name):
    kind, _, _ = KINDS[name]
    assert kind.load(Path(__file__).parent / "format_1" / f"{name}.index").fold == "standard"


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("fold", ["light", "spelling"])
def test_saved_indexes_and_their_folds(folder, name, fold):
    kind, fingerprints, perfect = KINDS[name]
    index = kind.load(folder / f"{name}-{fold}.index")
    texts = [*TEXTS, "Café 臺灣 f″(x) ≠ 7 + 3"]
    answers = index.query_many(fingerprints(texts, fold=index.fold))
    assert [answer[0] for answer in answers] == [(key, perfect) for key in range(len(texts))]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_index_of_dedupe(folder):
    found = storyfold.dedupe([f"{text} more" for text in TEXTS], against=folder / "seen")
    assert found.reference.tolist() == list(range(len(TEXTS)))


def test_the_spellings_on_which_stored_fingerprints_rest():
    digest = hashlib.sha256(ascii(sorted(spellings().items())).encode()).hexdigest()
    assert digest == "1813ade95be6990367e1a073ab7263a42a92395df964f44796c52b1101c95068"
