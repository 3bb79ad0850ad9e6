"""kill -9 at random moments of ingesting and voting: all that was acknowledged must be there, once.

python tests/soak.py [KILLS] [--db URL] [--redis URL]
"""

import itertools
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
from samples import about
from servers import eventually
from serving import ServedAfresh

from storyfold.newsroom import InternalNewsroom
from storyfold.rank.scores.coverage import FIRST, REPORT


class Writer(threading.Thread):
    """Sends articles and votes without pause, and remembers which were acknowledged."""

    numbers = itertools.count()

    def __init__(self, server):
        super().__init__()
        self.server, self.articles, self.voters, self.done = server, set(), set(), False
        self.start()

    def run(self):
        while not self.done:
            with suppress(httpx.TransportError, AssertionError):
                self.write()
                continue
            time.sleep(0.05)

    def write(self):
        numbers = [next(self.numbers) for _ in range(10)]
        rows = [about(n // 25, n) for n in numbers]
        added = self.server.api("POST", "articles", rows, wait=numbers[0] % 3 == 0)
        self.articles.update(added["ids"])
        for story in self.server.api("GET", "stories", count=3)["stories"]:
            voter = f"reader {next(self.numbers)}"
            self.server.api("POST", f"stories/{story['id']}/votes", {"voter": voter})
            self.voters.add(voter)


def check(writers, db, redis=None):
    """Stops the writers. Gives how many articles and votes were acknowledged."""
    for writer in writers:
        writer.done = True
    for writer in writers:
        writer.join()
    articles, voters = (
        {each for w in writers for each in getattr(w, kind)} for kind in ("articles", "voters")
    )
    with InternalNewsroom(db, redis=redis) as room:
        room.finish_grouping()
        board = room._story_board.board
        stories, votes = room.export_stories(), list(board.votes())
        points = {ranked.item: ranked.points for ranked in board.top(10**6)}
        sizes = {card.id: card.size for card in room.cards(10**6, sort="size")}
    placed = Counter(m.id for story in stories for m in story.members)
    voted = Counter(vote.voter for vote in votes)
    assert articles <= placed.keys()
    assert voters <= voted.keys()
    assert {*placed.values(), *voted.values()} == {1}
    assert sizes == {story.id: story.size for story in stories}
    each = Counter(vote.item for vote in votes)
    assert points == {
        story.id: FIRST + REPORT * (story.size - 1) + each[story.id] for story in stories
    }
    return len(articles), len(voters)


def soak(kills, db, redis=None):
    chance = random.Random(kills)
    with ServedAfresh("--db", db, *(["--redis", redis] if redis else [])) as server:
        writers = [Writer(server) for _ in range(3)]
        for kill in range(kills):
            # Each life has the lease to wait for and the engine to load; most kills come after that.
            if kill % 5 < 4:
                server.api("POST", "articles", [about("probe", next(Writer.numbers))])
                voted = len(writers[0].voters)
                eventually(lambda voted=voted: len(writers[0].voters) > voted, 120)
            time.sleep(chance.uniform(0, 1.5))
            server.kill()
            server.start()
        return check(writers, db, redis)


if __name__ == "__main__":
    flags = dict(zip(sys.argv[2::2], sys.argv[3::2], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        counts = soak(
            int([*sys.argv, 50][1]), flags.get("--db", f"{folder}/soak.db"), flags.get("--redis")
        )
    print("All {:,} acknowledged articles and {:,} votes are there, once.".format(*counts))
