import copy
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import edited_families

import storyfold
from storyfold import InputError, MinHashIndex, SimHashIndex, hamming, minhash
from storyfold.sketch.indexes import bucket_table
from storyfold.sketch.indexes import saving as index_file


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8, 0.9])
def test_minhash_index_finds_pairs_just_at_the_threshold(threshold):
    own = round(100 * (1 - threshold))
    sets = [[f"{pair} {n}" for n in range(200)] for pair in range(500)]
    index = MinHashIndex(threshold=threshold)
    index.add(range(500), minhash(s[own:] for s in sets))
    found = [index.query(signature) for signature in minhash(s[:-own] for s in sets)]
    assert all(key == pair for pair, matches in enumerate(found) for key, _ in matches)
    assert sum(map(len, found)) >= 495


def test_minhash_index_gives_what_comparing_every_band_would():
    signatures = np.random.default_rng(1).integers(0, 2, (300, 16)).astype(np.uint32)
    index = MinHashIndex(threshold=0.1, num_perm=16, bands=2)
    for key, signature in enumerate(signatures):
        index.add(key, signature)
    for signature in signatures:
        equal = signatures == signature
        keys = np.flatnonzero(equal[:, :8].all(axis=1) | equal[:, 8:].all(axis=1))
        expected = sorted(((key, equal[key].mean()) for key in keys), key=lambda pair: -pair[1])
        assert index.query(signature) == expected


@given(st.sampled_from([0, 1, 3, 7, 20]), st.integers(0, 10**6))
def test_simhash_index_is_exact_through_adds_and_removals(distance, seed):
    chance, index, stored = random.Random(seed), SimHashIndex(distance=distance), {}
    centre = chance.getrandbits(64)

    def near():
        return centre ^ sum(
            1 << b for b in chance.sample(range(64), chance.randint(0, distance + 1))
        )

    for _ in range(300):
        key = chance.randrange(30)
        if chance.random() < 0.3:
            index.remove(key)
            stored.pop(key, None)
        else:
            stored[key] = near()
            index.add(key, stored[key])
    asked = near()
    apart = {key: hamming(asked, value) for key, value in stored.items()}
    assert dict(index.query(asked)) == {key: d for key, d in apart.items() if d <= distance}
    assert len(index) == len(stored)


def test_a_saved_index_answers_alike(tmp_path):
    keys = ["기사", 7, "7", "gone"]
    signatures = minhash(["a b c d", "a b c d e", "x y z", "a b c d"])
    index = MinHashIndex(threshold=0.5, bands=64)
    index.add(keys, signatures)
    index.remove("gone")
    index.save(tmp_path / "index")
    loaded = MinHashIndex.load(tmp_path / "index")
    assert [key for key, _ in loaded.query(signatures[0])] == ["기사", 7]
    assert repr(loaded) == repr(index)
    assert "7" in loaded


@pytest.mark.parametrize("kind", [MinHashIndex, SimHashIndex])
def test_an_empty_index_is_saved_too(tmp_path, kind):
    kind().save(tmp_path / "index")
    assert len(kind.load(tmp_path / "index")) == 0


def test_empty_texts_match_nothing():
    index = MinHashIndex()
    index.add("empty", minhash([""])[0])
    assert index.query(minhash([""])[0]) == []


def test_files_that_cannot_be_loaded_are_explained(tmp_path, monkeypatch):
    path = tmp_path / "index"
    with pytest.raises(InputError, match="cannot be read"):
        SimHashIndex.load(path)
    SimHashIndex().save(path)
    with pytest.raises(InputError, match=r"SimHashIndex\.load"):
        MinHashIndex.load(path)
    for damaged in (path.read_bytes()[:200], pickle.dumps({}), b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            SimHashIndex.load(path)
    with monkeypatch.context() as later:
        later.setattr(index_file, "FORMAT", index_file.FORMAT + 1)
        SimHashIndex(fold="light").save(path)
    with pytest.raises(InputError, match="newer Storyfold"):
        SimHashIndex.load(path)


def test_mistakes_are_explained():
    with pytest.raises(InputError, match="1 key for 2"):
        MinHashIndex().add("a", minhash(["a", "b"]))
    with pytest.raises(InputError, match="same num_perm"):
        MinHashIndex().add("a", minhash(["a"], num_perm=64))
    with pytest.raises(InputError, match=r"simhash\(\[text\]\)"):
        SimHashIndex().query("a text")


@pytest.mark.parametrize("method", ["minhash", "simhash"])
def test_a_batch_of_queries_is_answered_as_comparing_all_would(method):
    texts = ["", *edited_families(9, 150), *["cat"] * 150]
    fingerprints = getattr(storyfold, method)(texts)
    if method == "minhash":
        index = storyfold.MinHashIndex(threshold=0.9, bands=128)
        scores = (fingerprints[:, None] == fingerprints).mean(axis=2)
        is_near = scores >= 0.9 - 4 * (0.9 * 0.1 / 128) ** 0.5
        is_near[0] = False
    else:
        index = storyfold.SimHashIndex(distance=5)
        scores = np.bitwise_count(fingerprints[:, None] ^ fingerprints)
        is_near = scores <= 5
    assert index.query_many(fingerprints[:2]) == [[], []]
    index.add(range(len(texts)), fingerprints)
    index.remove(7)
    is_near[:, 7] = False

    answers = index.query_many(fingerprints)
    assert [dict(answer) for answer in answers] == [
        {key: own[key] for key in np.flatnonzero(near)}
        for own, near in zip(scores, is_near, strict=True)
    ]
    assert answers[:50] == list(map(index.query, fingerprints[:50]))
    assert index.query_many([]) == []


@pytest.mark.parametrize(
    ("kind", "fingerprints"),
    [(storyfold.MinHashIndex, storyfold.minhash), (storyfold.SimHashIndex, storyfold.simhash)],
)
def test_an_index_keeps_its_fold_when_saved_or_pickled(kind, fingerprints, tmp_path):
    index = kind(fold="light")
    index.add(["sum", 2, "gone"], fingerprints(["7 + 3", "7 - 3", "7 * 3"], fold="light"))
    index.remove("gone")
    index.save(tmp_path / "index")
    for again in (kind.load(tmp_path / "index"), pickle.loads(pickle.dumps(index))):
        assert repr(again) == repr(index)
        asked = fingerprints(["7+3", "7 * 3"], fold=again.fold)
        assert [[key for key, _ in answer] for answer in again.query_many(asked)] == [["sum"], []]
        again.add("more", asked[1])
        assert (len(again), len(index)) == (3, 2)


def test_a_subclass_that_knows_of_no_fold_is_still_saved_and_copied(tmp_path):
    class Labelled(SimHashIndex):
        def __init__(self, *, distance=3):
            super().__init__(distance=distance)
            self.label = "new"

    index = Labelled(distance=2)
    index.label = "mine"
    index.add("key", 7)
    index.save(tmp_path / "index")
    assert Labelled.load(tmp_path / "index").query(6) == [("key", 1)]
    assert (copy.copy(index).label, copy.copy(index).query(6)) == ("mine", [("key", 1)])


def test_an_interrupted_query_misleads_no_later_one(monkeypatch):
    index = SimHashIndex()
    index.add(range(5), [7] * 5)
    walk = bucket_table._walk

    def interrupted(*arguments):
        walk(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(bucket_table, "_walk", interrupted)
        with pytest.raises(KeyboardInterrupt):
            index.query(7)
    assert len(index.query(7)) == 5
