"""A running newsroom, on world/stream: its costs as it grows, and how still the top is.

python benchmarks/bench_live.py [memory] [arrivals] [archive] [top] [--articles 1000000]
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from itertools import count, groupby, islice, product
from pathlib import Path
from statistics import mean, median

from harness import row, rows_of, table, timed

import storyfold
from storyfold.newsroom import InternalNewsroom
from storyfold.newsroom.grouping.live_engine import HeldArticles

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import PostgreSQL
from serving import TOKEN, Served, post

STREAM = sorted(rows_of("world/stream"), key=lambda each: each["published"])
START, END = (datetime.fromisoformat(each["published"]) for each in (STREAM[0], STREAM[-1]))
PROBES = 396
PAGES = [
    "/",
    "/?section=Small",
    "/?section=Small&sort=newest",
    "/?section=Small&language=fr&sort=outlets",
    "/?language=ko",
    "/?sort=newest",
    "/?sort=outlets",
    "/?page=10",
    "/stories/{story}",
    "/saved",
    "/owner",
    "/feed.atom?section=Small",
    "/api/v1/stories?sort=size",
    "/api/v1/stories?sort=newest&min_size=1000",
    "/api/v1/stories?hidden=true",
    "/api/v1/stories?language=xx",
    "/api/v1/feeds",
    "/api/v1/edits",
    "/api/v1/trending",
    "/owner/stories/{story}/merge",
    "returning /",
    "returning /?new=1",
]
UNSEEN = 3000  # articles, about a day's


@contextmanager
def databases():
    """By kind, a function that gives the URL of an empty database."""
    with tempfile.TemporaryDirectory() as folder, PostgreSQL() as server:
        names = count()
        yield {"SQLite": lambda: f"{folder}/{next(names)}.db", "PostgreSQL": server.fresh_url}


def at(each, time, suffix=""):
    return {**each, "id": each["id"] + suffix, "published": time}


def time_of(each):
    return datetime.fromisoformat(each["published"])


def edit(room, turn):
    """Each kind in turn, on the latest stories."""
    one, two, *_ = room.stories(2, sort="newest", min_size=2)
    if turn % 4 == 0:
        room.merge(one.id, into=two.id)
    elif turn % 4 == 1:
        room.undo()
    elif turn % 4 == 2:
        room.retitle(one.id, f"Title {turn}")
    else:
        room.delete(two.members[-1].id)


def edit_at(url, turn):
    with storyfold.Newsroom(url) as room:
        edit(room, turn)


def arrival_times(urls, elsewhere):
    """For each size of newsroom, the milliseconds of each probe, by what came just before it.

    All articles lie within seven days. The newsrooms take turns, since a machine's speed drifts.
    """
    squeezed = [at(each, START + (time_of(each) - START) * 0.45) for each in STREAM]
    stored, (first, last, *probes) = squeezed[:50_000], squeezed[50_000:]
    befores = {
        "nothing": lambda live, turn: None,
        "an edit here": lambda live, turn: edit(rooms[live], turn),
        "an edit elsewhere": lambda live, turn: elsewhere.apply(edit_at, (urls[live], turn)),
    }
    times = {live: defaultdict(list) for live in urls}
    with ExitStack() as stack:
        rooms = {live: stack.enter_context(storyfold.Newsroom(url)) for live, url in urls.items()}
        for live, room in rooms.items():
            room.add(stored[:: len(stored) // live])
            room.add([first])
        for turn, probe in enumerate(probes[:PROBES]):
            name = list(befores)[turn // 4 % len(befores)]
            for live, room in rooms.items():
                befores[name](live, turn)
                times[live][name].append(milliseconds(room.add, [probe]))
    for live, url in urls.items():
        with storyfold.Newsroom(url) as room:
            times[live]["a restart"].append(milliseconds(room.add, [last]))
    return times.values()


def milliseconds(work, *arguments):
    return 1000 * timed(lambda: work(*arguments), 1)[0]


def arrivals(kinds, _):
    table(
        "one arrival, median and mean ms", "database", "after", "5,000 live", "50,000 live", "ratio"
    )
    with multiprocessing.get_context("spawn").Pool(1) as elsewhere:
        for kind, fresh_url in kinds.items():
            few, many = arrival_times({live: fresh_url() for live in (5000, 50_000)}, elsewhere)
            for name in few:
                shown = (f"{median(own[name]):.0f}, {mean(own[name]):.0f}" for own in (few, many))
                row(kind, name, *shown, f"{mean(many[name]) / mean(few[name]):.2f}×")


def endless_stream():
    """The stream again and again, each time after the last, from long enough ago."""
    lap = END - START + timedelta(hours=1)
    for turn in count():
        for each in STREAM:
            yield at(each, time_of(each) + (turn - 60) * lap, f"/{turn}")


def fill(room, rows):
    """One article in 2,000 is in the section Small."""
    while part := list(islice(rows, 10_000)):
        room.add([each for place, each in enumerate(part) if place % 2000], section="World")
        room.add(part[::2000], section="Small")


def returning_reader(server, stored):
    """One who reads three languages, has muted some things, and was last here a day ago."""
    reader = server.client()
    post(reader, "/settings", language=["en", "ko", "zh"])
    for word in ("Trump", "football", "날씨"):
        post(reader, "/mute", word=word)
    post(reader, "/mute", outlet="Reuters")
    post(reader, "/seen", moment=stored - UNSEEN)
    return reader


def page_times(urls):
    """For each newsroom, the median milliseconds of each page. `urls` is by the articles stored.

    No two requests are alike, for the cache.
    """
    with ExitStack() as stack:
        servers = [
            stack.enter_context(Served("--db", url, "--rate-limit", 0)) for url in urls.values()
        ]
        readers = {
            server: returning_reader(server, stored)
            for server, stored in zip(servers, urls, strict=True)
        }
        times = {server: defaultdict(list) for server in servers}
        stories = {server: server.api("GET", "stories")["stories"][0]["id"] for server in servers}
        for server in servers:
            post(server.owner, "/owner/sign-in", token=TOKEN)
        for turn, page, server in product(range(21), PAGES, servers):
            address = page.format(story=stories[server]) + f"{'&' if '?' in page else '?'}n={turn}"
            client = readers[server] if page.startswith("returning") else server.owner
            times[server][page].append(milliseconds(fetch, client, address.split()[-1]))
    return [{page: median(own[page]) for page in PAGES} for own in times.values()]


def fetch(client, address):
    client.get(address).raise_for_status()


def back_catalogue(room, stored):
    """Add 20 articles from all over the archive. Gives the seconds, and how many stored ones were read."""
    old = islice(endless_stream(), 7, stored, stored // 20)
    rows = [at(each, each["published"], f" again {stored}") | {"body": ""} for each in old]
    read, usual = [], HeldArticles.read
    HeldArticles.read = lambda held, some, editions: (
        read.extend(some),
        usual(held, some, editions),
    )
    seconds, _ = timed(lambda: room.add(rows), 1)
    HeldArticles.read = usual
    return seconds, len(read) - len(rows)


def stock(url, stored):
    """Fill a newsroom. Gives what `back_catalogue` does."""
    rows = endless_stream()
    with storyfold.Newsroom(url) as room:
        fill(room, islice(rows, stored))
        for _ in range(2):
            room.add([next(rows)])
        room.hide(room.stories(1, sort="size")[0].id)
        return back_catalogue(room, stored)


def show_pages(kind, urls):
    few, many = page_times(urls)
    sizes = (f"{stored:,} articles" for stored in urls)
    table(f"pages on {kind}, ms", "page", *sizes, "ratio", "to the front page")
    for page in PAGES:
        ratios = (many[page] / few[page], few[page] / few["/"])
        row(page, f"{few[page]:.1f}", f"{many[page]:.1f}", *(f"{each:.2f}×" for each in ratios))


def archive(kinds, most):
    for kind, fresh_url in kinds.items():
        urls = {stored: fresh_url() for stored in (most // 10, most)}
        table(f"a back catalogue of 20 on {kind}", "stored", "seconds", "stored articles read")
        for stored, url in urls.items():
            row(f"{stored:,}", *stock(url, stored))
        show_pages(kind, urls)


def memory(kinds, _):
    """It must come first, since a process has only one peak."""
    table("memory, 500 articles at a time", "days", "stored", "held", "peak, GB")
    rows = endless_stream()
    with InternalNewsroom(next(iter(kinds.values()))()) as room:
        for lap in range(1, 4):
            for start in range(0, len(STREAM), 500):
                room.add(list(islice(rows, min(500, len(STREAM) - start))))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            days = round(lap * (END - START) / timedelta(days=1))
            row(days, lap * len(STREAM), room._grouper.live_articles, peak)


def top(*_):
    """Ten articles at a time. After each ten, what has become of the 30 stories that were on top?"""
    table(
        "the top 30",
        "set",
        "stories seen",
        "changed id",
        "lost articles",
        "articles lost",
        "times an hour",
    )
    for name in ("world/stream", "corpus/ko-2016"):
        rows = sorted(rows_of(name), key=lambda each: each["published"])[:15_000]
        seen, events, before = set(), Counter(), []
        with storyfold.Newsroom("sqlite://") as room:
            for _, some in groupby(enumerate(rows), lambda pair: pair[0] // 10):
                room.add([each for _, each in some])
                after = room.stories(30, now="latest")
                by_id = {story.id: story for story in after}
                for old in before:
                    new = by_id.get(old.id) or room.story(old.id)
                    lost = {each.id for each in old.members} - {each.id for each in new.members}
                    events.update(id=new.id != old.id, loss=bool(lost), articles=len(lost))
                seen.update(by_id)
                before = after
        hours = (time_of(rows[-1]) - time_of(rows[0])) / timedelta(hours=1)
        often = (events["id"] + events["loss"]) / hours
        row(name, len(seen), events["id"], events["loss"], events["articles"], f"{often:.2f}")


if __name__ == "__main__":
    parts = {"memory": memory, "arrivals": arrivals, "archive": archive, "top": top}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--articles", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["SQLite", "PostgreSQL"])
    asked = parser.parse_args()
    with databases() as kinds:
        for part in asked.parts:
            parts[part]({asked.only: kinds[asked.only]} if asked.only else kinds, asked.articles)
