"""Column types that behave alike on SQLite, MariaDB, MySQL and PostgreSQL."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

# MariaDB may default to latin1, and to an engine without transactions.
TABLE_OPTIONS: dict[str, Any] = {"mysql_charset": "utf8mb4", "mysql_engine": "InnoDB"}
# Only a plain INTEGER counts up by itself in SQLite.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# MariaDB's TEXT and BLOB end at 64 KB.
LongText = sa.Text().with_variant(mysql.LONGTEXT(collation="utf8mb4_bin"), "mysql")
LongBytes = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")


class _TextAsBytes(sa.TypeDecorator[str]):
    """Text in Python, and its UTF-8 in the database."""

    impl = mysql.VARBINARY
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else value.encode()

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else value.decode()


def exact(size: int) -> sa.String:
    """Text of up to `size` bytes that is compared byte by byte.

    MariaDB's collations ignore case or trailing spaces, and those that do not are not MySQL's.
    """
    ordered = sa.String(size).with_variant(sa.String(size, collation="C"), "postgresql")
    return ordered.with_variant(_TextAsBytes(size), "mysql")
