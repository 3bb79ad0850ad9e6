"""`dedupe` and `simhash` against their peers, from raw strings to verified groups.

Every side normalises alike, uses the same shingles, 21 bands of 6 slots and a threshold of
0.8, and checks its candidates exactly with the same rule. Recall is against all pairs.
"""

import math
import os
import random
import re
import unicodedata
import warnings
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

from harness import row, rows_of, table, timed

# isort: split
import datasketch
import gaoya
import numpy as np
import rensa
import simhash
from sklearn.feature_extraction.text import CountVectorizer

import storyfold
from storyfold.text.languages import noise

THRESHOLD, BANDS, WIDTH = 0.8, 21, 6
SETS = {"ko-2016": ("char", 5), "en-long": ("word", 3)}
WORDS = re.compile(r"[^\W_]+")


def normalised(text, unit):
    words = WORDS.findall(unicodedata.normalize("NFKC", text).lower())
    return ("" if unit == "char" else " ").join(words)


def shingles(text, unit, size):
    if unit == "char":
        return [text[at : at + size] for at in range(max(len(text) - size, 0) + 1) if text]
    words = text.split()
    return list(map(" ".join, zip(*(words[at:] for at in range(size)), strict=False))) or words


def verified(candidates, texts, unit, size):
    """Each text's earliest original among its candidates. Only candidates' sets are built."""
    original, sets = list(range(len(texts))), {}
    for text, others in enumerate(candidates):
        for other in sorted(o for o in others if o < text and original[o] == o and texts[o]):
            for each in (text, other):
                if each not in sets:
                    sets[each] = set(shingles(texts[each], unit, size))
            shared = len(sets[text] & sets[other])
            if shared / (len(sets[text]) + len(sets[other]) - shared) >= THRESHOLD:
                original[text] = other
                break
    return np.array(original)


def by_rensa(texts, unit, size, queries=None):
    """For each query, or else each text, its candidates among the texts. So for the others."""

    def sketched(texts):
        tokens = (shingles(text, unit, size) for text in texts)
        return rensa.RMinHash.from_token_sets(tokens, num_perm=BANDS * WIDTH, seed=1)

    sketches = sketched(texts)
    index = rensa.RMinHashLSH(THRESHOLD, BANDS * WIDTH, BANDS)
    index.insert_many(sketches)
    return index.query_all(sketched(queries) if queries else sketches)


def by_gaoya(texts, unit, size, queries=None):
    # It filters by estimate, so it gets the same margin under the threshold as Storyfold's.
    index = gaoya.minhash.MinHashStringIndex(
        32, 0.66, BANDS, WIDTH, None, unit, False, (size, size), "smallvec"
    )
    index.par_bulk_insert_docs(list(range(len(texts))), texts)
    return index.par_bulk_query(queries or texts)


def by_datasketch(texts, unit, size):
    tokens = ([token.encode() for token in shingles(text, unit, size)] for text in texts)
    sketches = datasketch.MinHash.bulk(tokens, num_perm=128)
    index = datasketch.MinHashLSH(num_perm=128, params=(BANDS, WIDTH))
    with index.insertion_session() as batch:
        for key, sketch in enumerate(sketches):
            batch.insert(key, sketch)
    return [index.query(sketch) for sketch in sketches]


def by_all_pairs(texts, unit, size, queries=None):
    matrix = CountVectorizer(analyzer=lambda text: shingles(text, unit, size), binary=True)
    matrix = matrix.fit_transform([*texts, *(queries or ())]).astype(np.float32)
    sizes, across = np.asarray(matrix.sum(axis=1)).ravel(), matrix[: len(texts)].T.tocsr()
    for start in range(len(texts) if queries else 0, len(sizes), 500):
        shared = (matrix[start : start + 500] @ across).toarray()
        near = shared >= 0.79 * (sizes[start : start + 500, None] + sizes[: len(texts)] - shared)
        yield from (np.flatnonzero(each).tolist() for each in near)


def compare_dedupe(name, raw, unit, size):
    def peer(propose):
        texts = [normalised(text, unit) for text in raw]
        return verified(propose(texts, unit, size), texts, unit, size)

    def recall(original):
        return np.mean((original != np.arange(len(raw)))[copies])

    copies = peer(by_all_pairs) != np.arange(len(raw))
    preparing, _ = timed(lambda: [normalised(text, unit) for text in raw], 1)
    ours, found = timed(lambda: storyfold.dedupe(raw, unit=unit, shingle_size=size), 5)
    row(name, "Storyfold", ours, "", "", f"{recall(found.original):.3f} of {copies.sum()}")
    for propose in (by_rensa, by_gaoya, by_datasketch):
        seconds, original = timed(lambda propose=propose: peer(propose), 2)
        ratios = (f"{each / ours:.0f}×" for each in (seconds, seconds - preparing))
        row(name, propose.__name__[3:], seconds, *ratios, float(recall(original)))


def matches(candidates, texts, reference, unit, size):
    """Each text's earliest reference among its candidates, or -1."""
    found = []
    for text, others in zip(texts, candidates, strict=True):
        own = set(shingles(text, unit, size)) if others else set()
        theirs = ((at, set(shingles(reference[at], unit, size))) for at in sorted(others) if own)
        alike = (at for at, each in theirs if len(own & each) / len(own | each) >= THRESHOLD)
        found.append(next(alike, -1))
    return np.array(found)


