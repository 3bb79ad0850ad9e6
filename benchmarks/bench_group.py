"""`group` against scikit-learn and the title-merging recipe on datasketch, and how it grows."""

import multiprocessing
import random
import re
import resource
from datetime import date, timedelta
from itertools import pairwise

from harness import row, rows_of, table, timed

# isort: split
import numpy as np
from datasketch import MinHash, MinHashLSH
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

import storyfold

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


def enlarged(rows, times, when):
    """`rows` again and again, each time with the Hangul syllables permuted, so that they are new
    texts with the statistics of real ones. `when(date, turn)` gives each row's date."""
    syllables = list(range(0xAC00, 0xD7A4))
    larger = []
    for turn in range(times):
        shuffled = random.Random(turn).sample(syllables, len(syllables)) if turn else syllables
        # Sentence ends and the footers' words stay, so that cleaning has the same work to do.
        cipher = dict(zip(syllables, shuffled, strict=True))
        cipher.update({ord(char): ord(char) for char in "다기자무단전재복제배포금지"})
        larger += [
            {
                "title": r["title"].translate(cipher),
                "body": (r.get("body") or "").translate(cipher),
                "source": r["source"],
                "published": when(date.fromisoformat(r["published"]), turn),
            }
            for r in rows
        ]
    return larger


TIMES = {
    "10,000": (1, lambda day, turn: day),
    "100,000 over ten times the days": (10, lambda day, turn: day + timedelta(70 * turn)),
    "100,000 on one day": (10, lambda day, turn: date(2016, 5, 1)),
    "100,000 undated": (10, lambda day, turn: None),
}


def measure(kind):
    """Seconds, and the process's peak memory in GB."""
    rows = enlarged(rows_of("corpus/ko-2016")[:10_000], *TIMES[kind])
    storyfold.group(rows[:50])
    seconds, _ = timed(lambda: len(storyfold.group(rows).story_ids), 2)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    table("growth of group", "articles", "seconds", "ratio", "peak GB, with the input")
    base = None
    for kind in TIMES:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, memory = fresh.apply(measure, [kind])
        base = base or seconds
        row(kind, seconds, f"{seconds / base:.1f}×", f"{memory:.2f}")

    rows = rows_of("corpus/ko-2016")[:10_000]
    table("group, 10,000 rows of ko-2016, to one story id a row", "tool", "seconds", "ratio")
    ours, _ = timed(lambda: storyfold.group(rows).story_ids, 5)
    row("Storyfold", ours, "")
    summarised, _ = timed(lambda: storyfold.group(rows).stories)
    row("Storyfold, with headlines and keywords", summarised, "")
    for name, peer in {
        "TF-IDF, average linkage": by_tfidf,
        "recipe on datasketch": by_recipe,
    }.items():
        seconds, _ = timed(lambda peer=peer: peer(rows), 2)
        row(name, seconds, f"{seconds / ours:.1f}×")
