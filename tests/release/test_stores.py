"""What a release itself stored, on each database and in Redis, reads as it did in that release.

tools/make_release_samples.py wrote the samples: stores_1 with commit 3631914, and stores_8 with
the newsroom's format 8 and the boards' format 2.
"""

import gzip
import json
import shutil
from pathlib import Path

import pytest
import servers
from dumps import restore
from samples import invented
from whole_store import CLOCK, VOTERS, contents

import storyfold

SAMPLES = [
    Path(__file__).parent / release / kind
    for release in ("stores_1", "stores_8")
    for kind in ("sqlite", "mariadb", "postgresql")
]


@pytest.mark.parametrize("is_redis_kept", [True, False], ids=["redis kept", "redis lost"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name} {path.name}")
def test_it_opens_whole_and_goes_on(sample, is_redis_kept, url_of):
    db = url_of(sample.name)
    expected = json.loads(gzip.decompress((sample / "expected.json.gz").read_bytes()))
    server = servers.Redis()
    if is_redis_kept:
        shutil.copy(sample / "dump.rdb", server.folder)
    with servers.needed(), server:
        restore(gzip.decompress((sample / "database.gz").read_bytes()), db)
        redis = f"redis://127.0.0.1:{server.port}/0"
        assert contents(db, redis) == expected
        with storyfold.Newsroom(db, redis=redis, clock=CLOCK) as room:
            added = room.add([*invented(), {**invented()[2], "id": "reprint"}])
            assert (added.new, added.updated, added.deleted) == (1, 0, 1)
            assert added.story_ids[-1] == added.story_ids[2]
            counted = [room.vote(added.story_ids[0], voter=v, action="collect") for v in VOTERS]
            assert counted == [True, False, False, False]
            assert [story.id for story in room.search("금리")] == [added.story_ids[0]]
        afterwards = contents(db, redis)
    assert contents(db, None) == afterwards  # so the backup is whole too
