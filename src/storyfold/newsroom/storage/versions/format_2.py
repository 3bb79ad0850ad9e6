"""The newsroom, format 2: which times were guessed, which texts hold no markup, who signed out."""

import re
import time
from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold.db.types import TABLE_OPTIONS, exact

revision = "2"
down_revision = "1"

_DATE = re.compile(r"\d{4}|\d[-./] ?\d\d?[-./] ?\d|\d\d[ -][A-Za-z]{3}|[A-Za-z]{3}\.? \d")
_STEP = 2000  # articles

_articles = sa.table(
    "storyfold_articles", *map(sa.column, ("id", "time", "guessed_at", "is_plain"))
)
_texts = sa.table("storyfold_texts", sa.column("article_id"), sa.column("cells"))
_newsroom = sa.table("storyfold_newsroom", sa.column("latest_dated"))


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    sa.Table(
        "storyfold_sign_outs",
        sa.MetaData(),
        sa.Column("session", exact(64), primary_key=True, autoincrement=False),
        sa.Column("until", sa.Double, nullable=False),
        **TABLE_OPTIONS,
    ).create(connection, checkfirst=True)
    _add(_articles.name, sa.Column("guessed_at", sa.Double))
    _add(
        _articles.name, sa.Column("is_plain", sa.Boolean, nullable=False, server_default=sa.false())
    )
    _add(_newsroom.name, sa.Column("latest_dated", sa.Double, nullable=False, server_default="0"))
    last = connection.scalar(sa.select(sa.func.max(_articles.c.id))) or 0
    for start in range(0, last + 1, _STEP):
        _describe(connection, start)
    dated = sa.select(sa.func.max(_articles.c.time)).where(_articles.c.guessed_at.is_(None))
    connection.execute(_newsroom.update().values(latest_dated=connection.scalar(dated) or 0))


def _add(table: str, column: sa.Column[Any]) -> None:
    if column.name not in {each["name"] for each in sa.inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


def _describe(connection: sa.Connection, start: int) -> None:
    """Only a feed's items have no cells, and their markup was read before they were stored."""
    rows = connection.execute(
        sa.select(_articles.c.id, _articles.c.time, _texts.c.cells)
        .join(_texts, _texts.c.article_id == _articles.c.id)
        .where(_articles.c.id.between(start, start + _STEP - 1))
    ).all()
    changes = [
        {"article": row.id, "guessed": guessed_at, "plain": row.cells is None}
        for row in rows
        if (guessed_at := _guessed_at(row.time, row.cells)) or row.cells is None
    ]
    if changes:
        update = _articles.update().where(_articles.c.id == sa.bindparam("article"))
        update = update.values(guessed_at=sa.bindparam("guessed"), is_plain=sa.bindparam("plain"))
        connection.execute(update, changes)


def _guessed_at(seconds: float, cells: str | None) -> float | None:
    """Format 1 did not record this, but a guess leaves traces."""
    micro = f"{round(seconds % 1 * 1e6):06}"
    if not micro.endswith("000") and micro.rstrip("0") not in (cells or ""):
        return seconds  # only the clock is so precise
    if cells is not None and not _DATE.search(cells):
        return time.time()  # it took the time of other rows, at some time up to now
    return None
