"""Write a database and a Redis dump of today's formats of boards, with all that a board can hold.

    python tools/make_board_samples.py tests/release/boards_N

Run it once for each new format, and never again for one that has been released.
"""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from storyfold import Board

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import HOUR, NOON, Clock
from servers import Redis

SETTINGS = {"formula": "rising", "normalize": True, "ignore_spaces": True, "min_voters": 2}


def fill(board: Board) -> None:
    board.vote("지진", voter="first", at=NOON - 9 * HOUR)
    for number in range(40):
        voter = f"reader {number}"
        board.vote("날씨", voter=voter, at=NOON - number * HOUR)
        board.vote(["아이폰 17", "아이폰17"][number % 3 == 0], voter=voter, at=NOON - HOUR)
        board.vote("online casino", voter=voter)
        board.vote("지진", voter=voter, action="list")
    board.add("지진", tags=["local", "urgent"])
    board.add("날씨", tags=["local"], base_points=3)
    board.block_words(["casino"])


def fill_with_changes_that_only_redis_has(url: str, backup: Path) -> None:
    Board("searches", store=url, backup=backup, **SETTINGS).close()
    with Board("searches", store=url, clock=Clock()) as board:
        fill(board)
        board.vote("spam", voter="spammer")
        board.forget("spammer")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as work, Redis() as server:
        with Board("searches", store=Path(work) / "board.db", clock=Clock(), **SETTINGS) as board:
            fill(board)
            expected = json.dumps(board.top(99), ensure_ascii=False)
        (folder / "expected.json").write_text(expected + "\n", "utf-8")
        fill_with_changes_that_only_redis_has(server.fresh_url(), Path(work) / "backup.db")
        server.ask("SAVE")
        shutil.copy(server.folder / "dump.rdb", folder)
        for name in ("board.db", "backup.db"):
            packed = gzip.compress((Path(work) / name).read_bytes(), mtime=0)
            (folder / f"{name}.gz").write_bytes(packed)
