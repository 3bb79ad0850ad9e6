"""A real scheduler and worker processes, on loopback."""

import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from samples import DAY, INVENTED, NOON, about, bcubed, made_up_words, read_jsonl
from servers import eventually, free_port

from storyfold import progress
from storyfold.copies import stepwise
from storyfold.copies.dedupe import Method
from storyfold.distributed.components import components
from storyfold.distributed.input import splitting
from storyfold.distributed.tasks import cluster

_DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.address, self.workers = folder, f"tcp://127.0.0.1:{free_port()}", []
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self._local = local
        self.scheduler = self._start("scheduler", *local, "--port", self.address.rpartition(":")[2])

    def add_worker(self, **variables):
        self.workers.append(
            self._start(
                "worker", self.address, *self._local, "--no-nanny", "--nthreads", "1", **variables
            )
        )
        eventually(
            lambda: (self.folder / "log").read_text().count("Registered to") == len(self.workers),
            60,
        )

    def _start(self, *arguments, **variables):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [*_DASK, *arguments], stderr=log, cwd=self.folder, env={**os.environ, **variables}
            )


@contextmanager
def running(folder, workers):
    own = Cluster(folder)
    try:
        for _ in range(workers):
            own.add_worker()
        yield own
    finally:
        for process in (*own.workers, own.scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask"), 2) as own:
        yield own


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


@pytest.fixture
def alone(storyfold_command, tmp_path):
    def result(command, source, *flags):
        storyfold_command(command, source, "-o", tmp_path / "alone.jsonl", *flags)
        return read_jsonl(tmp_path / "alone.jsonl")

    return result


@pytest.mark.parametrize(
    "flags",
    [(), ("--method", "simhash", "--distance", 8), ("--threshold", 0.6, "--only-originals")],
)
def test_dedupe_gives_exactly_one_machines_result(
    shared, storyfold_command, alone, tmp_path, monkeypatch, flags
):
    source = write_lines(tmp_path / "in.jsonl", ROWS[:2000] + ROWS[2000 - len(flags) :])
    expected = alone("dedupe", source, *flags)
    assert (
        "--only-originals" in flags
        or sum(row["duplicate_of"] is not None for row in expected) > 300
    )
    for size in (10**9, 200_003):
        monkeypatch.setattr(splitting, "PARTITION_BYTES", size)
        ran = storyfold_command(
            "dedupe", source, "-o", tmp_path / "out", "--scheduler", shared.address, *flags
        )
        assert parts_of(tmp_path / "out") == expected, ran.err


def test_files_with_their_own_columns_and_ids_and_a_folder_with_other_files(
    shared, storyfold_command, alone, tmp_path
):
    (tmp_path / "in/.checkpoints").mkdir(parents=True)
    for name, column in (("_a", "head"), ("b", "제목"), (".checkpoints/c", "head")):
        write_lines(
            tmp_path / f"in/{name}.jsonl",
            [{"id": 1, "row_id": f"{name}{n}", column: "cat"} for n in range(2)],
        )
    arguments = (
        "dedupe",
        tmp_path / "in",
        "--title-column",
        "head",
        "-o",
        tmp_path / "out",
        "--scheduler",
        shared.address,
    )
    storyfold_command(*arguments)
    assert parts_of(tmp_path / "out") == alone(*arguments[:4])
    (tmp_path / "out/notes.txt").touch()
    assert "holds other files too" in storyfold_command(*arguments).err


def test_parquet_on_a_local_cluster(storyfold_command, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    frame = pd.DataFrame(row for row in ROWS if row["text"].isascii()).drop(columns="id")
    frame[:1000].to_parquet(tmp_path / "in/a.parquet", row_group_size=300, index=False)
    frame[1000:].to_parquet(tmp_path / "in/b.parquet", index=False)
    monkeypatch.setattr(splitting, "PARTITION_BYTES", 350_000)
    storyfold_command("dedupe", tmp_path / "in", "-o", tmp_path / "alone.parquet")
    assert (
        storyfold_command(
            "dedupe", f"file://{tmp_path}/in/*.parquet", "-o", tmp_path / "out", "--workers", 3
        ).code
        == 0
    )
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "out"), pd.read_parquet(tmp_path / "alone.parquet")
    )
    assert len(list((tmp_path / "out").glob("part-*"))) > 4


def test_a_giant_bucket_is_compared_a_little_at_a_time(monkeypatch):
    texts, fetched = [row["text"] for row in ROWS], []
    monkeypatch.setattr(stepwise, "STEP", 200_000)

    def fetch(places):
        fetched.append(len(places))
        return [texts[place] for place in places]

    found = stepwise.in_steps(fetch, np.array(list(map(len, texts))), Method())
    whole = Method().copies(texts)
    assert whole.bounded.any()
    assert all(
        (getattr(found, name) == getattr(whole, name)).all()
        for name in ("original", "similarity", "bounded")
    )
    assert max(fetched) < len(texts) / 3


