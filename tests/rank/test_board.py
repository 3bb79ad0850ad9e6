"""What does not depend on the store, and what only the stores' insides show."""

from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from samples import DAY, HOUR, NOON
from servers import free_port

from storyfold import Board, InputError, StoreError, Vote
from storyfold.db.database import Database
from storyfold.rank.stores.sql import tables


@pytest.mark.parametrize(
    ("vote", "message"),
    [
        ({"action": "like"}, "no action 'like'. Use one of click, list, collect"),
        ({"at": NOON.replace(tzinfo=None)}, "with a time zone"),
        ({"at": 1772452800}, "with a time zone"),
        ({"at": datetime(9999, 1, 1, tzinfo=UTC)}, "from 1971 to 2199"),
        ({"item": "가" * 334}, "1,002 bytes"),
        ({"item": ""}, "0 bytes"),
        ({"item": None}, "Give a string"),
        ({"item": "\ud83d"}, "surrogate"),
        ({"voter": "u" * 256}, "voter has 256 bytes"),
        ({"count": float("nan")}, "whole number"),
        ({"count": 2, "voter": "u"}, "counts once"),
        ({"weight": 2}, "Give a Vote"),
    ],
)
def test_one_bad_vote_is_named_and_stops_its_batch(vote, message):
    board = Board("posts", store="sqlite://")
    with pytest.raises(InputError, match=rf"votes\[1\].*{message}"):
        board.vote_many([{"item": "good"}, {"item": "a", **vote}])
    assert board.top() == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": {"click": float("nan")}}, "The weight of click is nan"),
        ({"weights": {"click": -1}}, "from 0 to"),
        ({"formula": "hot"}, "gravity, window, decay, reddit"),
        ({"half_life": HOUR}, "does not apply to the gravity formula"),
        ({"formula": "window", "window": 24}, "timedelta"),
        ({"formula": "window", "window": 9 * DAY, "retention": DAY}, "longer retention"),
        ({"store": "mongodb://u:secret@host/x"}, r"'mongodb://\*\*\*@host/x' is not a database"),
        ({"store": "redis://127.0.0.1:1/0?db=first"}, "is no Redis URL"),
        ({"store": "mysql://127.0.0.1:1/x?colour=red"}, "Take that parameter out"),
        ({"backup": "sqlite://"}, "backup is for a Redis store"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(InputError, match=message):
        Board("posts", **{"store": "sqlite://", **settings})


@pytest.mark.parametrize("scheme", ["redis", "mysql", "postgresql"])
def test_an_unreachable_store_is_named_without_its_password(scheme):
    with pytest.raises(StoreError, match=r"127\.0\.0\.1.*Check that") as raised:
        Board("posts", store=f"{scheme}://user:secret@127.0.0.1:{free_port()}/0", timeout=1)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_storage_levels_off(kind, url_of, clock, request):
    url, sizes = url_of(kind), []

    def size():
        if kind == "redis":
            client = request.getfixturevalue("redis_server").client()
            return sum(len(client.dump(key)) for key in client.scan_iter())
        with Database(url).reading() as connection:
            return sum(
                len(connection.execute(t.select()).all()) for t in (tables.items, tables.votes)
            )

    with Board("posts", store=url, clock=clock, retention=3 * DAY) as board:
        for day in range(20):
            clock.now += DAY
            board.vote_many(
                Vote(item=f"{day} {n % 30}" if n % 2 else "evergreen") for n in range(200)
            )
            sizes.append(size())
    assert sizes[-1] < 1.1 * sizes[4]
    assert sizes[4] > 2 * sizes[0]


def test_the_migrations_make_the_tables_that_the_code_uses(sql_url):
    Board("posts", store=sql_url).close()
    database = Database(sql_url)
    with database.writing() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": tables.CHAIN.version_table}
        )
        assert compare_metadata(context, tables.metadata) == []
        connection.execute(sa.text("UPDATE storyfold_boards_version SET version_num = '99'"))
    database.close()
    with pytest.raises(StoreError, match="newer Storyfold"):
        Board("posts", store=sql_url)
