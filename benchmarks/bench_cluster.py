"""`dedupe` on a local Dask cluster, against one process and against datatrove's MinHash pipeline."""

import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import row, table
from large_runs import watched, write_corpus

WORKERS = 2
MEMORY_LIMIT = "700MB"
# And whether datatrove runs too; a million take it an hour.
SIZES = {100_000: True, 1_000_000: False}


def datatrove(source, out):
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.dedup import minhash
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import JsonlWriter

    config = minhash.MinhashConfig()
    read = JsonlReader(source)
    stages = (
        (10, [read, minhash.MinhashDedupSignature(f"{out}/signatures", config=config)]),
        (
            config.num_buckets,
            [minhash.MinhashDedupBuckets(f"{out}/signatures", f"{out}/buckets", config=config)],
        ),
        (1, [minhash.MinhashDedupCluster(f"{out}/buckets", f"{out}/remove", config=config)]),
        (
            10,
            [
                read,
                minhash.MinhashDedupFilter(f"{out}/remove"),
                JsonlWriter(f"{out}/kept", compression=None),
            ],
        ),
    )
    for number, (tasks, steps) in enumerate(stages):
        LocalPipelineExecutor(
            steps, tasks, min(WORKERS, tasks), f"{out}/logs/{number}", start_method="fork"
        ).run()


def cluster(source, out):
    """The command, on a cluster whose workers have a memory limit."""
    from distributed import LocalCluster

    from storyfold.cli import main

    options = {
        "host": "127.0.0.1",
        "processes": True,
        "dashboard_address": None,
        "env": {"STORYFOLD_THREADS": "1"},
    }
    with LocalCluster(
        n_workers=WORKERS, threads_per_worker=1, memory_limit=MEMORY_LIMIT, **options
    ) as local:
        main(
            [
                "dedupe",
                source,
                "-o",
                out,
                "--only-originals",
                "--scheduler",
                local.scheduler_address,
            ]
        )


def kept_ids(paths):
    ids = set()
    for path in paths:
        with path.open() as lines:
            ids.update(int(re.search(r'"id": ?"(\d+)"', line)[1]) for line in lines)
    return ids


def compare(folder, size, with_datatrove):
    source = folder / "in"
    gigabytes = write_corpus(source, size) / 1e9
    print(f"\n{size:,} texts, {gigabytes:.2f} GB; {WORKERS} workers of {MEMORY_LIMIT}")
    table(
        "dedupe",
        "tool",
        "seconds",
        "ratio",
        "recall",
        "wrongly dropped",
        "largest process, GB",
        "bytes shuffled a text",
    )
    runs = {
        "Storyfold on Dask": ([__file__, "cluster", source, folder / "dask"], "dask/part-*"),
        "Storyfold, one process": (
            ["-m", "storyfold", "dedupe", source, "--only-originals", "-o", folder / "one.jsonl"],
            "one.jsonl",
        ),
    }
    if with_datatrove:
        runs["datatrove"] = ([__file__, "datatrove", source, folder / "trove"], "trove/kept/*")
    planted_copies = size // 10
    our_seconds = None
    for name, (command, pattern) in runs.items():
        run = watched(*command)
        our_seconds = our_seconds or run.seconds
        # A family is found if one of it is left, whichever that is.
        left_of_family = Counter(map(family_of, kept_ids(folder.glob(pattern))))
        missed = sum(count - 1 for count in left_of_family.values())
        wrongly_dropped = size - planted_copies - len(left_of_family)
        shuffled = re.search(r"([\d,]+) bytes shuffled", run.output)
        shuffled_a_text = f"{int(shuffled[1].replace(',', '')) / size:.0f}" if shuffled else ""
        row(
            name,
            f"{run.seconds:.0f}",
            f"{run.seconds / our_seconds:.1f}×",
            f"{1 - missed / planted_copies:.4f}",
            wrongly_dropped,
            f"{run.peak_gb:.2f}",
            shuffled_a_text,
        )


def family_of(number):
    """The number of the text that `write_corpus` made this one from, or else its own."""
    if number % 10 < 9:
        return number
    return random.Random(number).randrange(number // 10 + 1) * 10


if __name__ == "__main__":
    if len(sys.argv) > 1:
        {"cluster": cluster, "datatrove": datatrove}[sys.argv[1]](*sys.argv[2:])
    else:
        for size, with_datatrove in SIZES.items():
            with tempfile.TemporaryDirectory() as folder:
                compare(Path(folder), size, with_datatrove)
