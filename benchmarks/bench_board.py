"""Boards against the usual Redis recipe: INCRBY, GET and ZADD for each vote."""

import csv
import gzip
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count, groupby
from pathlib import Path
from statistics import mean, median

from harness import data_folder, row, table, timed

from storyfold import Board, Vote

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import Clock
from servers import Redis

_voters = count()


def gravity(points, created, now):
    return max(points - 1, 0) / ((now - created) / 3600 + 2) ** 1.8


def recipe_vote(client, item, now, votes=1):
    points = client.incrby(f"points:{item}", votes)
    client.zadd("hot", {item: gravity(points, float(client.get(f"created:{item}")), now)})


def traffic(votes):
    """Named voters on 1,000 items, the popular ones far more often."""
    items = random.Random(1).choices(range(1000), [1 / (n + 1) for n in range(1000)], k=votes)
    return [Vote(item=f"item {item}", voter=f"user {next(_voters)}") for item in items]


def rate(work, votes, repeats=3):
    batches = [traffic(votes) for _ in range(repeats)]
    return votes / timed(lambda: work(batches.pop()), repeats)[0]


def compare_votes(server, folder):
    client = server.client()
    with Board("votes", store=server.fresh_url()) as board:
        client.mset({f"created:item {n}": time.time() for n in range(1000)})
        works = [
            (lambda votes: [recipe_vote(client, v.item, time.time()) for v in votes], 500),
            (lambda votes: [board.vote(v.item, voter=v.voter) for v in votes], 1000),
            (board.vote_many, 5000),
        ]
        # In turns, since a machine's speed drifts.
        turns = [[rate(work, votes, repeats=1) for work, votes in works] for _ in range(15)]
        peer, single, batches = map(median, zip(*turns, strict=True))
        for name, ours in {"single": single, "batches": batches}.items():
            row(
                f"Redis, {name}",
                f"{ours:,.0f}",
                "the recipe",
                f"{peer:,.0f}",
                f"{ours / peer:.1f}×",
            )

    plain = sqlite3.connect(folder / "plain.db", isolation_level=None)
    plain.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE v (item, voter, at, "
        "PRIMARY KEY (item, voter))"
    )
    insert = "INSERT INTO v VALUES (?, ?, ?)"
    with Board("votes", store=folder / "votes.db") as board:
        peers = {
            "a vote() each": rate(
                lambda votes: [board.vote(v.item, voter=v.voter) for v in votes], 500
            ),
            "a bare INSERT and commit each": rate(
                lambda votes: [plain.execute(insert, (v.item, v.voter, 0)) for v in votes], 500
            ),
        }
        ours = rate(board.vote_many, 20_000)
    for name, peer in peers.items():
        row("SQLite, batches", f"{ours:,.0f}", name, f"{peer:,.0f}", f"{ours / peer:.1f}×")


def compare_top(name, store, rescore_with):
    """100,000 items born over two days. Then, every five seconds, a new item with votes and a read."""
    chance, start = random.Random(2), datetime(2026, 3, 1, tzinfo=UTC)
    births = [start + timedelta(days=2) * n / 100_000 for n in range(100_000)]
    births += [births[-1] + timedelta(seconds=5 * n) for n in range(1, 722)]
    votes = [
        Vote(item=f"item {n}", at=at, count=int(chance.paretovariate(1.2)) + 1)
        for n, at in enumerate(births)
    ]
    clock, seconds = Clock(births[100_000]), []
    with Board("top", store=store, clock=clock) as board:
        board.vote_many(votes[:100_000])
        for vote in votes[100_000:]:
            clock.now = vote.at
            board.vote_many([vote])
            seconds.append(timed(lambda: board.top(30), 1)[0])
        top = [ranked.item for ranked in board.top(30)]
    rescore = rescore_with(
        [(v.item, v.count, v.at.timestamp()) for v in votes], clock.now.timestamp()
    )
    peer, expected = timed(rescore)
    assert top == expected
    ours = mean(seconds[1:])
    row(
        name,
        f"{1000 * seconds[0]:.0f}",
        f"{1000 * ours:.2f}",
        f"{1000 * peer:.0f}",
        f"{peer / ours:.0f}×",
    )


