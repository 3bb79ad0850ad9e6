"""Backing up and restoring each database, with the programs that docs/deployment.md names."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from servers import program


def dump_of(url):
    address = sa.make_url(url)
    if address.drivername == "sqlite":
        copy = Path(f"{address.database}.backup")
        with closing(sqlite3.connect(address.database)) as connection:
            connection.execute("VACUUM INTO ?", [str(copy)])
        return copy.read_bytes()
    if address.drivername == "postgresql":
        return subprocess.check_output([program("pg_dump"), "--no-owner", url])
    options = ["--single-transaction", "--hex-blob"]
    return subprocess.check_output([program("mariadb-dump"), *_mariadb(address), *options])


def restore(dump, url):
    address = sa.make_url(url)
    if address.drivername == "sqlite":
        Path(address.database).write_bytes(dump)
        return
    if address.drivername == "postgresql":
        command = [program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    else:
        command = [program("mariadb"), *_mariadb(address)]
    subprocess.run(command, input=dump, stdout=subprocess.DEVNULL, check=True)


def _mariadb(address):
    place = [f"--host={address.host}", f"--port={address.port}", f"--user={address.username}"]
    return ["--no-defaults", *place, address.database]
