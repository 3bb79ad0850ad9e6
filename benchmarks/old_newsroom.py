"""Fills a newsroom for bench_upgrade.py, with only what the first release has too.

python benchmarks/old_newsroom.py URL SET ARTICLES RESULT.json
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from harness import rows_of, timed

import storyfold

VOTED_STORIES = 100
ACTIONS = ["click", "click", "click", "list", "collect"]


def newsroom_at(url, rows):
    """Its clock stands at the latest row, so that it is live and no archive."""
    latest = datetime.fromisoformat(max(each["published"] for each in rows))
    now = latest if latest.tzinfo else latest.replace(tzinfo=UTC)
    return storyfold.Newsroom(url, clock=lambda: now)


def load_engine(rows):
    """So that compiling is not timed."""
    with newsroom_at("sqlite://", rows) as room:
        room.add(rows[:1000])


def stories_of(room):
    """Each story's title, and each of its members with its original."""
    return {
        story.id: [story.title, [[member.id, member.duplicate_of] for member in story.members]]
        for story in room.stories(1_000_000, sort="size")
    }


def votes_of(url):
    with storyfold.Board("storyfold.stories", store=url, create=False) as board:
        return sorted(
            [vote.item, vote.voter, vote.action, vote.at.isoformat()] for vote in board.votes()
        )


def fill(url, rows):
    load_engine(rows)
    with newsroom_at(url, rows) as room:
        seconds, _ = timed(lambda: room.add(rows), 1)
        for story in room.stories(VOTED_STORIES):
            for number, action in enumerate(ACTIONS):
                room.vote(story.id, voter=f"reader-{number}", action=action)
        stories = stories_of(room)
    return {"seconds": seconds, "stories": stories, "votes": votes_of(url)}


if __name__ == "__main__":
    url, name, size, result = sys.argv[1:]
    Path(result).write_text(json.dumps(fill(url, rows_of(name)[: int(size)])))
