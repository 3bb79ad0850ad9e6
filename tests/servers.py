"""Real Redis, MariaDB, PostgreSQL, PgBouncer and nginx servers, on loopback and in temporary folders."""

import contextlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pymysql
import pytest
import redis
import sqlalchemy

from storyfold.db.database import Database

_names = itertools.count()


class Missing(Exception):
    """A program or the data that the tests need is not here."""


@contextlib.contextmanager
def needed():
    """What is missing skips a test on a developer's machine, and fails it in CI."""
    try:
        yield
    except Missing as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    if not (found := shutil.which(name, path=os.pathsep.join(folders))):
        raise Missing(f"{name} is not installed; see tools/install_servers.sh")
    return found


def chromium():
    """The build with no windows opens a page in half the time."""
    return shutil.which("chromium-headless-shell") or program("chromium")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=20):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return value


@contextlib.contextmanager
def write_locked(url):
    """Holds what every writer of a newsroom or a board needs, as another process would."""
    database = Database(url)
    with contextlib.ExitStack() as stack:
        stack.callback(database.close)
        connection = stack.enter_context(database._engine.connect())
        if database.dialect == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        for table in {"storyfold_boards", "storyfold_newsroom"}:
            if sqlalchemy.inspect(connection).has_table(table):
                connection.exec_driver_sql(f"UPDATE {table} SET latest = latest")
        yield


class Server:
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self, *options):
        """The options are added to the server's command."""
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="storyfold-test-"))
        self.process, self.options = None, options

    def __enter__(self):
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = self.run([*self.command(), *self.options])
        eventually(self._answers, 60)

    def stop(self):
        """As a crash would."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def run(self, command):
        with (self.folder / "output").open("ab") as output:
            return subprocess.Popen(
                list(map(str, command)),
                stdout=output,
                stderr=output,
                user=self.user,
                cwd=self.folder,
            )

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "output").read_text()
        try:
            self.ask("SELECT 1")
        except (redis.RedisError, pymysql.Error, psycopg.Error, OSError):
            return False
        return True

    def fresh_url(self, options=""):
        name = f"test_{next(_names)}"
        self.ask(f"CREATE DATABASE {name} {options}")
        return f"{self.address}:{self.port}/{name}"


class Redis(Server):
    def command(self):
        return [program("redis-server"), "--port", self.port, "--bind", "127.0.0.1", "--save", ""]

    def client(self):
        return redis.Redis("127.0.0.1", self.port, retry=None)

    def ask(self, command):
        with self.client() as client:
            return client.execute_command(*command.split())

    def fresh_url(self):
        self.ask("FLUSHALL")
        return f"redis://127.0.0.1:{self.port}/0"


class MariaDB(Server):
    address = "mysql://root@127.0.0.1"

    def _options(self):
        as_root = ["--user=root"] * (os.geteuid() == 0)
        return [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            # A starting server deletes the temporary tables it finds, which crashes their owner.
            f"--tmpdir={self.folder}",
            "--innodb-log-file-size=16M",
            *as_root,
        ]

    def prepare(self):
        install = [
            program("mariadb-install-db"),
            *self._options(),
            "--auth-root-authentication-method=normal",
        ]
        assert self.run([*install, "--skip-test-db"]).wait() == 0, (
            self.folder / "output"
        ).read_text()

    def command(self):
        place = [
            f"--port={self.port}",
            "--bind-address=127.0.0.1",
            f"--socket={self.folder}/socket",
        ]
        return [program("mariadbd"), *self._options(), *place]

    def ask(self, statement):
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            connection.cursor().execute(statement)


class PostgreSQL(Server):
    address = "postgresql://postgres@127.0.0.1"
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGQUIT

    def prepare(self):
        install = [
            program("initdb"),
            "-D",
            "data",
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        if self.user:
            shutil.chown(self.folder, self.user)
        assert self.run([*install, "--locale=C.UTF-8"]).wait() == 0, (
            self.folder / "output"
        ).read_text()

    def command(self):
        return [program("postgres"), "-D", "data", "-p", self.port, "-h", "127.0.0.1", "-k", ""]

    def ask(self, statement):
        with psycopg.connect(f"{self.address}:{self.port}/postgres", autocommit=True) as connection:
            connection.execute(statement)


class PgBouncer(Server):
    """Lends its few connections to PostgreSQL for one transaction at a time, each in its turn."""

    address = PostgreSQL.address
    user = PostgreSQL.user

    def __init__(self, postgresql):
        super().__init__()
        self._postgresql = postgresql

    def prepare(self):
        (self.folder / "users").write_text('"postgres" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgresql.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
        )
        if self.user:
            shutil.chown(self.folder, self.user)

    def command(self):
        return [program("pgbouncer"), "pgbouncer.ini"]

    ask = PostgreSQL.ask


class Nginx(Server):
    stop_signal = signal.SIGTERM

    def __init__(self):
        super().__init__()
        self.url, self.locations = f"http://127.0.0.1:{self.port}", ""

    def command(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        site = f"server {{ listen 127.0.0.1:{self.port};\n{self.locations}\n}}"
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {site} }}"
        )
        return [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def ask(self, _):
        socket.create_connection(("127.0.0.1", self.port)).close()
