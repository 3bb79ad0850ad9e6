import numpy as np
import pytest
from dask_jobs import ROWS, parts_of, write_lines

from storyfold.copies import stepwise
from storyfold.copies.dedupe import DedupeMethod
from storyfold.distributed.input import splitting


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


def test_a_giant_bucket_is_compared_a_little_at_a_time(monkeypatch):
    texts, fetched = [row["text"] for row in ROWS], []
    monkeypatch.setattr(stepwise, "STEP", 200_000)

    def fetch(places):
        fetched.append(len(places))
        return [texts[place] for place in places]

    found = stepwise.in_steps(fetch, np.array(list(map(len, texts))), DedupeMethod())
    whole = DedupeMethod().copies(texts)
    assert whole.bounded.any()
    assert all(
        (getattr(found, name) == getattr(whole, name)).all()
        for name in ("original", "similarity", "bounded")
    )
    assert max(fetched) < len(texts) / 3
