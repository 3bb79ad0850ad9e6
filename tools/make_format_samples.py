"""Write a database, a Redis dump and saved indexes of today's formats, from the invented sample.

    python tools/make_format_samples.py tests/release/format_N

Run it once for each new format, and never again for one that has been released.
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

import storyfold
from storyfold.feeds.opml import Subscription
from storyfold.newsroom import InternalNewsroom
from storyfold.newsroom.feeds.subscriptions import Subscriptions

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from encoders import SmallEncoder, three_languages
from samples import DAY, HOUR, NOON, Clock, invented
from servers import Redis

ROWS, CLOCK = invented(), Clock(NOON + DAY)
NOWHERE = "json://127.0.0.1/never-sent-to"


def fill_board(store: object) -> list[storyfold.Ranked]:
    with storyfold.Board(
        "searches", store=str(store), clock=CLOCK, formula="decay", normalize=True
    ) as board:
        for number, row in enumerate(ROWS):
            board.vote(row["outlet"], voter=f"reader {number}", at=NOON - number * HOUR)
            board.vote(row["outlet"].upper(), key=row["id"], action="list", at=NOON)
        board.merge("merged", into=ROWS[0]["outlet"])
        board.add("pinned", created=NOON, base_points=3, penalty=0.5)
        board.block("blocked")
        return board.top(99)


def fill_newsroom(db: Path) -> dict[str, object]:
    with InternalNewsroom(db, clock=CLOCK) as room:
        ids = room.add(ROWS).story_ids
        room.merge(ids[24], into=ids[25])
        room.retitle(ids[25], "Two dividends")
        room.hide(ids[9])
        room.delete(ROWS[26]["id"])
        room.vote(ids[16], voter="reader", action="collect")
        Subscriptions(room._storage).add(
            [Subscription("http://127.0.0.1/feed", section="Invented")]
        )
        room.add_watch("Marlow", "Marlow -baseball")
        room.remember_briefing(room.draft_briefing(["Marlow"], None))
        room.add_watch("Rates", "금리", notify=[NOWHERE], alert_outlets=3, daily="07:30")
        storyline = room.move_story(ids[22], into=ids[17])
        room.rename_storyline(storyline, "Marlow and the comet")
        room.follow("reader", storyline)
        stories = [(s.id, s.title, [m.id for m in s.members], s.heat) for s in room.stories()]
        storylines = [(t.id, t.title, [s.id for s in t.stories]) for t in room.storylines()]
    return {
        "stories": stories,
        "merged": ids[24:26],
        "watches": ["Marlow", "Rates"],
        "storylines": storylines,
    }


def fill_linked_newsroom(db: Path) -> dict[str, list[str]]:
    """With a model's links, an editor's, and a story that still waits."""
    with InternalNewsroom(db, clock=CLOCK, encoder=SmallEncoder()) as room:
        ids = room.add(three_languages()).story_ids
    with InternalNewsroom(db, clock=CLOCK) as room:
        room.link(ids[13], to=ids[14])
        room.unlink(ids[0])
        room.add([{"id": "ko-whale-1", "title": "카루만에 고래 120마리 좌초", "published": NOON}])
        return {story.id: story.counterparts for story in room.stories()}


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as work:
        expected = {"board": fill_board(db := Path(work) / "storyfold.db"), **fill_newsroom(db)}
        (folder / "storyfold.db.gz").write_bytes(gzip.compress(db.read_bytes(), mtime=0))
        expected["counterparts"] = fill_linked_newsroom(db := Path(work) / "linked.db")
        (folder / "linked.db.gz").write_bytes(gzip.compress(db.read_bytes(), mtime=0))
    (folder / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", "utf-8")
    with Redis() as server:
        fill_board(server.fresh_url())
        server.ask("SAVE")
        shutil.copy(server.folder / "dump.rdb", folder)
    texts = [f"{row['title']}\n{row['body']}" for row in ROWS]
    for name, index in {
        "minhash": storyfold.MinHashIndex(),
        "simhash": storyfold.SimHashIndex(),
    }.items():
        index.add([row["id"] for row in ROWS], getattr(storyfold, name)(texts))
        index.save(folder / f"{name}.index")
