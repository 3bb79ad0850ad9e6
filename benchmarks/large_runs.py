"""What the large benchmarks share: a million texts, an earlier release, and a watched process."""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness import rows_of

# isort: split
import psutil

FIRST_RELEASE = "3631914"


class Run(NamedTuple):
    seconds: float
    peak_gb: float  # of the largest process
    output: str


def write_corpus(folder, size):
    """Texts of 30 runs of ten real words. Every tenth is an earlier one with two words changed."""
    words = [word for article in rows_of("corpus/en-long") for word in article["body"].split()]

    def text(number):
        chance = random.Random(number)
        if number % 10 < 9:
            starts = [chance.randrange(len(words) - 10) for _ in range(30)]
            return [word for start in starts for word in words[start : start + 10]]
        copy = text(chance.randrange(number // 10 + 1) * 10)
        for _ in range(2):
            copy[chance.randrange(300)] = chance.choice(words)
        return copy

    folder.mkdir()
    for part in range(10):
        with (folder / f"{part}.jsonl").open("w") as lines:
            for number in range(part * size // 10, (part + 1) * size // 10):
                lines.write(json.dumps({"id": str(number), "text": " ".join(text(number))}) + "\n")
    return sum(path.stat().st_size for path in folder.iterdir())


def environment_of(commit, folder):
    """One in which Python imports that commit's Storyfold, and compiles into `folder`."""
    root = Path(__file__).parent.parent
    archive = subprocess.run(
        ["git", "archive", commit, "src"], cwd=root, check=True, capture_output=True
    )
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return {
        **os.environ,
        "PYTHONPATH": str(folder / "src"),
        "NUMBA_CACHE_DIR": str(folder / "cache"),
    }


def watched(*command, env=None):
    """Run Python with these arguments, watching its memory."""
    with tempfile.TemporaryFile("w+") as said:
        started = time.perf_counter()
        peak = 0
        process = psutil.Popen(
            [sys.executable, *map(str, command)], stderr=said, stdout=said, env=env
        )
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                peak = max(peak, *map(peak_of, (process, *process.children(True))))
            time.sleep(0.1)
        said.seek(0)
        assert process.returncode == 0, said.read()[-3000:]
        return Run(time.perf_counter() - started, peak / 1e9, said.read())


def peak_of(process):
    """The most bytes that it has had resident, however briefly."""
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0
