"""What a board's calls cost on an item with 200,000 votes, beside the same call on one with 200."""

import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median

from harness import row, table, timed

from storyfold import Board, Vote

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import DAY, HOUR, NOON, Clock
from servers import MariaDB, PostgreSQL, Redis

LARGE, SMALL = 200_000, 200
ITEMS = 100_000


def typical(work: Callable[[], object], runs=21) -> float:
    return median(timed(work, 1)[0] for _ in range(runs))


def compare(store, work, ours, peer):
    row(store, work, f"{1000 * ours:.2f}", f"{1000 * peer:.2f}", f"{ours / peer:.1f}×")


def votes_for(item, votes):
    """Over 20 hours. The earlier half have voters, so the latest voters are far from the end."""
    for n in range(votes):
        voter = f"user {n}" if n < votes // 2 else None
        yield Vote(item=item, voter=voter, at=NOON - 20 * HOUR * (1 - n / votes))


def withdrawing(board, item, votes):
    """The latest voter each time, whom the item has to replace among those that it remembers."""
    voters = count(votes // 2 - 1, -1)

    def withdraw():
        assert board.withdraw(item, voter=f"user {next(voters)}")

    return withdraw


def large_item(store, url, redis):
    clock = Clock(NOON)
    with Board("large", store=url, clock=clock, formula="window", min_voters=3) as board:
        board.vote_many([*votes_for("large", LARGE), *votes_for("small", SMALL)])
        small = typical(lambda: board.explain("small"))
        compare(store, "explain", typical(lambda: board.explain("large")), small)
        small = typical(withdrawing(board, "small", SMALL))
        compare(store, "withdraw", typical(withdrawing(board, "large", LARGE)), small)

        if redis:
            redis.config_set("slowlog-log-slower-than", 1000)
            redis.config_set("slowlog-max-len", 10_000)
            redis.slowlog_reset()
        merging = timed(lambda: board.merge("large", into="small"), 1)[0]
        row(store, "merge", f"{1000 * merging:,.0f}", "", "")
        if redis:
            calls = [entry["duration"] / 1000 for entry in redis.slowlog_get(10_000)]
            row(store, f"the longest of its {len(calls)} calls", f"{max(calls):.0f}", "", "")

        usual = typical(board.top)
        clock.now += DAY - 11 * HOUR
        compare(store, "top after quiet hours, once", timed(board.top, 1)[0], usual)
        compare(store, "and then", typical(board.top), usual)


def tags(store, url):
    """A tag of 30 items from all over the list."""
    with Board("tags", store=url, clock=Clock(NOON)) as board:
        board.add_many(
            {
                "item": n,
                "created": NOON - n * DAY / ITEMS,
                "base_points": 2 + n % 97,
                "tags": ["rare" if n % (ITEMS // 30) == 1 else "common"],
            }
            for n in range(ITEMS)
        )
        whole = typical(lambda: board.top(30))
        compare(store, "top of a small tag", typical(lambda: board.top(30, tag="rare")), whole)
        page = [ranked.item for ranked in board.top(30, tag="rare")]
        compare(store, "scores of 30 items", typical(lambda: board.scores(page)), whole)
        for place in (30, 3000):
            (ranked,) = board.top(1, offset=place - 1)
            seconds, found = timed(lambda ranked=ranked: board.rank(ranked.item))
            assert found == place
            compare(store, f"rank at place {place:,}", seconds, whole)
        board.vote_many(Vote(item=str(n), voter="spammer") for n in range(0, ITEMS, 1000))
        compare(store, "forget 100 votes", timed(lambda: board.forget("spammer"), 1)[0], whole)


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kinds = {"Redis": Redis, "MariaDB": MariaDB, "PostgreSQL": PostgreSQL}
        wanted = sys.argv[1:] or ["SQLite", *kinds]
        servers = {name: stack.enter_context(kinds[name]()) for name in wanted if name in kinds}

        def fresh_url(store):
            return servers[store].fresh_url() if store in servers else folder / "votes.db"

        table("200,000 votes, in ms", "store", "work", "large", "small, or as usual", "ratio")
        for store in wanted:
            client = servers[store].client() if store == "Redis" else None
            large_item(store, fresh_url(store), client)
        table("100,000 items, in ms", "store", "work", "its time", "top(30) of all", "ratio")
        for store in wanted:
            tags(store, fresh_url(store))
