"""A newsroom and a board with something of everything, and all that can be read of them.

It uses only what the first release had, so that any release can run it:

    python tests/whole_store.py DB REDIS > expected.json
"""

import json
import sys
from datetime import timedelta

from samples import DAY, HOUR, NOON, Clock, about, invented

import storyfold

CLOCK = Clock(NOON + DAY)
# What the databases are known to differ on: letter case, a last space, four bytes, over 64 KB.
AWKWARD = [
    about("upper", id="Case", published=NOON.isoformat()),
    about("lower", id="case", published=NOON.isoformat(), body="𠮷 😀 " * 9000),
]
VOTERS = ["reader", "Reader", "reader ", "독자 😀"]
_MEMBER = ("id", "title", "body", "outlet", "url", "published", "duplicate_of", "similarity")


def fill(db, redis):
    rows = invented()
    with storyfold.Newsroom(db, redis=redis, clock=CLOCK, window=timedelta(days=3)) as room:
        ids = room.add(rows, section="Invented").story_ids
        room.add(AWKWARD)
        for voter in VOTERS:
            room.vote(ids[0], voter=voter, action="collect")
            room.vote(ids[24], voter=voter)
            room.search("bridge", voter=voter)
        room.withdraw(ids[0], voter=VOTERS[0], action="collect")
        room.merge(ids[24], into=ids[25])
        room.retitle(ids[25], "Two dividends 😀")
        room.split(ids[17], [rows[21]["id"]])
        room.hide(ids[9])
        room.delete(rows[26]["id"])
    with _posts(db, redis, weights={"view": 1, "like": 5}, gravity=1.5) as board:
        for number, voter in enumerate(VOTERS):
            board.vote("Post", voter=voter, action="like", at=NOON - number * HOUR)
            board.vote("post", key=voter, action="view", count=3, at=NOON)
        board.vote("merged", voter="reader", action="view", at=NOON)
        board.merge("merged", into="post")
        board.add("pinned", created=NOON, base_points=3, penalty=0.5)
        board.vote("blocked", action="like", count=99, at=NOON)
        board.block("blocked")


def contents(db, redis):
    """As JSON would give it back."""
    with storyfold.Newsroom(db, redis=redis, clock=CLOCK) as room:
        found = {
            "stories": list(map(_story, room.stories(99))),
            "hidden": list(map(_story, room.stories(99, sort="size", hidden=True))),
            "section": [story.id for story in room.stories(99, section="Invented")],
            "ids": [_leads_to(room, f"s{number}") for number in range(1, 16)],
        }
    for name in ("storyfold.stories", "storyfold.searches"):
        with storyfold.Board(name, **_place(db, redis), create=False) as board:
            found[name] = _votes(board)
    with _posts(db, redis, create=False) as board:
        found["posts"] = _votes(board)
        found["top"] = [(each.item, round(each.score, 9), each.points) for each in board.top(99)]
    return json.loads(json.dumps(found, default=str))


def _place(db, redis):
    return {"store": redis or db, "backup": db if redis else None, "clock": CLOCK}


def _posts(db, redis, **options):
    return storyfold.Board("posts", **_place(db, redis), **options)


def _leads_to(room, story):
    try:
        return room.story(story).id
    except storyfold.UnknownError:
        return None


def _story(story):
    members = [[getattr(member, name) for name in _MEMBER] for member in story.members]
    return [story.id, story.title, story.outlets, story.size, round(story.heat, 9), members]


def _votes(board):
    return sorted(
        (vote.item, vote.voter or "", vote.key or "", vote.action, vote.count, vote.at)
        for vote in board.votes()
    )


if __name__ == "__main__":
    fill(*sys.argv[1:])
    print(json.dumps(contents(*sys.argv[1:]), ensure_ascii=False))