def test_components_against_brute_force():
    pairs = np.random.default_rng(1).integers(0, 300, (200, 2))
    least = {value: value for value in pairs.ravel().tolist()}
    for one, other in pairs.tolist() * 200:
        least[one] = least[other] = min(least[one], least[other])
    assert dict(zip(*(each.tolist() for each in components(*pairs.T)), strict=True)) == least


@pytest.mark.parametrize("name", ["ko-2016", "en-reuters"])
def test_group_agrees_with_one_machine(shared, storyfold_command, alone, data, tmp_path, name):
    source = data / f"corpus/{name}.jsonl.gz"
    ran = storyfold_command("group", source, "-o", tmp_path / "out", "--scheduler", shared.address)
    assert ran.code == 0, ran.err
    expected, found = alone("group", source), parts_of(tmp_path / "out")
    score = bcubed(*({row["id"]: row["story_id"] for row in rows} for rows in (expected, found)))
    assert score >= 0.98
    for column in ("story_title", "story_size", "duplicate_of"):
        assert np.mean([a[column] == b[column] for a, b in zip(expected, found, strict=True)]) > 0.9


def test_stories_are_joined_across_cuts_and_undated_rows_find_theirs(
    shared, storyfold_command, alone, tmp_path
):
    rows = [
        about(day // 5, n, date=f"{NOON + day * DAY}", id=f"{day} {n}")
        for day in range(60)
        for n in range(day, day + 2)
    ]
    source = write_lines(tmp_path / "in.jsonl", [*rows, about(3, 999), about("alone")])
    storyfold_command("group", source, "-o", tmp_path / "out", "--scheduler", shared.address)
    assert parts_of(tmp_path / "out") == alone("group", source)


def test_a_killed_worker_changes_nothing(storyfold_command, alone, tmp_path, monkeypatch):
    source, report = write_lines(tmp_path / "in.jsonl", ROWS), progress.report
    monkeypatch.setattr(splitting, "PARTITION_BYTES", 100_000)
    with running(tmp_path, 3) as own:
        doomed = {("Reading", 5): own.workers[0], ("Writing", 3): own.workers[1]}

        def killing(stage, done, total):
            if worker := doomed.pop((stage, done), None):
                assert not (tmp_path / "out").exists()
                worker.kill()
            report(stage, done, total)

        monkeypatch.setattr(progress, "report", killing)
        storyfold_command("dedupe", source, "-o", tmp_path / "out", "--scheduler", own.address)
        assert doomed == {}
        assert parts_of(tmp_path / "out") == alone("dedupe", source)

        (other := tmp_path / "other/storyfold-9.9.dist-info").mkdir(parents=True)
        (other / "METADATA").write_text("Metadata-Version: 2.1\nName: storyfold\nVersion: 9.9\n")
        own.add_worker(PYTHONPATH=str(other.parent))
        assert (
            "has Storyfold 9.9"
            in storyfold_command(
                "dedupe", source, "-o", tmp_path / "out", "--scheduler", own.address
            ).err
        )
        assert len(parts_of(tmp_path / "out")) == len(ROWS)


def test_what_cannot_be_done_is_said(shared, storyfold_command, tmp_path, monkeypatch):
    source = write_lines(tmp_path / "in.jsonl", [{"title": "a"}] * 3)
    (tmp_path / "bad.jsonl").write_text('{"title": "a"}\n{"title"\n')
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    for arguments, message in {
        ("group", source, "-o", tmp_path / "out"): "3 of 3 rows have no date",
        (
            "dedupe",
            tmp_path / "bad.jsonl",
            "-o",
            tmp_path / "out",
        ): "bad.jsonl, line 2: not valid JSON",
        ("dedupe", source, "-o", tmp_path): "holds the input",
        ("dedupe", source, "-o", tmp_path / "bad.jsonl"): "is no earlier result",
        ("dedupe", INVENTED, "-o", tmp_path / "out"): "workers read only",
        (
            "dedupe",
            source,
            "-o",
            tmp_path / "out",
            "--scheduler",
            f"tcp://127.0.0.1:{free_port()}",
        ): "no Dask scheduler answers",
    }.items():
        ran = storyfold_command(arguments[0], "--scheduler", shared.address, *arguments[1:])
        assert (ran.code, message in ran.err) == (1, True), ran.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.jsonl", "in.jsonl"]
