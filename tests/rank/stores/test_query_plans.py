"""The database servers must find a batch's earlier votes by the primary key, on a new board too."""

import re

import pytest
import sqlalchemy as sa

from storyfold import Board
from storyfold.rank.stores.sql.rows import _votes_of_sources

SOURCES = 200


def rows_read(connection, query, values):
    if connection.dialect.name == "postgresql":
        (plan,) = connection.exec_driver_sql(
            f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", values
        ).scalar()
        steps = [plan["Plan"]]
        for step in steps:
            steps += step.get("Plans", [])
        return max(
            step["Actual Loops"] * (step["Actual Rows"] + step.get("Rows Removed by Filter", 0))
            for step in steps
        )
    connection.exec_driver_sql("FLUSH STATUS")
    connection.exec_driver_sql(query, values).all()
    return sum(
        int(row[1]) for row in connection.execute(sa.text("SHOW STATUS LIKE 'Handler_read%'"))
    )


def test_postgresql_withdraws_without_the_index_of_times(url_of):
    """Which would read all of the item's votes."""
    plans = []

    def explain(connection, cursor, statement, values, *_):
        if "FROM storyfold_votes" in statement:
            plans.append(str(cursor.execute(f"EXPLAIN {statement}", values).fetchall()))

    with Board("posts", store=url_of("postgresql"), min_voters=2) as board:
        board.vote_many({"item": "a", "voter": f"u{n}"} for n in range(3000))
        board.vote("a", voter="latest")
        sa.event.listen(board._store.database._engine, "before_cursor_execute", explain)
        board.withdraw("a", voter="latest")
    used = [re.findall(r"using storyfold_votes_(\w+)", plan) for plan in plans]
    assert used == [["pkey"], ["pkey"], ["named"]]


@pytest.mark.parametrize("kind", ["mariadb", "postgresql"])
def test_a_batch_does_not_read_its_items_other_votes(url_of, kind):
    with Board("posts", store=url_of(kind)) as board:
        board.vote_many({"item": "a", "voter": f"u{n}"} for n in range(3000))
        values = tuple(part for n in range(SOURCES) for part in ("a", "click", f"u{n}", ""))
        with board._store.database.writing() as connection:
            query = _votes_of_sources(connection.dialect.name, 1, SOURCES)
            assert SOURCES <= rows_read(connection, query, values) <= 3 * SOURCES
