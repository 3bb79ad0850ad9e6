"""Counterparts as each format has stored them, from format 8 on."""

import gzip
import json
import signal
import sys
from pathlib import Path

import pytest
from encoders import SmallEncoder, events_of, three_languages
from launching import Forked
from samples import DAY, NOON, Clock

from storyfold import Newsroom

SAMPLES = sorted(Path(__file__).parent.glob("format_*/linked.db.gz"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.parent.name)
def test_links_their_edits_and_the_models_work_are_all_there(sample, tmp_path):
    (db := tmp_path / "news.db").write_bytes(gzip.decompress(sample.read_bytes()))
    expected = json.loads(sample.with_name("expected.json").read_text("utf-8"))["counterparts"]
    encoder = SmallEncoder()
    with Newsroom(db, clock=Clock(NOON + DAY), encoder=encoder) as room:
        assert {story.id: story.counterparts for story in room.stories()} == expected
        assert [room.undo().kind, room.undo().kind] == ["unlink", "link"]
        room.add([])
        assert events_of(room.stories()) == [
            ["en-fire", "ko-fire", "zh-fire"],
            ["en-whale", "ko-whale", "zh-whale"],
            ["ko-chess", "zh-chess"],
        ]
    assert [text for text in encoder.texts if "Norvik" in text] == []


KILLED_AT = """
import os, signal, sys, sqlalchemy as sa, storyfold

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if sys.argv[2] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

storyfold.Newsroom(sys.argv[1])
"""


def test_a_newsroom_of_format_1_gets_counterparts_though_its_migration_is_killed(old, sql_url):
    for step in ("CREATE TABLE storyfold_model_links", "ADD COLUMN has_model"):
        assert Forked([sys.executable, "-c", KILLED_AT, sql_url, step]).wait() == -signal.SIGKILL
    with Newsroom(sql_url, clock=Clock(NOON + DAY), encoder=SmallEncoder()) as room:
        fire = room.add(three_languages()).story_ids
        assert set(room.story(fire[0]).counterparts) == {fire[3], fire[5]}
