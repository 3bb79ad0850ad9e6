"""Every kernel gives the same bits as Python and as machine code."""

import copy
import random
import warnings
from pathlib import Path

import numpy as np
import pytest
from samples import invented, read_jsonl

import storyfold
from storyfold.copies.components import components
from storyfold.copies.dedupe import stepwise
from storyfold.sketch.arrays.dtypes import Float32s
from storyfold.sketch.compiling import machine_code
from storyfold.sketch.compiling.cache import kernel_cache
from storyfold.sketch.compiling.kernel import Kernel, imported_kernels
from storyfold.stories.features import occurrences

ODD_TEXTS = [
    "",
    "😀😀 😀",
    "㎞ ﬃ Ｗｉｄｅ１２ e\u0301 \u1112\u1161\u11ab Straße İstanbul 臺灣 \ud800 \0",
    "กรุงเทพมหานครประกาศปิดถนนสายหลัก 3,500.25 บาท",
    "Việt Nam mở tuyến đường sắt mới giữa hai thành phố",
    "東京で新しい橋が開通し、ひらがなも読めます",
    "我们在2018年说，那就是2月",
    "Error 502 at /news/id=77. Please try again later, or write to the editors.",
]


def as_bytes(value):
    if isinstance(value, tuple):
        return [as_bytes(item) for item in value]
    return value.tobytes() if isinstance(value, np.ndarray) else value


@pytest.fixture
def compared(monkeypatch):
    """Has each call of a kernel run both ways. Gives the kernels that have run."""
    called = set()

    def both_ways(self, *given):
        arguments = self._parameters.conformed(given)
        copies = copy.deepcopy(arguments)
        as_python = self._uncompiled(copies)
        compiled = kernel_cache.code_of(self.__wrapped__, [])(*arguments)
        same = [as_bytes(a) == as_bytes(b) for a, b in zip(arguments, copies, strict=True)]
        assert all(same), f"{self.__name__} leaves other arguments: {same}"
        assert as_python == compiled, self.__name__
        called.add(self.__wrapped__)
        return compiled

    monkeypatch.setattr(Kernel, "__call__", both_ways)
    monkeypatch.setenv("STORYFOLD_THREADS", "1")  # another thread would change the arrays too
    occurrences._word_lists.cache_clear()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", storyfold.StoryfoldWarning)
        yield called


def test_every_kernel_on_invented_news_and_odd_texts(compared, monkeypatch):
    rows = invented() + [{"id": f"odd{text}", "title": text, "body": text} for text in ODD_TEXTS]
    storyfold.group(rows).table(storylines=True)
    texts = [row["body"][:200] for row in rows]
    storyfold.dedupe(texts, threshold=0.3)
    storyfold.dedupe(texts, method="simhash", distance=20)
    storyfold.simhash([{"own": 0.1, "tokens": 0.7}])
    storyfold.dedupe(texts[::2], against=texts[1::2], threshold=0.3, fold="light")
    storyfold.dedupe(texts[::2], against=texts[1::2], method="simhash", distance=20)
    storyfold.similar_pairs(iter(texts), threshold=0.3, fold="spelling")
    monkeypatch.setattr(stepwise, "STEP", 300)
    storyfold.dedupe(texts, threshold=0.3)
    index = storyfold.SimHashIndex()
    index.add("key", 2**64 - 1)
    assert index.query(2**64 - 2) == [("key", 1)]
    components(np.array([5, 9, 2]), np.array([9, 7, 3]))

    sources = Path(storyfold.__file__).parent.rglob("*.py")
    written = sum(path.read_text("utf-8").count("\n@kernel\n") for path in sources)
    assert compared == set(imported_kernels())
    assert len(compared) == written


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("world/day", 250),
        ("stories/zh-day", 80),
        ("stories/ko-naver", 25),
        ("corpus/en-reuters", 60),
        ("stories/en-headlines", 150),
    ],
)
def test_grouping_real_articles(compared, data, name, count):
    rows = read_jsonl(data / f"{name}.jsonl.gz")[:count]
    assert len({row["story_id"] for row in storyfold.group(rows).table()}) < count
    assert compared


def test_random_runs_of_every_script(compared):
    chance = random.Random(0)
    pieces = [*"我就是的桥은는에서다リのがกรุง1.,。\n :|-@😀", "the ", "Bridge ", "2026", "\u0301"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(60))) for _ in range(150)]
    storyfold.group([{"title": text[:20], "body": text} for text in texts * 2]).table()
    storyfold.dedupe(texts)
    assert occurrences._scan.__wrapped__ in compared


def test_the_comparison_sees_a_float32_beside_a_float(compared, monkeypatch):
    def tenth(values: Float32s) -> float:
        return np.float64(values[0] * 0.1)

    monkeypatch.setattr("storyfold.sketch.compiling.kernel._imported", [])
    monkeypatch.setattr(
        kernel_cache, "code_of", lambda function, _: machine_code.compiled(function)
    )
    with pytest.raises(AssertionError, match="tenth"):
        Kernel(tenth)(np.ones(1, np.float32))
