import numpy as np
import pytest
from dask_jobs import parts_of, write_lines
from samples import DAY, NOON, about, bcubed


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


@pytest.mark.parametrize(
    "flags",
    [
        "--formula decay",
        "--gravity 1.5",
        "--exponent 1",
        "--points-offset 0",
        "--time-offset 1h",
        "--time-unit 1h",
        "--half-life 6h",
        "--short-half-life 1h",
        "--long-half-life 2d",
        "--heat-window 12h",
    ],
)
def test_a_cluster_refuses_the_flags_of_heat(storyfold_command, tmp_path, flags):
    flag, value = flags.split()
    ran = storyfold_command("group", "absent", "-o", tmp_path / "out", "--workers", 1, flag, value)
    assert ran.code == 1
    assert f"{flag} does not apply on a cluster" in ran.err
