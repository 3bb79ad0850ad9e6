import random
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import twins
from samples import edited_families

from storyfold import InputError, dedupe

TEXTS = edited_families(5, 150)[:300]
PRIORITIES = random.Random(0).choices(range(5), k=len(TEXTS))


@pytest.mark.parametrize(
    ("keep", "priorities"), [("longest", list(map(len, TEXTS))), (PRIORITIES, PRIORITIES)]
)
def test_the_result_is_that_of_all_pairs_in_order_of_priority(keep, priorities):
    order = sorted(range(len(TEXTS)), key=lambda at: -priorities[at])
    sets = [twins.shingles(TEXTS[at]) for at in order]
    originals = twins.originals(sets, lambda a, b: twins.jaccard(a, b) >= 0.8)
    expected = dict(zip(order, (order[place] for place in originals), strict=True))
    assert dict(enumerate(dedupe(TEXTS, keep=keep).original.tolist())) == expected


def test_longest_counts_characters_and_takes_the_earliest_on_a_tie():
    texts = ["가나 a", "가나… a", "가나, a!", "가나; a?"]  # the second has the most bytes
    for column in (texts, iter(texts), pa.array(texts), pl.Series(texts)):
        assert dedupe(column, keep="longest").original.tolist() == [2] * 4


@pytest.mark.parametrize(
    "keep",
    [
        [None, -5, -1, -1],
        np.array([np.nan, 0.1, np.inf, 3]),
        np.array([2**62, 2**62, 2**62 + 1, 0]),
        np.array([0, 1, 2**63 + 1, 2], np.uint64),
        [False, False, True, True],
        iter([1, Decimal(2), 2.5, float("nan")]),
        [None, date(2026, 1, 1), date(2026, 3, 1), date(2025, 1, 1)],
        pd.Series([pd.NA, 1, 7, 2], index=[3, 2, 1, 0], dtype="Int64"),
        pd.to_datetime(pd.Series([None, "2026-01-01", "2026-03-01", "2025-01-01"]), utc=True),
        pd.to_datetime(pd.Series([None, "2026-01-01", "2026-03-01", "2025-01-01"])),
        pl.Series([None, 1, 7, 2]),
        pl.Series([None, 2**60, 2**60 + 1, 2]),
        pa.array([None, 2**60, 2**60 + 1, 2]),
        pd.Series([None, 2**60, 2**60 + 1, 2], dtype="Int64"),
        np.ma.array([9, 1, 7, 2], mask=[True, False, False, False]),
        pa.chunked_array([[None, 1], [7, 2]]),
    ],
)
def test_the_highest_priority_wins_and_a_missing_one_is_the_lowest(keep):
    assert dedupe(["cat"] * 4, keep=keep).original.tolist() == [2] * 4


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ("last", '"first", "longest"'),
        (3, '"first", "longest"'),
        ([1], "1 priority for 2 texts"),
        (["10", "9"], r"keep\[0\] is '10'"),
        (np.ones((2, 2)), "shape"),
        ([1, date(2026, 1, 1)], "cannot be compared"),
    ],
)
def test_mistaken_priorities_are_explained(keep, message):
    with pytest.raises(InputError, match=message):
        dedupe(["cat", "cat"], keep=keep)
