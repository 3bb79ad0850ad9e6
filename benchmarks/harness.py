"""What the benchmarks share: the data, the stopwatch and the table."""

import gzip
import json
import os
import sys
import time
from pathlib import Path

# Every side gets the same threads. Set before any library starts its pool.
THREADS = os.environ.setdefault("STORYFOLD_THREADS", str(min(os.cpu_count() or 1, 8)))
for variable in ("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = THREADS


def data_folder():
    if "STORYFOLD_DATA" not in os.environ:
        sys.exit("Set STORYFOLD_DATA to the folder of data sets described in docs/benchmarks.md.")
    return Path(os.environ["STORYFOLD_DATA"])


def rows_of(name):
    with gzip.open(data_folder() / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def timed(work, repeats=3):
    """The best time of a few runs, and the result."""
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - started)
    return best, result


def timed_in_turns(*works, turns=3):
    """The best time of each (work, repeats). They take turns, since a machine's speed drifts."""
    times = [[timed(work, repeats)[0] for work, repeats in works] for _ in range(turns)]
    return [min(own) for own in zip(*times, strict=True)]


def table(title, *headings):
    print(f"\n{title} ({THREADS} threads)\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(shown) + " |", flush=True)
