"""Write saved indexes with each fold, and an index of `dedupe`, from the invented sample.

    python tools/make_index_samples.py tests/release/indexes_N

Run it once for each new format of those, and never again for one that has been released.
"""

import contextlib
import csv
import sys
from pathlib import Path

import storyfold
from storyfold.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir()
    with (EXAMPLES / "invented-news.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [f"{row['title']}\n{row['body']}" for row in rows] + ["Café 臺灣 f″(x) ≠ 7 + 3"]
    for fold in ("light", "spelling"):
        indexes = {
            "minhash": storyfold.MinHashIndex(fold=fold),
            "simhash": storyfold.SimHashIndex(fold=fold),
        }
        for name, index in indexes.items():
            index.add(range(len(texts)), getattr(storyfold, name)(texts, fold=fold))
            index.save(folder / f"{name}-{fold}.index")
    with contextlib.chdir(EXAMPLES):
        flags = ["--index", str(folder / "seen"), "--no-summary", "-o", "-"]  # only -o adds to it
        main(["dedupe", "invented-news.csv", *flags])
