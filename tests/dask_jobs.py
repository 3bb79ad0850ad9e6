"""A real Dask scheduler and worker processes on loopback, and rows to give them."""

import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager

from samples import made_up_words, read_jsonl
from servers import eventually, free_port

_DASK = [sys.executable, "-m", "dask"]
# Dask's profilers look at every thread a hundred times a second, for a dashboard that is not there.
_UNWATCHED = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}


class Cluster:
    def __init__(self, folder, launch):
        self._launch = launch
        self.folder, self.address, self.workers = folder, f"tcp://127.0.0.1:{free_port()}", []
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self._local = local
        self.scheduler = self._start("scheduler", *local, "--port", self.address.rpartition(":")[2])

    def add_workers(self, count, **variables):
        arguments = ("worker", self.address, *self._local, "--no-nanny", "--nthreads", "1")
        for _ in range(count):
            self.workers.append(self._start(*arguments, **variables))
        eventually(
            lambda: (self.folder / "log").read_text().count("Registered to") == len(self.workers),
            60,
        )

    def _start(self, *arguments, **variables):
        with (self.folder / "log").open("ab") as log:
            env = {**os.environ, **_UNWATCHED, **variables}
            return self._launch([*_DASK, *arguments], stderr=log, cwd=self.folder, env=env)


@contextmanager
def running(folder, workers, launch=subprocess.Popen):
    own = Cluster(folder, launch)
    try:
        own.add_workers(workers)
        yield own
    finally:
        for process in (*own.workers, own.scheduler):
            process.kill()
            process.wait()


def corpus():
    """Chains of edits, exact repeats, empty texts, and a template that overfills its buckets."""
    chance, texts = random.Random(1), ["", "", "half \ud83d"]
    for family in range(150):
        words = made_up_words(120, family)
        for _ in range(chance.randrange(1, 7)):
            words[chance.randrange(120)] = made_up_words(1, chance.random())[0]
            texts += [" ".join(words)] * chance.choice([1, 1, 2])
    template = made_up_words(120, "template")
    for number in range(2500):
        texts.append(
            " ".join(f"x{number // 2}" if at % 22 == 5 else w for at, w in enumerate(template))
            + " y" * (number % 2)
        )
    chance.shuffle(texts)
    return texts


ROWS = [
    {"id": f"r{n}", "text": text}
    | ({"date": f"2026-03-{n * 7 % 28 + 1:02}"} if n % 5 and n > 400 else {})
    for n, text in enumerate(corpus())
]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def parts_of(folder):
    assert (folder / "_SUCCESS").exists()
    assert not list(folder.parent.glob("*unfinished*"))
    return [row for part in sorted(folder.glob("part-*")) for row in read_jsonl(part)]
