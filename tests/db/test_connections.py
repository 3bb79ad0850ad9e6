"""Connections that break, and what they leave behind."""

import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.errors import StoreError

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


def test_a_backup_copied_beside_an_old_log_is_told_its_remedy(tmp_path):
    live, restored = tmp_path / "live.db", tmp_path / "restored.db"
    with closing(sqlite3.connect(live, isolation_level=None)) as connection:
        connection.executescript(
            f"""PRAGMA journal_mode = WAL; CREATE TABLE kept (text); VACUUM INTO '{restored}';
            INSERT INTO kept VALUES (zeroblob(100000)); PRAGMA wal_checkpoint(TRUNCATE);
            INSERT INTO kept VALUES (1);"""
        )
        shutil.copy(f"{live}-wal", f"{restored}-wal")  # as a killed process leaves it
    with (
        pytest.raises(StoreError, match=r"malformed.*move it away with its -wal and -shm files"),
        Database(restored).reading() as connection,
    ):
        connection.exec_driver_sql("SELECT * FROM kept").all()
