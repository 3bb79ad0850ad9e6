"""Texts built to be slow to read: the time at ten times the length, and a server that gets them.

python benchmarks/bench_shapes.py [PART OF A READER'S NAME]
"""

import gc
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness import row, table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import shapes
from serving import Served

SHORT, LONG = 50_000, 500_000  # characters
TARGET = 12
_INSTANT = (
    0.002  # seconds; under this, a ratio says more of the processor's caches than of the code
)


def seconds(reader, texts):
    gc.collect()
    started = time.perf_counter()
    for text in texts:
        shapes.read(reader, text)
    return (time.perf_counter() - started) / len(texts)


def growth(reader, make, short=SHORT, turns=9):
    """The ratio and the long time. Ten short texts stand against one long one, in turns."""
    shorts, long = [make(short) for _ in range(10)], make(10 * short)
    shapes.read(reader, make(100))
    short_time = long_time = float("inf")
    for turn in range(turns):
        short_time = min(short_time, seconds(reader, shorts))
        long_time = min(long_time, seconds(reader, [long]))
        # Best times settle as runs are added, so a pair that looks slow gets more of them.
        if turn and long_time < 11 * short_time:
            break
    return long_time / short_time, long_time


def readers(wanted):
    table(
        f"{LONG:,} characters against {SHORT:,}",
        "reader",
        "shapes",
        "median ratio",
        "worst ratio",
        "its shape",
        "slowest, seconds",
    )
    missed = []
    for name, (reader, own) in shapes.READERS.items():
        if wanted in name:
            found = {shape: growth(reader, make) for shape, make in own.items()}
            slowest = max(long for _, long in found.values())
            ratios = {shape: ratio for shape, (ratio, long) in found.items() if long > _INSTANT}
            worst = max(ratios, key=ratios.get, default="all under 2 ms")
            figures = (statistics.median(ratios.values()), ratios[worst]) if ratios else ()
            row(name, len(own), *([f"{each:.1f}" for each in figures] or "--"), worst, slowest)
            missed += [(name, s, *found[s]) for s, ratio in ratios.items() if ratio > TARGET]
    return missed


def longer(missed):
    """A cost that grows too fast stays over the target. A step in the cost of memory does not."""
    table(
        f"Over {TARGET}", "reader", "shape", "ratio", "seconds", f"{10 * LONG:,} against {LONG:,}"
    )
    for name, shape, ratio, taken in missed:
        reader, own = shapes.READERS[name]
        further, _ = growth(reader, own[shape], short=LONG, turns=4)
        row(name, shape, f"{ratio:.1f}", taken, f"{further:.1f}")


def server():
    table("The front page while /api/v1/group gets 2 MB", "body", "its seconds", "slowest page, ms")
    with (
        tempfile.TemporaryDirectory() as folder,
        Served("--db", f"{folder}/news.db", "--rate-limit", 0) as served,
    ):
        served.api("POST", "group", [{"title": "Warm up", "body": "\u0301 <b>x</b>"}])
        reader, found = served.client(), []
        reader.get("/")  # compiles the templates
        for shape, make in shapes.TEXTS.items():
            body = make(1_900_000 * 1000 // len(make(1000).encode()))
            post = threading.Thread(target=served.api, args=("POST", "group", [{"body": body}]))
            started, waits = time.perf_counter(), []
            post.start()
            while post.is_alive():
                waits.append(reader.get("/").elapsed.total_seconds())
            found.append((max(waits, default=0), time.perf_counter() - started, shape))
    for wait, taken, shape in sorted(found, reverse=True)[:3]:
        row(shape, taken, round(1000 * wait))


if __name__ == "__main__":
    longer(readers("".join(sys.argv[1:])))
    if len(sys.argv) == 1:
        server()
