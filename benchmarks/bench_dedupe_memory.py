"""`dedupe` on a million texts in one process, against the release that holds them all in memory.

python benchmarks/bench_dedupe_memory.py [TEXTS [COMMIT]]
"""

import filecmp
import sys
import tempfile
from pathlib import Path

from harness import row, table
from large_runs import FIRST_RELEASE, environment_of, watched, write_corpus

FROM_A_GENERATOR = """
import json, pathlib, sys, storyfold
files = sorted(pathlib.Path(sys.argv[1]).iterdir())
found = storyfold.dedupe(json.loads(line)["text"] for file in files for line in file.open())
found.original.tofile(sys.argv[2])
"""


def compare(name, command, source, ending, earlier):
    outputs = [source.with_name(f"{side}{ending}") for side in ("ours", "theirs")]
    ours = watched(*command(source, outputs[0]))
    theirs = watched(*command(source, outputs[1]), env=earlier)
    is_same = filecmp.cmp(*outputs, shallow=False)
    speed = f"{theirs.seconds / ours.seconds:.2f}×"
    row(name, ours.seconds, ours.peak_gb, theirs.seconds, theirs.peak_gb, speed, is_same)
    for output in outputs:
        output.unlink()


def by_command(source, output):
    return "-m", "storyfold", "dedupe", source, "-o", output


def by_library(source, output):
    return "-c", FROM_A_GENERATOR, source, output


def show_references(source):
    """The last tenth of the texts, against the rest."""
    *earlier, last = sorted(source.iterdir())
    index = source.with_name("index")
    adding = ["--index", index, "-o", source.with_name("marked.jsonl")]
    runs = {
        "--against nine files": [last, *(each for file in earlier for each in ("--against", file))],
        "--index, adding those nine": [*earlier, *adding],
        "--index, the tenth": [last, *adding],
    }
    for name, arguments in runs.items():
        run = watched("-m", "storyfold", "dedupe", *arguments)
        counts = next(line for line in run.output.splitlines() if " originals and " in line)
        row(name, run.seconds, run.peak_gb, counts)
    row("the index", "", sum(file.stat().st_size for file in index.iterdir()) / 1e9, "on disk")


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        earlier = environment_of(sys.argv[2] if sys.argv[2:] else FIRST_RELEASE, folder)
        write_corpus(folder / "warm", 5000)
        for environment in (None, earlier):
            watched(*by_command(folder / "warm", folder / "warm.jsonl"), env=environment)
        source = folder / "texts"
        title = f"{size:,} texts, {write_corpus(source, size) / 1e9:.2f} GB"
        table(title, "run", "seconds", "GB", "in memory, seconds", "GB", "speed", "the same bytes")
        compare("the command", by_command, source, ".jsonl", earlier)
        compare("the library, from a generator", by_library, source, ".bin", earlier)
        table("references", "run", "seconds", "GB", "result")
        show_references(source)
