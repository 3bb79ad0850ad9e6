import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from samples import ROOT

from storyfold import Board

TYPED_PROGRAM = """
from uuid import uuid4
from storyfold.rank.inputs import Vote

votes: list[Vote] = [Vote(item=1, voter=2), Vote(item=uuid4(), key=3)]

def name_of(vote: Vote) -> str:
    return vote.item
"""


def test_a_type_checker_lets_a_vote_take_any_name_and_reads_its_item_as_text(tmp_path):
    (tmp_path / "program.py").write_text(TYPED_PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=skip", "program.py"]
    checked = subprocess.run(
        [*command, ROOT / "src/storyfold/rank/inputs.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert re.search("(in|checked) 2 source files", checked.stdout), checked
    assert "program.py" not in checked.stdout


def test_a_key_is_ignored_beside_a_voter():
    now = datetime(2025, 1, 1, tzinfo=UTC)
    with Board("posts", store=":memory:", formula="decay", clock=lambda: now) as board:
        assert board.vote("a", voter="u", key="k")
        now += timedelta(minutes=61)
        assert board.vote("a", voter="u", key="k")
        assert [vote.key for vote in board.votes()] == [None, None]
        assert not board.withdraw("a", key="k")