def compare_against(name, raw, unit, size):
    """Every other text is the reference. Storyfold also folds the rest among themselves."""

    def peer(propose):
        texts, reference = ([normalised(text, unit) for text in half] for half in halves)
        return matches(propose(reference, unit, size, texts), texts, reference, unit, size)

    halves = raw[1::2], raw[::2]
    copies = peer(by_all_pairs) >= 0
    preparing, _ = timed(lambda: [normalised(text, unit) for text in raw], 1)
    ours, found = timed(
        lambda: storyfold.dedupe(halves[0], against=iter(halves[1]), unit=unit, shingle_size=size)
    )
    recall = np.mean(found.reference[copies] >= 0)
    row(name, "Storyfold", ours, "", "", f"{recall:.3f} of {copies.sum()}")
    for propose in (by_rensa, by_gaoya):
        seconds, positions = timed(lambda propose=propose: peer(propose), 2)
        ratios = (f"{each / ours:.0f}×" for each in (seconds, seconds - preparing))
        row(name, propose.__name__[3:], seconds, *ratios, float(np.mean(positions[copies] >= 0)))


def compare_pairs(name, raw, unit, size):
    raw = [text for text in raw if WORDS.search(text)]  # only Storyfold compares bare symbols
    texts = [normalised(text, unit) for text in raw]
    seconds, candidates = timed(lambda: list(by_all_pairs(texts, unit, size)), 1)
    expected = {
        (first, second)
        for second, others in enumerate(candidates)
        for first in others
        if first < second and matches([[first]], [texts[second]], texts, unit, size)[0] >= 0
    }
    ours, found = timed(lambda: storyfold.similar_pairs(raw, unit=unit, shingle_size=size))
    pairs = set(zip(found.first.tolist(), found.second.tolist(), strict=True))
    row(
        name,
        ours,
        f"{seconds / ours:.0f}×",
        len(expected),
        len(expected - pairs),
        len(pairs - expected),
    )


def compare_simhash(name, raw):
    dropped = {*noise.ENGLISH, *noise.KOREAN}
    runs = re.compile(r"[가-힣\u4e00-\u9fff]+|[^\W_가-힣\u4e00-\u9fff]+")

    def features(text):
        terms = []
        for run in runs.findall(unicodedata.normalize("NFKC", text).lower()):
            terms += map("".join, pairwise(run)) if run >= "\u4e00" and len(run) > 1 else [run]
        # Whole weights up to 50 take the package's fast, batched path.
        return {
            t: min(round(math.sqrt(n)), 50) for t, n in Counter(terms).items() if t not in dropped
        }

    ours, _ = timed(lambda: storyfold.simhash(raw), 5)
    with patch.dict(os.environ, STORYFOLD_THREADS="1"):  # the package has no threads
        alone, _ = timed(lambda: storyfold.simhash(raw), 5)
    seconds, _ = timed(lambda: [simhash.Simhash(features(text)).value for text in raw], 1)
    row(name, seconds, alone, f"{seconds / alone:.0f}×", ours, f"{seconds / ours:.0f}×")


def show_growth():
    words = [
        word for article in rows_of("corpus/en-long")[:2000] for word in article["body"].split()
    ]
    chance = random.Random(1)
    template = words[:200]

    def ordinary():
        """Ten runs of 20 words from anywhere."""
        starts = (chance.randrange(len(words) - 20) for _ in range(10))
        return [word for start in starts for word in words[start : start + 20]]

    def varied(places):
        return [
            f"x{chance.getrandbits(40)}" if at in places else w for at, w in enumerate(template)
        ]

    kinds = {
        "ordinary": ordinary,
        "identical": lambda: template,
        "within Jaccard 0.95": lambda: varied({100}),
        "one template, Jaccard 0.78": lambda: varied(range(10, 200, 24)),
    }
    for kind, make in kinds.items():
        texts = [" ".join(make()) for _ in range(100_000)]
        texts[9::10] = texts[8::10]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", storyfold.StoryfoldWarning)
            small, _ = timed(lambda texts=texts: storyfold.dedupe(texts[:10_000]))
            large, found = timed(lambda texts=texts: storyfold.dedupe(texts))
        row(kind, small, large, f"{large / small:.1f}×", found.is_copy.sum(), found.bounded.sum())


if __name__ == "__main__":
    bodies = {name: [r.get("body") or "" for r in rows_of(f"corpus/{name}")] for name in SETS}
    table("dedupe", "set", "tool", "seconds", "ratio", "ratio less normalising", "recall")
    for name, shingling in SETS.items():
        compare_dedupe(name, bodies[name], *shingling)
    table("against", "set", "tool", "seconds", "ratio", "ratio less normalising", "recall")
    for name, shingling in SETS.items():
        compare_against(name, bodies[name], *shingling)
    table("pairs", "set", "seconds", "against all pairs", "pairs", "missed", "wrong")
    for name, shingling in SETS.items():
        compare_pairs(name, bodies[name], *shingling)
    table("simhash", "set", "package", "one thread", "ratio", "all", "ratio")
    for name in SETS:
        compare_simhash(name, bodies[name])
    table("growth", "texts", "10,000", "100,000", "ratio", "copies", "bound hit")
    show_growth()