def in_sql(path, *, store):
    """With `store`, the scores are written back, as the usual cron job and the Redis peer do."""

    def prepared(items, now):
        plain = sqlite3.connect(path)
        plain.executescript(
            "PRAGMA journal_mode=WAL; DROP TABLE IF EXISTS i; CREATE TABLE i (item, points, "
            "created, score)"
        )
        plain.executemany("INSERT INTO i VALUES (?, ?, ?, 0)", items)
        score = f"(points - 1) / pow(({now} - created) / 3600 + 2, 1.8)"

        def rescore():
            if store:
                plain.execute(f"UPDATE i SET score = {score}")
            plain.commit()
            order = "score" if store else score
            return [
                item
                for (item,) in plain.execute(f"SELECT item FROM i ORDER BY {order} DESC LIMIT 30")
            ]

        return rescore

    return prepared


def in_lua(client):
    script = """local all = redis.call('HGETALL', 'all')
        for at = 1, #all, 2 do
          local points, created = string.match(all[at + 1], '(%S+) (%S+)')
          redis.call('ZADD', 'hot', (points - 1) / ((ARGV[1] - created) / 3600 + 2) ^ 1.8, all[at])
        end
        return redis.call('ZREVRANGE', 'hot', 0, 29)"""

    def prepared(items, now):
        client.hset("all", mapping={item: f"{points} {created}" for item, points, created in items})
        return lambda: [item.decode() for item in client.eval(script, 0, now)]

    return prepared


def replay_hacker_news(server):
    """At each snapshot, the recipe's top 30 and the board's against rescoring everything."""
    with gzip.open(
        data_folder() / "votes/hn_frontpage_2025.csv.gz", "rt", encoding="utf-8"
    ) as lines:
        rows = list(csv.DictReader(lines))
    clock, client, points, born, tally = Clock(), server.client(), Counter(), {}, Counter()
    with Board("replay", store=server.fresh_url(), clock=clock) as board:
        for now, shot in groupby(rows, lambda r: int(r["snapshot"])):
            clock.now = datetime.fromtimestamp(now, UTC)
            for entry in shot:
                item = entry["id"]
                if item not in born:
                    born[item] = min(float(entry["submitted_est"] or now), now)
                    client.set(f"created:{item}", born[item])
                    board.add(item, created=datetime.fromtimestamp(born[item], UTC))
                if (rise := int(entry["points"] or 0) - points[item]) > 0:
                    points[item] += rise
                    recipe_vote(client, item, now, rise)
                    board.vote(item, count=rise)
            true = sorted(
                born, key=lambda i, now=now: (-gravity(points[i], born[i], now), -born[i], i)
            )[:30]
            lists = {
                "the recipe": [i.decode() for i in client.zrevrange("hot", 0, 29)],
                "Storyfold": [r.item for r in board.top(30)],
            }
            tally["lists"] += 1
            for name, found in lists.items():
                tally[name, "wrong"] += found != true
                tally[name, "missing"] += len(set(true) - set(found))
    for name in lists:
        row(
            name,
            f"{tally[name, 'wrong']:,} of {tally['lists']:,}",
            f"{tally[name, 'missing'] / tally['lists']:.1f}",
        )


if __name__ == "__main__":
    with Redis() as server, tempfile.TemporaryDirectory() as folder:
        table("votes a second", "store", "Storyfold", "peer", "its rate", "ratio")
        compare_votes(server, Path(folder))
        table(
            "top(30) of 100,000 items, in ms",
            "store",
            "first call",
            "mean of 720 more",
            "rescoring all",
            "ratio",
        )
        for name, store in {"SQLite": True, "SQLite; the peer only reads": False}.items():
            compare_top(
                name, Path(folder) / f"{store}.db", in_sql(Path(folder) / "peer.db", store=store)
            )
        compare_top("Redis", server.fresh_url(), in_lua(server.client()))
        calls = [
            e["duration"]
            for e in server.client().slowlog_get(128)
            if e["command"].startswith(b"EVALSHA")
        ]
        print(
            f"\nThe board's longest Redis call: {max(calls, default=10_000) / 1000:.0f} ms or less"
        )
        table(
            "replayed Hacker News votes",
            "top 30 by",
            "lists that are wrong",
            "items missing from a list",
        )
        replay_hacker_news(server)
