"""Databases with a newsroom's empty tables. Migrations make one of each kind, which is then copied."""

import shutil

import pymysql
import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.db.migrations import migrate
from storyfold.newsroom.storage import schema
from storyfold.rank.stores.sql import tables as board_tables


def migrated(url):
    database = Database(url)
    migrate(database, schema.CHAIN)
    migrate(database, board_tables.CHAIN)
    database.close()
    return url


def _name_in(url):
    return sa.make_url(url).database


class SQLite:
    def __init__(self, tmp_path_factory):
        self._folders = tmp_path_factory
        self._original = migrated(tmp_path_factory.mktemp("blank") / "test.db")

    def copy_to(self, path):
        shutil.copyfile(self._original, path)
        return path

    def copy(self):
        return f"sqlite:///{self.copy_to(self._folders.mktemp('store') / 'test.db')}"


class PostgreSQL:
    def __init__(self, server):
        self._server = server
        self._original = _name_in(migrated(server.fresh_url()))

    def copy(self):
        return self._server.fresh_url(f"TEMPLATE {self._original}")


class MariaDB:
    """It has no templates, so each table is made from the server's own account of it."""

    def __init__(self, server):
        self._server = server
        original = _name_in(migrated(server.fresh_url()))
        self._statements = ["SET foreign_key_checks = 0"]  # since tables are made in any order
        with self._connected(original) as connection:
            cursor = connection.cursor()
            assert not cursor.execute("SHOW TRIGGERS"), "they would not be copied"
            cursor.execute("SHOW TABLES")
            for (table,) in cursor.fetchall():
                cursor.execute(f"SHOW CREATE TABLE {table}")
                self._statements.append(cursor.fetchone()[1])
                if cursor.execute(f"SELECT * FROM {table}"):
                    self._statements.append(f"INSERT INTO {table} SELECT * FROM {original}.{table}")

    def copy(self):
        url = self._server.fresh_url()
        with self._connected(_name_in(url)) as connection:
            for statement in self._statements:
                connection.cursor().execute(statement)
        return url

    def _connected(self, name):
        return pymysql.connect(
            host="127.0.0.1", port=self._server.port, user="root", database=name, autocommit=True
        )
