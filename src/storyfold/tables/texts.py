"""From a table to the texts that `dedupe` compares, a batch at a time and with no articles."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.model import Article
from storyfold.tables.articles import layout_of
from storyfold.tables.cells import Cell
from storyfold.tables.columns.by_name import usual_columns
from storyfold.tables.columns.contents import SAMPLE_ROWS
from storyfold.tables.columns.ids import compact
from storyfold.tables.columns.roles import FileRoles, RoleReader, TableOptions
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.row_texts import (
    languages_of,
    reads_rows_alone,
    require_text_columns,
    row_texts,
)
from storyfold.tables.rows import picked_and_changed
from storyfold.tables.table import ColumnName, Row, Table

_BATCH_CHARACTERS = 4 << 20
_BATCH_ROWS = 1 << 15


class TextBatch(NamedTuple):
    """Rows that follow each other.

    Attributes:
        texts: Each row's title, a line break and its body.
        ids: Each row's own id, or its number from 1 in the table where it has none.
    """

    texts: list[str]
    ids: list[str]


@dataclass(frozen=True)
class TextTable:
    """A table, and what must be known of each row beside its text.

    Attributes:
        table: The rows as they came in, less the dropped columns.
        mapping: For each role, its column, or one for each kind of file.
        ids: For each row, one that no other has.
        times: Each row's seconds since the epoch, or infinity if it is undated.
        id_column: The column to add, if the table's own ids cannot serve.
        roles: What the texts are read by.
    """

    table: Table
    mapping: dict[str, list[ColumnName]]
    ids: Sequence[str]
    times: NDArray[np.float64]
    id_column: str | None
    roles: RoleReader = field(repr=False)

    def batches(self) -> Iterator[TextBatch]:
        """The texts, as `text_batches` gives them. Each call reads the rows anew."""
        return text_batches(self.roles)

    def result(
        self, columns: Sequence[str], cells_of: Callable[[int], Sequence[Cell] | None]
    ) -> Table:
        """The table with more columns, after the ids if they are ours. Stored rows stay stored.

        Args:
            columns: Those to add.
            cells_of: Gives their cells for a row's number from 0, or None to leave the row out. It
                is asked more than once about a row.
        """

        def extended(position: int, row: Row) -> Row:
            longer = dict(row)
            if self.id_column:
                longer[self.id_column] = self.ids[position]
            longer.update(zip(columns, cells_of(position) or (), strict=True))
            return longer

        table = self.table
        kept = array("q", (row for row in range(len(table.rows)) if cells_of(row) is not None))
        added = [self.id_column, *columns] if self.id_column else columns
        rows = picked_and_changed(table.rows, kept, extended)
        return Table(table.name, [*table.columns, *added], rows, types=table.types)


def text_table_of(
    table: Table, table_options: TableOptions, *, replacing: tuple[str, ...] = ()
) -> TextTable:
    """Read a table's ids and times as `article_table_of` does, and leave the texts in its rows.

    Raises:
        InputError: A column that is needed is missing, or the order of day and month is unclear.
    """
    roles, ids, id_column, dropped = layout_of(table, table_options, replacing)
    ids = compact(ids)
    require_text_columns(roles)
    return TextTable(table.without(dropped), roles.mapping, ids, _times(roles), id_column, roles)


def text_of(article: Article) -> str:
    """The text that `text_batches` gives for a row, from its article."""
    return f"{article.title}\n{article.body}"


def text_batches(roles: RoleReader) -> Iterator[TextBatch]:
    """The rows' texts in their order, a few megabytes at a time.

    Raises:
        InputError: A file has no title or body column.
    """
    require_text_columns(roles)
    return _in_batches(roles)


def _in_batches(roles: RoleReader) -> Iterator[TextBatch]:
    batch = TextBatch([], [])
    characters = 0
    number = 0
    for part in roles.parts:
        for some in row_texts(roles, part):
            for at, id_ in enumerate(part.texts_in(some.table, "id")):
                alone = some.read_alone.get(at)
                text = text_of(alone) if alone else f"{some.titles[at]}\n{some.bodies[at]}"
                number += 1
                batch.texts.append(text)
                batch.ids.append(id_ or str(number))
                characters += len(text)
                if characters >= _BATCH_CHARACTERS or len(batch.texts) >= _BATCH_ROWS:
                    yield batch
                    batch = TextBatch([], [])
                    characters = 0
    if batch.texts:
        yield batch


def _times(roles: RoleReader) -> NDArray[np.float64]:
    published = roles.times("published", languages=_languages(roles))
    times = np.fromiter(map(_seconds_of, published), np.float64, len(published))
    if reads_rows_alone(roles):
        start = 0
        for part in roles.parts:
            stop = start + len(part.table.rows)
            _date_empty_rows(roles, part, times[start:stop])
            start = stop
    return times


def _languages(roles: RoleReader) -> tuple[str, ...]:
    titles: list[str] = []
    bodies: list[str] = []
    for part in roles.parts:
        first_rows = range(len(part.table.rows))[: SAMPLE_ROWS - len(titles)]
        for some in row_texts(roles, part, first_rows):
            titles += some.titles
            bodies += some.bodies
        if len(titles) == SAMPLE_ROWS:
            break
    return languages_of(titles, bodies)


def _date_empty_rows(roles: RoleReader, part: FileRoles, times: NDArray[np.float64]) -> None:
    """A row that has its text under other names than most rows' may have its date so too."""
    if not usual_columns(part.table, ARTICLE_COLUMNS["published"]):
        return
    undated = array("q", np.flatnonzero(np.isinf(times)))
    done = 0
    for some in row_texts(roles, part, undated):
        for at, alone in some.read_alone.items():
            times[undated[done + at]] = _seconds_of(alone.published)
        done += len(some.titles)


def _seconds_of(time: datetime | None) -> float:
    return time.timestamp() if time else math.inf
