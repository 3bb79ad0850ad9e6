"""Search: against a LIKE scan of a large archive, and what its index costs in disk and in ingest.

python benchmarks/bench_search.py [archive] [costs] [--articles 1000000] [--only SQLite]
"""

import argparse
from contextlib import nullcontext
from functools import partial
from statistics import median
from unittest.mock import patch

import sqlalchemy as sa
from harness import row, rows_of, table, timed

# isort: split
from databases import KINDS, empty_databases, table_sizes

from storyfold.newsroom import InternalNewsroom, SearchOrder
from storyfold.newsroom.search.indexing import complete_index
from storyfold.newsroom.storage import schema
from storyfold.newsroom.storage.search.index import SearchIndex

# Each is in one to four articles of world/stream, which has 51,544.
RARE = ["Kohler", "고래", "熊猫"]
OTHERS = [
    "Trump",
    "Nvidia",
    "삼성",
    "Trump Kohler",
    '(Nvidia OR 엔비디아) -stock "AI chip"',
    "Ukraine since:2024-11-18 language:fr",
    '"the the"',
]
LAP = 16 * 86_400  # seconds


def without_index():
    return patch.multiple(SearchIndex, add=lambda *_: None, remove=lambda *_: None)


def megabytes(room):
    """Of the index, and of all else."""
    sizes = table_sizes(room._storage.database)
    index = sum(size for name, size in sizes if "storyfold_search" in name or "/FTS_" in name)
    return float(index) / 1e6, float(sum(size for _, size in sizes) - index) / 1e6


def add_earlier_lap(room, lap, articles, stories):
    """A copy of the first articles with their stories, earlier by so many laps. It saves grouping."""
    shifts = dict.fromkeys(("time", "first_at", "last_at", "born"), -lap * LAP)
    shifts |= {"story_id": lap * stories, "article_id": lap * articles, "name": f"/{lap}"}
    for own, key, last in (
        (schema.articles, "id", articles),
        (schema.texts, "article_id", articles),
        (schema.stories, "id", stories),
        (schema.lists, "story_id", stories),
    ):
        shifts["id"] = lap * last
        columns = [each + shifts[each.name] if each.name in shifts else each for each in own.c]
        copied = sa.select(*columns).where(own.c[key] <= last)
        with room._storage.database.writing() as connection:
            connection.execute(own.insert().from_select(own.c.keys(), copied))


def stock(room, size):
    """Gives the seconds that indexing it all took."""
    with without_index():
        room.add(rows_of("world/stream"))
    state = room._storage.state()
    articles, stories = state.next_article - 1, state.next_story - 1
    for lap in range(1, -(-size // articles)):
        add_earlier_lap(room, lap, articles, stories)
    with room._storage.locked() as db:
        db.state.search_version = 0
    return timed(lambda: complete_index(room._storage), 1)[0]


def scanned(room, word):
    """The peer: the stories with the word in a title or a body, unranked and with nothing folded."""
    pattern = f"%{word}%"
    in_titles = sa.select(schema.articles.c.id).where(schema.articles.c.title.like(pattern))
    in_bodies = sa.select(schema.texts.c.article_id).where(schema.texts.c.body.like(pattern))
    with room._storage.database._engine.connect() as connection:  # where scans are not turned off
        return {number for query in (in_titles, in_bodies) for number in connection.scalars(query)}


def milliseconds(work, repeats):
    return 1000 * median(timed(work, 1)[0] for _ in range(repeats))


def archive(kind, fresh_url, size):
    with InternalNewsroom(fresh_url()) as room:
        seconds = stock(room, size)
        table(f"the archive on {kind}", "articles", "seconds to index", "index, MB", "the rest, MB")
        row(f"{room.count_articles():,}", *(f"{each:.0f}" for each in (seconds, *megabytes(room))))
        pages(kind, room)


def pages(kind, room):
    table(f"a page of 30 on {kind}", "query", "stories", "ms", "LIKE, ms", "times as fast")
    for query in RARE + OTHERS:
        order = SearchOrder(query, 30, is_strangers=True)
        ours = milliseconds(partial(room.find, order), 7)
        compared = ["", ""]
        if query in RARE:
            peers = milliseconds(partial(scanned, room, query), 3)
            compared = [f"{peers:.0f}", f"{peers / ours:.0f}×"]
        row(query, len(room.find(order).found), f"{ours:.0f}", *compared)


def costs(kind, fresh_url, _):
    table(f"the index's costs on {kind}", "set", "5,000 articles, s", "one more, ms", "disk, MB")
    for name in ("world/stream", "corpus/ko-2016", "corpus/en-long"):
        rows = sorted(rows_of(name), key=lambda each: each.get("published") or "")[:5040]
        with InternalNewsroom(fresh_url()) as room:
            room.add(rows[:1000])  # so that neither side loads the engine
        bare, indexed = (ingest(fresh_url(), rows, how) for how in (without_index, nullcontext))
        pairs = zip(bare, indexed, strict=True)
        row(name, *(f"{one:.1f} → {two:.1f} ({two / one:.2f}×)" for one, two in pairs))


def ingest(url, rows, how):
    with how(), InternalNewsroom(url) as room:
        seconds, _ = timed(lambda: room.add(rows[:5000]), 1)
        singly = iter(rows[5000:])
        return seconds, milliseconds(lambda: room.add([next(singly)]), 40), sum(megabytes(room))


if __name__ == "__main__":
    parts = {"archive": archive, "costs": costs}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--only", choices=KINDS)
    asked = parser.parse_args()
    for kind in [asked.only] if asked.only else KINDS:
        with empty_databases(kind) as fresh_url:
            for part in asked.parts:
                parts[part](kind, fresh_url, asked.articles)
