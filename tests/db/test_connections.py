"""Connections that break, and what they leave behind."""

from contextlib import suppress

import pytest
import sqlalchemy as sa

from storyfold.db.database import Database

OWN_ID_AND_KILL = {
    "mariadb": ("SELECT CONNECTION_ID()", "KILL {}"),
    "postgresql": ("SELECT pg_backend_pid()", "SELECT pg_terminate_backend({}, 5000)"),
}


@pytest.mark.parametrize("kind", OWN_ID_AND_KILL)
def test_a_connection_cut_just_after_its_commit_logs_no_traceback(kind, url_of, caplog):
    url, (own_id, kill) = url_of(kind), OWN_ID_AND_KILL[kind]
    database, other = Database(url), Database(url)

    def cut(*_):
        with other.reading() as killer:
            killer.exec_driver_sql(kill.format(victim))

    with database.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE kept (n INTEGER)")
        victim = connection.exec_driver_sql(own_id).scalar()
        sa.event.listen(connection.engine, "reset", cut, once=True)
    with database.reading() as connection:
        assert connection.exec_driver_sql(own_id).scalar() != victim
        assert connection.exec_driver_sql("SELECT count(*) FROM kept").scalar() == 0
    assert not caplog.records


def test_a_failed_write_leaves_nothing_for_the_connection_s_next_commit(sql_url):
    database = Database(sql_url)
    with database.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE kept (n INTEGER)")
    with suppress(KeyError), database.writing() as connection:
        connection.exec_driver_sql("INSERT INTO kept VALUES (1)")
        raise KeyError
    with database.writing() as connection:
        connection.exec_driver_sql("INSERT INTO kept VALUES (2)")
    with database.reading() as connection:
        assert connection.exec_driver_sql("SELECT n FROM kept").all() == [(2,)]
