"""Upgrading a newsroom of the first release: the waits and the disk, and that nothing is lost.

python benchmarks/bench_upgrade.py [ARTICLES] [--only SQLite]

Each wait is counted from the start of the opening. Its ratio is to the time that the first release
took to add the rows.
"""

import argparse
import json
import tempfile
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from harness import row, rows_of, table, timed

# isort: split
import old_newsroom
from databases import KINDS, empty_databases, table_sizes
from large_runs import FIRST_RELEASE, environment_of, watched
from old_newsroom import load_engine, newsroom_at, stories_of, votes_of

from storyfold.db.database import Database

HEADINGS = [
    "database",
    "the first release adds them, s",
    "until open, s",
    "until a new article is grouped",
    "until storylines are there",
    "disk, MB",
    "stories that the new article's revising changed",
]


def filled_by(environment, url, name, size):
    """The seconds that this release took to add the rows, and its stories and votes."""
    with tempfile.NamedTemporaryFile() as result:
        watched(old_newsroom.__file__, url, name, size, result.name, env=environment)
        return json.load(result)


def megabytes(url):
    with closing(Database(url)) as database:
        return float(sum(size for _, size in table_sizes(database))) / 1e6


def articles_in(stories):
    return {article for _, members in stories.values() for article, _ in members}


def upgrade(url, stored, arrival, before):
    """The seconds until each step is done, and how many stories have changed by then."""
    opening, room = timed(lambda: newsroom_at(url, [*stored, arrival]), 1)
    with room:
        assert stories_of(room) == before["stories"]
        assert votes_of(url) == before["votes"] != []
        grouping, added = timed(lambda: room.add([arrival]), 1)
        threading, _ = timed(lambda: room.storylines(1), 1)
        after = stories_of(room)
    assert added.new == 1
    assert articles_in(after) == articles_in(before["stories"]) | set(added.ids)
    changed = sum(after.get(story) != was for story, was in before["stories"].items())
    return list(accumulate([opening, grouping, threading])), changed


def compare(kind, url, name, size, environment):
    *stored, arrival = rows_of(name)[: size + 1]
    before = filled_by(environment, url, name, len(stored))
    old_size = megabytes(url)
    load_engine(stored)
    waits, changed = upgrade(url, stored, arrival, before)
    row(
        kind,
        f"{before['seconds']:.1f}",
        *(f"{wait:.1f} ({wait / before['seconds']:.2f}×)" for wait in waits),
        f"{old_size:.1f} → {megabytes(url):.1f}",
        f"{changed:,} of {len(before['stories']):,}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("articles", nargs="?", type=int, default=20_000)
    parser.add_argument("--only", choices=KINDS)
    asked = parser.parse_args()
    sizes = {"world/stream": asked.articles, "corpus/ko-2016": asked.articles // 4}
    watched("-m", "storyfold", "compile")
    with tempfile.TemporaryDirectory() as folder:
        first_release = environment_of(FIRST_RELEASE, Path(folder))
        for name, size in sizes.items():
            table(f"upgrading {size:,} rows of {name}", *HEADINGS)
            for kind in [asked.only] if asked.only else KINDS:
                with empty_databases(kind) as fresh_url:
                    compare(kind, fresh_url(), name, size, first_release)
