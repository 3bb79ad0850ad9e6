"""Feeds, articles, votes, edits, undo and alerts at once, while the server and Redis are killed.

All that was acknowledged must be there, once. For the full soak, in about an hour:

    python tests/soak.py --kills 200 --losses 20 --calm 26
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from typing import NamedTuple

import psutil
import servers
from receivers import Webhook
from servers import eventually
from serving import ServedAfresh, Website
from soak_clients import Editor, Monitor, Publisher, Writer

from storyfold.newsroom import InternalNewsroom
from storyfold.rank.scores.coverage import FIRST, REPORT

# Votes that Redis alone has are lost if their server dies too, so the two are kept this far apart.
_SECONDS_TO_COPY = 2
_MOST_GROWTH = 1.05  # of memory, over the second half of the calm
_SEARCHES = 200


def check(clients, db, redis=None):
    """Stops the clients. Gives how many articles and votes were acknowledged."""
    for client in clients:
        client.stop_soon()
    for client in clients:
        client.finish()
    with InternalNewsroom(db, redis=redis) as room:
        room.finish_grouping()
        board = room._story_board.board
        stories, votes = room.export_stories(), list(board.votes())
        hidden = {story.id for story in room.stories(10**6, sort="size", hidden=True)}
        points = {ranked.item: ranked.points for ranked in board.top(10**6)}
        sizes = {card.id: card.size for card in room.cards(10**6, sort="size")}
        for client in clients:
            client.check(room, votes)
        _check_search(room, [story for story in stories if story.id not in hidden])
    with InternalNewsroom(db) as without_redis:
        assert Counter(without_redis._story_board.board.votes()) == Counter(votes)
    titles = {title for client in clients for title in client.titles}
    voters = {voter for client in clients for voter in client.voters}
    withdrawn = {voter for client in clients for voter in client.withdrawn}
    placed = Counter(member.title for story in stories for member in story.members)
    voted = Counter(vote.voter or vote.key for vote in votes)
    assert not titles - placed.keys(), titles - placed.keys()
    assert not voters - voted.keys(), voters - voted.keys()
    assert not withdrawn & voted.keys(), withdrawn & voted.keys()
    assert {*placed.values(), *voted.values()} == {1}
    shown = [story for story in stories if story.id not in hidden]
    assert sizes == {story.id: story.size for story in shown}
    votes_of = Counter(vote.item for vote in votes)
    due = {story.id: FIRST + REPORT * (story.size - 1) + votes_of[story.id] for story in shown}
    assert points == due, points.items() ^ due.items()
    return len(titles), len(voters)


def _check_search(room, stories):
    for story in random.Random(1).sample(stories, min(len(stories), _SEARCHES)):
        own_word = story.members[-1].title.split()[-1]
        assert story.id in [found.id for found in room.search(own_word)], own_word


def lose(redis_server, number):
    """In turn it is emptied, restarts with nothing, and restarts from its last snapshot."""
    if number % 3 == 0:
        redis_server.ask("FLUSHALL")
        return
    if number % 3 == 2:
        redis_server.ask("SAVE")
        time.sleep(1)
    redis_server.stop()
    if number % 3 == 1:
        (redis_server.folder / "dump.rdb").unlink(missing_ok=True)
    redis_server.start()


class Quarter(NamedTuple):
    megabytes: int
    articles: int


class Soak:
    def __init__(self, stack, db, redis_server=None):
        self._db, self._redis_server = db, redis_server
        self._redis = redis_server and redis_server.fresh_url()
        flags = ["--db", db, *(["--redis", self._redis] if redis_server else [])]
        website, webhook = stack.enter_context(Website()), stack.enter_context(Webhook())
        self._server = server = stack.enter_context(ServedAfresh(*flags))
        self.editor, self.monitor = Editor(server), Monitor(server, webhook)
        self._writer = Writer(server)
        publishers = [Publisher(server, website) for _ in range(2)]
        self._clients = [self.editor, self.monitor, self._writer, Writer(server), *publishers]

    def kill_again_and_again(self, kills, losses):
        chance = random.Random(kills)
        lives_with_loss = [number * kills // losses for number in range(losses)]
        for life in range(kills):
            # Each life has the lease to wait for and the engine to load; most kills come after that.
            if life % 5 < 4 or life in lives_with_loss:
                self._wait_for_votes()
            if life in lives_with_loss:
                time.sleep(_SECONDS_TO_COPY)
                lose(self._redis_server, lives_with_loss.index(life))
                self._wait_for_votes()
                time.sleep(_SECONDS_TO_COPY)
            time.sleep(chance.uniform(0, 1.5))
            self._server.kill()
            assert "Traceback" not in self._server.log, self._server.log
            self.monitor.note_kill()
            self._server.start()

    def memory_in_calm(self, minutes):
        """For each quarter of that time, the median MB of the server, and the articles that came."""
        quarters = []
        for _ in range(4):
            before = self._count_articles()
            samples = []
            for _ in range(15):
                time.sleep(minutes)
                samples.append(self._megabytes())
            quarters.append(Quarter(statistics.median(samples), self._count_articles() - before))
        return quarters

    def check(self):
        return check(self._clients, self._db, self._redis)

    def _count_articles(self):
        return sum(len(client.titles) for client in self._clients)

    def _megabytes(self):
        """With its children, which read feeds and send alerts."""
        server = psutil.Process(self._server.process.pid)
        total = 0
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total >> 20

    def _wait_for_votes(self):
        def progress():
            for client in self._clients:
                if client.failure:
                    raise client.failure
            return len(self._writer.withdrawn)

        before = progress()
        eventually(lambda: progress() > before, 180)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=20, help="of the server")
    parser.add_argument("--losses", type=int, default=0, help="of Redis; with 0 none is used")
    parser.add_argument("--calm", type=float, default=0, help="minutes at the end with no kill")
    parser.add_argument("--db", choices=["sqlite", "mariadb", "postgresql"], default="postgresql")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.db == "sqlite":
            db = f"{stack.enter_context(tempfile.TemporaryDirectory())}/soak.db"
        else:
            kind = servers.MariaDB if options.db == "mariadb" else servers.PostgreSQL
            db = stack.enter_context(kind()).fresh_url()
        soak = Soak(stack, db, stack.enter_context(servers.Redis()) if options.losses else None)
        soak.kill_again_and_again(options.kills, options.losses)
        memory = soak.memory_in_calm(options.calm) if options.calm else None
        articles, votes = soak.check()
    print(f"{articles:,} articles and {votes:,} votes were acknowledged, and each is there once.")
    print(f"{len(soak.editor.standing):,} edits stand, and {soak.editor.undone:,} were undone.")
    alerts, repeats = len(soak.monitor.alerted), len(soak.monitor.repeated())
    print(f"{alerts:,} alerts came. A kill repeated {repeats:,} that were on their way.")
    if memory:
        for number, quarter in enumerate(memory, 1):
            print(f"Calm, quarter {number}: {quarter.megabytes} MB, {quarter.articles:,} articles.")
        _, second, _, last = memory
        assert last.articles > second.articles / 4, "the server has all but stopped"
        assert last.megabytes <= _MOST_GROWTH * second.megabytes, "its memory has not levelled off"


if __name__ == "__main__":
    main()
