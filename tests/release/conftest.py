import gzip
from pathlib import Path

import pytest
import sqlalchemy as sa

from storyfold.db.database import Database
from storyfold.db.migrations import migrate
from storyfold.newsroom.storage import schema as tables
from storyfold.rank.stores.sql import tables as board_tables

FOLDER = Path(__file__).with_name("format_1")


@pytest.fixture
def old(sql_url, tmp_path):
    """A database with the sample's rows in the tables of format 1."""
    (sample := tmp_path / "sample.db").write_bytes(
        gzip.decompress((FOLDER / "storyfold.db.gz").read_bytes())
    )
    source, target = Database(sample), Database(sql_url)
    migrate(target, tables.CHAIN._replace(latest=1))
    migrate(target, board_tables.CHAIN._replace(latest=1))
    with source.reading() as reading, target.writing() as writing:
        for name in sa.inspect(reading).get_table_names():
            table = sa.Table(name, sa.MetaData(), autoload_with=reading)
            rows = [tuple(row) for row in reading.execute(table.select())]
            if rows and not name.endswith("_version"):
                marks = ", ".join(["?" if target.dialect == "sqlite" else "%s"] * len(rows[0]))
                writing.exec_driver_sql(f"INSERT INTO {name} VALUES ({marks})", rows)
    source.close()
    yield target
    target.close()
