"""`group` against scikit-learn and the recipe on datasketch, and its command against the library."""

import csv
import io
import re
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import pairwise
from pathlib import Path

from harness import data_folder, row, rows_of, table, timed, timed_in_turns

# isort: split
import numpy as np
from datasketch import MinHash, MinHashLSH
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import storyfold
from storyfold.cli import main

SHINGLE_SIZE = 10
RUNS = re.compile(r"[가-힣\u4e00-\u9fff]+|[a-z]+|\d+")
FURNITURE = re.compile(r"\(.*?\)|\[.*?\]|\S+ 기자 =|[\w.]+@[\w.]+|[\W_]")


def terms_of(text):
    """Words and numbers, and pairs of characters in Korean and Chinese."""
    terms = []
    for run in RUNS.findall(text.lower()):
        is_unspaced = run >= "\u4e00"
        terms += map("".join, pairwise(run)) if is_unspaced else [run]
    return terms


def by_tfidf(rows):
    vectorizer = TfidfVectorizer(analyzer=terms_of, sublinear_tf=True, dtype=np.float32)
    matrix = vectorizer.fit_transform(f"{r['title']} {r.get('body') or ''}" for r in rows)
    linkage = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=0.8
    )
    return linkage.fit_predict(cosine_distances(matrix))


def originals_by_lsh(token_sets, threshold):
    """For each set, the position of the earliest original that datasketch finds alike, or its own."""
    sketches = MinHash.bulk([token.encode() for token in tokens] for tokens in token_sets)
    index = MinHashLSH(threshold)
    originals = []
    for position, sketch in enumerate(sketches):
        original = min(index.query(sketch), default=position)
        if original == position:
            index.insert(position, sketch)
        originals.append(original)
    return originals


def shingles_of(body):
    text = FURNITURE.sub("", body)
    return {text[at : at + SHINGLE_SIZE] for at in range(len(text) - SHINGLE_SIZE + 1)}


def by_recipe(rows):
    labels = originals_by_lsh((shingles_of(article.get("body") or "") for article in rows), 0.8)
    for threshold in (0.4, 0.5, 0.6, 0.7, 0.8):
        words = {}
        for label, article in zip(labels, rows, strict=True):
            words.setdefault(label, set()).update(re.findall(r"\w+", article["title"]))
        merged_into = dict(zip(words, originals_by_lsh(words.values(), threshold), strict=True))
        labels = [merged_into[label] for label in labels]
        if len(set(labels)) == len(words):
            break
    return labels


def against_peers():
    table(
        "group(rows).table(), up to 10,000 rows",
        "set", "rows", "seconds", "TF-IDF, seconds", "ratio", "with keywords and heat", "the recipe",
    )  # fmt: skip
    for name in ("corpus/ko-2016", "world/stream", "corpus/en-long"):
        rows = rows_of(name)[:10_000]
        ours, summarised, tfidf = timed_in_turns(
            (lambda rows=rows: storyfold.group(rows).table(), 3),
            (lambda rows=rows: storyfold.group(rows).stories, 1),
            (lambda rows=rows: by_tfidf(rows), 1),
        )
        recipe, _ = timed(lambda rows=rows: by_recipe(rows), 1)
        ratios = [tfidf / ours, tfidf / summarised, recipe / ours]
        row(name, f"{len(rows):,}", ours, tfidf, *(f"{ratio:.1f}×" for ratio in ratios))


def run_command(*arguments):
    """In this process, so that start-up is left out."""
    nowhere = io.TextIOWrapper(io.BytesIO())
    try:
        with redirect_stdout(nowhere), redirect_stderr(nowhere):
            main(list(map(str, arguments)))
    except SystemExit as ended:
        if ended.code:
            raise


def command_against_library(folder):
    rows = rows_of("corpus/ko-2016")
    with (folder / "ko-2016.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    table("the command on all of ko-2016, to CSV", "from", "seconds", "the library", "ratio")
    for path in (folder / "ko-2016.csv", data_folder() / "corpus/ko-2016.jsonl.gz"):
        library, command = timed_in_turns(
            (lambda: storyfold.group(rows).table(), 2),
            (partial(run_command, "group", path, "-o", folder / "out.csv"), 2),
        )
        row(path.name, command, library, f"{command / library:.2f}×")


if __name__ == "__main__":
    against_peers()
    with tempfile.TemporaryDirectory() as temporary:
        command_against_library(Path(temporary))
