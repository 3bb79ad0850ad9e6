"""An id for each row: the table's own if they can serve, and else the rows' numbers."""

from abc import abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

from storyfold.errors import warn
from storyfold.tables.columns.by_name import quoted_names
from storyfold.tables.columns.roles import RoleReader
from storyfold.tables.result_columns import ORIGINAL_COLUMN
from storyfold.tables.table import Table


class ChosenIds(NamedTuple):
    ids: Sequence[str]
    new_column: str | None  # where they are to be written, if the table does not hold them


def choose_ids(table: Table, roles: RoleReader) -> ChosenIds:
    """The table's own ids if each row has a different one, and else the rows' numbers."""
    row_numbers = RowNumbers(len(table.rows))
    if "id" not in roles.mapping:
        return ChosenIds(row_numbers, "row_id" if "id" in table.columns else "id")
    if _can_serve(ids := roles.texts("id")):
        return ChosenIds(ids, None)
    # An earlier result has "row_id" if its ids could not serve.
    if "row_id" in table.columns and _can_serve(ids := table.texts("row_id")):
        return ChosenIds(ids, None)
    warn(
        f'{table.name}: ids in {quoted_names(roles.mapping["id"])} repeat or are missing, so "row_id" '
        f'is added and "{ORIGINAL_COLUMN}" refers to that.'
    )
    return ChosenIds(row_numbers, "row_id")


def _can_serve(ids: list[str]) -> bool:
    return all(ids) and len(set(ids)) == len(ids)


def compact(ids: Sequence[str]) -> Sequence[str]:
    """The same ids, with no object for each."""
    return ids if isinstance(ids, RowNumbers) else _PackedIds(ids)


class _MadeIds(Sequence[str]):
    """Ids that become strings only when they are asked for. A slice is a list."""

    def __init__(self, count: int) -> None:
        self._rows = range(count)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return map(self._id_of, self._rows)

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = self._rows[index]
        return list(map(self._id_of, rows)) if isinstance(rows, range) else self._id_of(rows)

    @abstractmethod
    def _id_of(self, row: int) -> str: ...


class RowNumbers(_MadeIds):
    """Each row's number, from 1."""

    def _id_of(self, row: int) -> str:
        return str(row + 1)


class _PackedIds(_MadeIds):
    def __init__(self, ids: Sequence[str]) -> None:
        super().__init__(len(ids))
        self._bytes = bytearray()
        self._bounds = array("q", [0])
        for each in ids:
            self._bytes += each.encode(errors="surrogatepass")
            self._bounds.append(len(self._bytes))

    def _id_of(self, row: int) -> str:
        return self._bytes[self._bounds[row] : self._bounds[row + 1]].decode(errors="surrogatepass")
