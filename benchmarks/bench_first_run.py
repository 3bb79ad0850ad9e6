"""The first run on a machine, with nothing compiled, against the time of some imports."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from harness import data_folder, row, table, timed

IMPORTS = "import numba, sqlalchemy, numba.np.arraymath, numba.cpython.unicode"
COMMAND = [sys.executable, "-m", "storyfold"]
INVENTED = Path(__file__).parent.parent / "examples" / "invented-news.csv"
REPEATS = 3


def seconds_of(command, **where):
    seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True, **where), 1)
    return seconds


def command(*arguments, **where):
    return seconds_of([*COMMAND, *arguments], **where)


def first_page(*flags, **where):
    """The seconds from starting `serve` until it has answered with its front page."""
    started = time.perf_counter()
    serve = [*COMMAND, "serve", "--port", "0", *flags]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True, **where) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Serving")).split()[1]
            build_opener(ProxyHandler({})).open(address).read()
            return time.perf_counter() - started
        finally:
            server.terminate()


def first_and_second(work):
    """The imports' seconds, and the work's with an empty cache and then with what it left there."""
    with tempfile.TemporaryDirectory() as folder:
        where = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": folder}}
        return seconds_of([sys.executable, "-c", IMPORTS]), work(**where), work(**where)


if __name__ == "__main__":
    ko_day = data_folder().resolve() / "stories/ko-day.jsonl.gz"
    works = {
        "group invented-news.csv": partial(command, "group", INVENTED.resolve(), "-o", "out.csv"),
        "group ko-day": partial(command, "group", ko_day, "-o", "out.csv"),
        "serve, to its first page": first_page,
        "serve --demo, to its first page": partial(first_page, "--demo"),
        "compile": partial(command, "compile"),
    }
    table("the first run", "command", "the imports, seconds", "first run", "ratio", "second run")
    for name, work in works.items():
        runs = [first_and_second(work) for _ in range(REPEATS)]
        imports, first, second = map(median, zip(*runs, strict=True))
        row(name, imports, first, f"{first / imports:.1f}×", second)
